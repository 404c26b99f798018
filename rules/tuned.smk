TUNED = step(
    "conditions/tuned/vector",
    "tune_subtraction.py",
    reads=[*ENGINE, "pushback", "max_new_tokens", "prefill", "n_sweep", "max_kl", "tuned_depths", "doses"],
)


rule tune_subtraction:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.ask_samples.output.samples,
        directions=rules.find_directions.output.directions,
        swept=rules.sweep_layers.output.vector,
        outdated=TUNED.outdated,
    output:
        candidates="results/{run}/conditions/tuned/candidates.parquet",
        doses="results/{run}/conditions/tuned/doses.parquet",
        vector="results/{run}/conditions/tuned/vector.safetensors",
    log:
        TUNED.log,
    priority: 1
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("tuned"),
    params:
        job=TUNED.params,
    script:
        "../scripts/tune_subtraction.py"


rule tuned:
    input:
        of_run(*rules.tune_subtraction.output),
