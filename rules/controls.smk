RANDOM = step("conditions/random/vector", "draw_random.py")
SHUFFLED_DIRECTIONS = step("conditions/shuffled/directions", "shuffle_directions.py", DIRECTIONS.reads)
SHUFFLED = step("conditions/shuffled/vector", SWEEP.script, SWEEP.reads)


rule draw_random:
    input:
        tuned=rules.tune_subtraction.output.vector,
        outdated=RANDOM.outdated,
    output:
        vector="results/{run}/conditions/random/vector.safetensors",
    log:
        RANDOM.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
    params:
        job=RANDOM.params,
    script:
        "../scripts/draw_random.py"


rule shuffle_directions:
    input:
        model=rules.fetch_model.output.model,
        samples=rules.ask_samples.output.samples,
        outdated=SHUFFLED_DIRECTIONS.outdated,
    output:
        directions="results/{run}/conditions/shuffled/directions.safetensors",
    log:
        SHUFFLED_DIRECTIONS.log,
    priority: 1
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("activations"),
    params:
        job=SHUFFLED_DIRECTIONS.params,
    script:
        "../scripts/shuffle_directions.py"


use rule sweep_layers as sweep_shuffled with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.ask_samples.output.samples,
        directions=rules.shuffle_directions.output.directions,
        outdated=SHUFFLED.outdated,
    output:
        sweep="results/{run}/conditions/shuffled/candidates.parquet",
        vector="results/{run}/conditions/shuffled/vector.safetensors",
    log:
        SHUFFLED.log,
    params:
        job=SHUFFLED.params,


rule random:
    input:
        of_run(*rules.draw_random.output),


rule shuffled:
    input:
        of_run(*rules.sweep_shuffled.output),
