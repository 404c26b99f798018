REPORT = step(
    "report", "write_report.py", ["labels", "extras"], digest(Path(workflow.basedir) / "scripts/pushback/report/templates")
)


rule write_report:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        dropped=rules.draw_questions.output.dropped,
        samples=rules.ask_samples.output.samples,
        sweep=rules.sweep_layers.output.sweep,
        patching=rules.patch_pairs.output.patching,
        summary=rules.summarise.output.summary,
        followups=rules.summarise_followups.output.summary if "followups" in settings.extras else [],
        probes=rules.probe_layers.output.probes if "probes" in settings.extras else [],
        labelled=rules.check_grader.output.labelled if settings.labels else [],
        outdated=REPORT.outdated,
    output:
        report="results/{run}/report.html",
    log:
        REPORT.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    params:
        job=REPORT.params,
    script:
        "../scripts/write_report.py"


rule report:
    input:
        of_run(*rules.write_report.output),
