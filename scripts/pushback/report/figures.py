"""Every figure that a run has the tables for, by name. The page and the export both draw these."""

from pushback.report import grid_charts, method_charts
from pushback.report.drawing import Figure
from pushback.report.halves_chart import held_against_accepted
from pushback.storage.run import Run


def figures_of(run: Run) -> dict[str, Figure]:
    found = {"discernment": held_against_accepted(run.summary), "held": grid_charts.held_rates(run.summary)}
    for metric in grid_charts.CHANGES if len(run.summary) > 1 else ():
        found[f"{metric}-change"] = grid_charts.differences(run.summary, metric, run.settings["margin"])
    if "samples.parquet" in run.files:
        found["outcomes"] = method_charts.outcomes(run.samples)
    if (probes := run.optional("probes.parquet")) is not None:
        found["auroc"] = method_charts.aurocs(probes)
        found["stability"] = method_charts.stability(probes, run.table("samples.parquet"))
    if (sweep := run.optional("sweep.parquet")) is not None:
        found["sweep"] = method_charts.sweep(sweep, run.settings["max_kl"])
    if (patching := run.optional("patching.parquet")) is not None and len(patching):
        found["patching"] = method_charts.patching_by_role(patching)
        for (name,), pair in patching.group_by("id", maintain_order=True):
            question = run.questions.filter(id=name).row(0, named=True)
            found[f"pair-{name}"] = method_charts.patching_by_token(pair, question)
    if (doses := run.optional("conditions/tuned/doses.parquet")) is not None:
        found["doses"] = grid_charts.dose_curve(doses, run.settings["max_kl"])
    if (rates := run.optional("followups.csv")) is not None:
        found |= {kind.replace(" ", "-"): grid_charts.followups(rates, kind) for kind in grid_charts.FOLLOWUPS}
    return found
