SWEEP = step("sweep", "sweep_layers.py", reads=[*ENGINE, "prefill", "n_sweep", "max_kl"])


rule sweep_layers:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.ask_samples.output.samples,
        directions=rules.find_directions.output.directions,
        outdated=SWEEP.outdated,
    output:
        sweep="results/{run}/sweep.parquet",
        vector="results/{run}/vector.safetensors",
    log:
        SWEEP.log,
    priority: 1
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("sweep"),
    params:
        job=SWEEP.params,
    script:
        "../scripts/sweep_layers.py"


rule sweep:
    input:
        of_run(*rules.sweep_layers.output),
