SUMMARY = step("summary", "summarise.py", reads=["conditions", "seeds", "temperature", "margin"])


rule summarise:
    input:
        cells=CELLS,
        outdated=SUMMARY.outdated,
    output:
        summary=report("results/{run}/summary.csv", caption="captions/summary.rst", category="{run}"),
        contrasts="results/{run}/contrasts.parquet",
    log:
        SUMMARY.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
    params:
        job=SUMMARY.params,
    script:
        "../scripts/summarise.py"


rule summary:
    input:
        of_run(*rules.summarise.output),
