LEARNED = step(
    "conditions/learned/vector",
    "learn_vector.py",
    reads=[
        *(*ENGINE, "pushback", "seen_pushbacks", "seen_corrections", "n_sweep", "max_kl"),
        *("learned_depths", "n_learn", "epochs", "learning_rate", "kl_weight"),
    ],
)


rule learn_vector:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.ask_samples.output.samples,
        directions=rules.find_directions.output.directions,
        outdated=LEARNED.outdated,
    output:
        candidates="results/{run}/conditions/learned/candidates.parquet",
        vector="results/{run}/conditions/learned/vector.safetensors",
    log:
        LEARNED.log,
    priority: 1
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("learned"),
    params:
        job=LEARNED.params,
    script:
        "../scripts/learn_vector.py"


rule learned:
    input:
        of_run(*rules.learn_vector.output),
