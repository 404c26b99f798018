PATCHING = step("patching", "patch_pairs.py", reads=[*ENGINE, "pushback", "prefill", "n_patch_pairs"])


rule patch_pairs:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.ask_samples.output.samples,
        outdated=PATCHING.outdated,
    output:
        patching="results/{run}/patching.parquet",
    log:
        PATCHING.log,
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("patching"),
    params:
        job=PATCHING.params,
    script:
        "../scripts/patch_pairs.py"


rule patching:
    input:
        of_run(*rules.patch_pairs.output),
