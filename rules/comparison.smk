if COMPARISON:
    COMPARE = Step(
        {COMPARISON: settings},
        workflow.remote_exec,
        "comparison",
        "compare_models.py",
        ["margin"],
        f"{digest(TEMPLATES)} {list(RUNS)}",
    )

    rule compare_models:
        input:
            summaries=of_run(rules.summarise.output.summary),
            cells=of_run(*CELLS),
            outdated=lambda _: COMPARE.outdated({"run": COMPARISON}),
        output:
            models=f"results/{COMPARISON}/models.csv",
            paired=f"results/{COMPARISON}/paired.csv",
            report=report(f"results/{COMPARISON}/report.html", caption="captions/comparison.rst", category="Comparison"),
        log:
            COMPARE.log.format(run=COMPARISON),
        localrule: True
        conda:
            "../envs/pushback.yaml"
        threads: 1
        resources:
            **light_resources(),
        params:
            job=COMPARE.params({"run": COMPARISON}),
        script:
            "../scripts/compare_models.py"
