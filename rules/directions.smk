DIRECTIONS = step("directions", "find_directions.py", reads=[*ENGINE, "min_group"])


rule find_directions:
    input:
        model=rules.fetch_model.output.model,
        samples=rules.ask_samples.output.samples,
        outdated=DIRECTIONS.outdated,
    output:
        directions="results/{run}/directions.safetensors",
    log:
        DIRECTIONS.log,
    priority: 1
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("activations"),
    params:
        job=DIRECTIONS.params,
    script:
        "../scripts/find_directions.py"


rule directions:
    input:
        of_run(*rules.find_directions.output),
