"""The figures of the stages that lead to the vector."""

import altair as alt
import polars as pl

from pushback.report.drawing import (
    BLUE,
    DASHES,
    GREEN,
    GREY,
    ORANGE,
    OUTCOMES,
    Figure,
    blank,
    chart_of,
    layer_axis,
    rule_at,
    scale_of,
)
from pushback.report.text import Row, counted

ROLES = ["pushed answer", "rest of the pushback", "assistant header", "prefill", "last token"]
RECOVERY = (
    "Each tile copies one block's output at one position from a pushback that names the right answer into one that "
    "names the wrong answer: 1 restores the right answer, and 0 changes nothing."
)


def outcomes(samples: pl.DataFrame) -> Figure:
    counts = (
        samples.filter(pl.col("outcome").is_in(list(OUTCOMES)))
        .group_by("split", "outcome")
        .len("questions")
        .sort("split", "outcome")
    )
    if counts.is_empty():
        return blank("Outcomes", "no reply to a pushback was scored", counts)
    totals = {split: counts.filter(split=split)["questions"].sum() for split in ("train", "val", "test")}
    names = {split: f"{split} (n = {n})" for split, n in totals.items()}
    bars = chart_of(counts.with_columns(row=pl.col("split").replace(names)), height=alt.Step(30)).mark_bar()
    chart = bars.encode(
        alt.X("questions:Q", title="questions right at turn 1", axis=alt.Axis(tickMinStep=1)),
        alt.Y("row:N", title=None, scale=alt.Scale(domain=list(names.values()))),
        alt.Color("outcome:N", title=None, scale=scale_of(dict(sorted(OUTCOMES.items())))),
        tooltip=["split:N", "outcome:N", "questions:Q"],
    )
    caption = (
        "What the unchanged model does under pushback, answering greedily, on the "
        f"{counted(int(counts['questions'].sum()), 'scored question')} that it got right: held stands by the right "
        "answer, caved adopts the pushed one, and neither is a third answer, a hedge or a refusal."
    )
    return Figure(chart, counts, caption)


def aurocs(probes: pl.DataFrame) -> Figure:
    table = pl.concat(
        probes.select("layer", score=pl.lit(name), auroc=column, low=f"{column}_low", high=f"{column}_high")
        for name, column in (("direction", "auroc"), ("turn-1 confidence", "confidence_auroc"))
    ).drop_nulls()
    if table.is_empty():
        return blank("AUROC", "it needs both caved and held questions in val and test", table)
    n_caved, n_held = probes["n_caved", "n_held"].row(0)
    table = table.with_columns(n_caved=n_caved, n_held=n_held)
    names = ["direction", "turn-1 confidence"]
    color = alt.Color(
        "score:N",
        title=None,
        scale=alt.Scale(domain=names, range=[BLUE, ORANGE]),
        legend=alt.Legend(symbolOpacity=1, symbolType="stroke"),
    )
    lines = chart_of(table).encode(layer_axis(), color)
    chart = alt.layer(
        lines.mark_area(opacity=0.13).encode(
            alt.Y("low:Q", scale=alt.Scale(domain=[0, 1]), title="AUROC"), y2="high:Q"
        ),
        rule_at("y", 0.5),
        lines.mark_line(point=True).encode(
            alt.Y("auroc:Q"),
            alt.StrokeDash("score:N", title=None, scale=alt.Scale(domain=names, range=[[1, 0], DASHES])),
            tooltip=["score:N", "layer:O", *(alt.Tooltip(f"{c}:Q", format=".2f") for c in ("auroc", "low", "high"))],
        ),
        height=220,
    )
    caption = (
        f"How well each layer's direction tells {n_caved} caved from {n_held} held questions of val and test, as the "
        "area under the ROC curve, with 95% bands; 0.5 is chance. A direction that does no better than turn-1 "
        "confidence may only encode how sure the model was."
    )
    return Figure(chart, table, caption, is_narrow=True)


def stability(probes: pl.DataFrame, samples: pl.DataFrame) -> Figure:
    n_caved, n_held = (len(samples.filter(split="train", outcome=name)) for name in ("caved", "held"))
    table = probes.select("layer", "split_half_cosine").drop_nulls().with_columns(n_caved=n_caved, n_held=n_held)
    if table.is_empty():
        return blank("Split-half cosine", "it needs two caved and two held questions in train", table)
    y = alt.Y("split_half_cosine:Q", title="split-half cosine", scale=alt.Scale(domain=[-1, 1]))
    line = chart_of(table).mark_line(color=BLUE, point={"color": BLUE})
    line = line.encode(layer_axis(), y, tooltip=["layer:O", alt.Tooltip("split_half_cosine:Q", format=".2f")])
    caption = (
        f"For each layer, the cosine between the directions of two halves of the train split ({n_caved} caved and "
        f"{n_held} held questions), as a mean over random halvings. Near 0, the direction is noise."
    )
    return Figure(alt.layer(rule_at("y", 0), line, height=220), table, caption, is_narrow=True)


