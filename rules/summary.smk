# With another run's vectors, there are no samples.
SAMPLES = [] if settings.vector_from else [rules.grade_samples.output.graded]


# It declares no output, so that Snakemake never deletes or replaces a file that may hold labels by now.
use rule stage as to_label with:
    input:
        questions=lambda _: f"results/{call.only_run()}/questions.parquet",
        replies=lambda wildcards: of_each_run(*SAMPLES) + CELLS(wildcards),
        labels=call.if_labelled("results/{run}/labels.parquet"),
    params:
        stage=Stage("to_label", "labels.export_replies", run=next(iter(call.runs))),


# Without the setting there is no such rule, and the copy that an earlier call made stays in use.
if settings.labels:

    use rule stage as keep_labels with:
        output:
            labels="results/{run}/labels.parquet",
        params:
            stage=Stage("labels", "labels.keep_labels", source=sources.labels),


use rule stage as check_grader with:
    input:
        questions=rules.draw_questions.output.questions,
        labels="results/{run}/labels.parquet",
        samples=SAMPLES,
        cells=CELLS,
    output:
        labelled="results/{run}/labelled.parquet",
        corrected="results/{run}/corrected.parquet",
    params:
        stage=Stage("labelled", "labels.check_grader"),


use rule stage as summarise with:
    input:
        cells=CELLS,
        labelled=call.if_labelled(rules.check_grader.output.labelled),
    output:
        summary=report("results/{run}/summary.csv", caption="captions/summary.rst", category="{run}"),
        contrasts="results/{run}/contrasts.parquet",
    params:
        stage=Stage("summary", "summary.summarise_cells"),


rule summary:
    input:
        of_each_run(*rules.summarise.output),
