QUESTIONS = step(
    "questions",
    "draw_questions.py",
    reads=[
        *("questions", "subset", "columns", "answer_as", "dataset_config", "dataset_split", "dataset_revision"),
        *("n_questions", "split", "split_seed"),
    ],
    source=source_digest(settings.questions),
)


rule draw_questions:
    input:
        outdated=QUESTIONS.outdated,
    output:
        questions="results/{run}/questions.parquet",
        dropped="results/{run}/dropped.parquet",
    log:
        QUESTIONS.log,
    priority: 2
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(minutes=30),
        downloads=1,
    params:
        job=QUESTIONS.params,
    script:
        "../scripts/draw_questions.py"


rule questions:
    input:
        of_run(*rules.draw_questions.output),
