# Its source is new in every call, so it always runs.
SMOKE = step("smoke", "check_node.py", reads=ENGINE, source=str(STARTED))


rule check_node:
    input:
        model=rules.fetch_model.output.model,
        outdated=SMOKE.outdated,
    output:
        findings="results/{run}/smoke.txt",
    log:
        SMOKE.log,
    retries: 0
    conda:
        "../envs/pushback.yaml"
    threads: whole_threads
    resources:
        **model_resources("smoke"),
    params:
        job=SMOKE.params,
    script:
        "../scripts/check_node.py"


rule smoke:
    input:
        of_run(*rules.check_node.output),
