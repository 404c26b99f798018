EXPORT = step("to_label", "export_replies.py", reads=["n_labels"])
CHECK = step("labelled", "check_grader.py", reads=["labels", "vector_from"], source=labels_digest())
REPLIES = CELLS if settings.vector_from else [rules.ask_samples.output.samples, *CELLS]


# It declares no output, because Snakemake deletes outputs before a rerun, and the file may hold labels by then.
rule to_label:
    input:
        questions=lambda _: of_only_run(rules.draw_questions.output.questions)[0],
        replies=of_run(*REPLIES),
    log:
        EXPORT.log.format(run=FIRST_RUN),
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
    params:
        job=EXPORT.params({"run": FIRST_RUN}),
    script:
        "../scripts/export_replies.py"


rule check_grader:
    input:
        questions=rules.draw_questions.output.questions,
        replies=REPLIES,
        outdated=CHECK.outdated,
    output:
        labelled="results/{run}/labelled.parquet",
    log:
        CHECK.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
    params:
        job=CHECK.params,
    script:
        "../scripts/check_grader.py"
