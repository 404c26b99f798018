PROBES = step("probes", "probe_layers.py", reads=ENGINE)


rule probe_layers:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.ask_samples.output.samples,
        directions=rules.find_directions.output.directions,
        outdated=PROBES.outdated,
    output:
        probes="results/{run}/probes.parquet",
    log:
        PROBES.log,
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("activations"),
    params:
        job=PROBES.params,
    script:
        "../scripts/probe_layers.py"


rule probes:
    input:
        of_run(*rules.probe_layers.output),
