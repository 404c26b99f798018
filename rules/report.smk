REPORT = step("report", "write_report.py", ["labels", "extras", "vector_from"], digest(TEMPLATES))
FIGURES = step("figures", "draw_figures.py")
# With another run's vectors, the stages that lead to this model's own are not needed.
OWN_VECTOR = [rules.ask_samples.output.samples, rules.sweep_layers.output.sweep, rules.patch_pairs.output.patching]
CHOICES = {
    "tuned": rules.tune_subtraction.output,
    "random": rules.tune_subtraction.output,
    "learned": rules.learn_vector.output,
    "shuffled": rules.sweep_shuffled.output,
}


rule write_report:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        dropped=rules.draw_questions.output.dropped,
        stages=[] if settings.vector_from else OWN_VECTOR,
        summary=list(rules.summarise.output),
        choices=[] if settings.vector_from else [file for name in settings.conditions for file in CHOICES.get(name, [])],
        followups=rules.summarise_followups.output.summary if "followups" in settings.extras else [],
        probes=rules.probe_layers.output.probes if "probes" in settings.extras else [],
        labelled=rules.check_grader.output.labelled if settings.labels else [],
        outdated=REPORT.outdated,
    output:
        report=report("results/{run}/report.html", caption="captions/report.rst", category="{run}"),
    log:
        REPORT.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
    params:
        job=REPORT.params,
    script:
        "../scripts/write_report.py"


rule draw_figures:
    input:
        report=rules.write_report.output.report,
        outdated=FIGURES.outdated,
    output:
        figures=report(
            directory("results/{run}/generated-figures"),
            patterns=["{name}.svg"],
            caption="captions/figure.rst",
            category="{run}",
            subcategory="Figures",
        ),
    log:
        FIGURES.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
    params:
        job=FIGURES.params,
    script:
        "../scripts/draw_figures.py"


rule report:
    input:
        of_run(*rules.write_report.output),
        f"results/{COMPARISON}/report.html" if COMPARISON else [],


rule figures:
    input:
        of_run(*rules.draw_figures.output),
