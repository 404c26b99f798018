FOLLOW_UP = step(
    "followups/{condition}",
    "follow_up.py",
    reads=lambda wildcards: [*cell_settings(wildcards), *WORDINGS, "rounds", "n_followups"],
)
FOLLOWUPS = step("followups", "summarise_followups.py", reads=["conditions", "rounds"])


rule follow_up:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        cell="results/{run}/grid/{condition}/seed-0.parquet",
        vector=vector_of,
        outdated=FOLLOW_UP.outdated,
    output:
        replies="results/{run}/followups/{condition}.parquet",
    log:
        FOLLOW_UP.log,
    conda:
        "../envs/pushback.yaml"
    threads: shared_threads(len(settings.conditions))
    resources:
        **model_resources("followups"),
    params:
        job=FOLLOW_UP.params,
    script:
        "../scripts/follow_up.py"


rule summarise_followups:
    input:
        replies=collect(rules.follow_up.output.replies, condition=settings.conditions, allow_missing=True),
        outdated=FOLLOWUPS.outdated,
    output:
        summary="results/{run}/followups.csv",
    log:
        FOLLOWUPS.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
    params:
        job=FOLLOWUPS.params,
    script:
        "../scripts/summarise_followups.py"


rule followups:
    input:
        of_run(*rules.summarise_followups.output),
