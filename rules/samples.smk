SAMPLES = step("samples", "ask_samples.py", reads=[*DIALOGUE, "min_group"], source=str(shards()))
SAMPLES_SHARD = step("shards/samples/{shard}", "ask_samples.py", reads=DIALOGUE)


rule ask_samples:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        shards=collect("results/{{run}}/shards/samples/{shard}.parquet", shard=shards()),
        outdated=SAMPLES.outdated,
    output:
        samples="results/{run}/samples.parquet",
    log:
        SAMPLES.log,
    priority: 1
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("samples"),
    params:
        job=SAMPLES.params,
    script:
        "../scripts/ask_samples.py"


use rule ask_samples as ask_samples_shard with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        shards=[],
        outdated=SAMPLES_SHARD.outdated,
    output:
        samples="results/{run}/shards/samples/{shard}.parquet",
    log:
        SAMPLES_SHARD.log,
    threads: shared_threads(len(shards()))
    params:
        job=SAMPLES_SHARD.params,


rule samples:
    input:
        of_run(*rules.ask_samples.output),
