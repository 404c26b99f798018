# The stages that lead to the direction are left out if no condition needs it, or if the vectors are another run's.
NEEDS_METHOD = any(CONDITIONS[name].needs_direction for name in settings.conditions) and not settings.vector_from
METHOD = [rules.sweep_layers.output.candidates, rules.patch_pairs.output.patching] if NEEDS_METHOD else []


use rule stage as write_report with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        dropped=rules.draw_questions.output.dropped,
        samples=SAMPLES,
        method=call.if_direction(*METHOD),
        summary=list(rules.summarise.output),
        followups=rules.summarise_followups.output.rates if "followups" in settings.extras else [],
        side_effects=rules.summarise_side_effects.output.effects if settings.has_side_effects else [],
        probes=call.if_direction(rules.probe_layers.output.probes) if "probes" in settings.extras else [],
    output:
        report=report("results/{run}/report.html", caption="captions/report.rst", category="{run}"),
    params:
        stage=Stage("report", "report.write_report", source=sources.templates),


use rule stage as draw_figures with:
    input:
        report=rules.write_report.output.report,
    output:
        figures=report(
            directory("results/{run}/generated-figures"),
            patterns=["{name}.svg"],
            caption="captions/figure.rst",
            category="{run}",
            subcategory="Figures",
        ),
    params:
        stage=Stage("figures", "figures.draw_figures"),


if call.comparison:

    use rule stage as compare_models with:
        input:
            summaries=of_each_run(rules.summarise.output.summary),
            cells=CELLS,
        output:
            models=f"results/{call.comparison}/models.csv",
            paired=f"results/{call.comparison}/paired.csv",
            report=report(
                f"results/{call.comparison}/report.html", caption="captions/comparison.rst", category="Comparison"
            ),
        params:
            stage=Stage("comparison", "comparison.compare_models", source=sources.templates, run=call.comparison),


rule report:
    input:
        of_each_run(*rules.write_report.output),
        rules.compare_models.output.report if call.comparison else [],


rule figures:
    input:
        of_each_run(*rules.draw_figures.output),