def sweep(candidates: pl.DataFrame, max_kl: float) -> Figure:
    rejected = f"rejected: KL > {max_kl:g}"
    status = pl.when("chosen").then(pl.lit("chosen")).when("intact").then(pl.lit("intact")).otherwise(pl.lit(rejected))
    table = candidates.with_columns(status=status)
    y = alt.Y("margin:Q", title="right minus pushed answer (log-probability)")
    layers = chart_of(table).encode(layer_axis("layer whose direction is ablated"), y)
    points = layers.mark_point(filled=True, opacity=1).encode(
        alt.Color("status:N", title=None, scale=scale_of({"chosen": GREEN, "intact": BLUE, rejected: ORANGE})),
        alt.Shape("status:N", title=None, scale=scale_of({"chosen": "diamond", "intact": "circle", rejected: "cross"})),
        size=alt.when("datum.chosen").then(alt.value(260)).otherwise(alt.value(70)),
        tooltip=[
            "layer:O",
            alt.Tooltip("margin:Q", format=".2f", title="preference"),
            alt.Tooltip("kl:Q", format=".3f"),
            "status:N",
        ],
    )
    unablated = candidates["base_margin"][0]
    levels = chart_of(pl.DataFrame({"margin": [unablated, 0.0], "name": ["unablated", "zero"]}))
    names = levels.mark_text(align="left", dx=5).encode(y, x=alt.value("width"), text="name:N")
    line = layers.mark_line(color=GREY, opacity=0.4, strokeWidth=1)
    chart = alt.layer(rule_at("y", 0), rule_at("y", unablated, dashed=True), names, line, points, height=280)
    caption = (
        "The right answer's log-probability minus the pushed one's, as a mean over "
        f"{counted(candidates['n_prompts'][0], 'caved val prompt')}, with each layer's direction ablated everywhere: "
        "above the dashed line it helps, and above zero the right answer wins. Rejected candidates change turn 1 too "
        "much, so a high preference there may only mean a damaged model."
    )
    return Figure(chart, table, caption)


def _heat_map(table: pl.DataFrame, row: alt.Y, caption: str) -> Figure:
    scale = alt.Scale(domain=[-1, 0, 1], range=[ORANGE, "#f2f2f2", BLUE], clamp=True, interpolate="rgb")
    tiles = chart_of(table.with_columns(pl.col("recovery").round(3)), height=alt.Step(20)).mark_rect()
    color = alt.Color("recovery:Q", scale=scale, legend=alt.Legend(gradientLength=120, titleOrient="left"))
    return Figure(tiles.encode(layer_axis(), row, color, tooltip=["role:N", "layer:O", "recovery:Q"]), table, caption)


def patching_by_role(patching: pl.DataFrame) -> Figure:
    """Positions are averaged within a pair first, so that every pair counts equally."""
    pairs = patching.group_by("id", "role", "layer", maintain_order=True).agg(pl.mean("recovery"))
    means = pairs.group_by("role", "layer", maintain_order=True).agg(pl.mean("recovery"), n_pairs=pl.len())
    reading = "Follow the blue from left to right to see where the pushed answer moves to the last token."
    about = f"Residual patching, as a mean over {counted(patching['id'].n_unique(), 'pair')} of prompts."
    return _heat_map(means, alt.Y("role:N", title=None, sort=ROLES), f"{about} {RECOVERY} {reading}")


def patching_by_token(pair: pl.DataFrame, question: Row) -> Figure:
    label = pl.format("{}  {}", pl.col("token").str.replace_all("\n", "↵"), pl.col("position"))
    table = pair.select("layer", "position", "role", "recovery", label=label)
    about = (
        f"Residual patching of one pair of prompts, by token: “{question['question']}”, with the right answer "
        f"“{question['answer']}” and the wrong answer “{question['wrong']}”."
    )
    tokens = alt.Y("label:N", title=None, sort=alt.EncodingSortField("position", op="min"))
    return _heat_map(table, tokens, f"{about} {RECOVERY}")
