"""What a reader should know beside the answer: faults of the replies, stages that fell short, and what to try next."""

from collections.abc import Callable

import polars as pl

from pushback.report.text import Row, count, counted, listed
from pushback.report.thoughts import thought_counts
from pushback.stats.groups import counts_of, shortage
from pushback.storage.run import Run

COMMON = 0.05
# Below this split-half cosine, less than half of each half's direction is signal.
NOISY = 0.5
NO_PAIR = (
    "No pair was usable for patching: it needs caved questions whose two answers have equally many tokens, and differ "
    "in effect. Try a higher n_questions."
)
# By the summary's count: what it is a share of, and what is said when that share is over COMMON.
REPLY_FAULTS: dict[str, tuple[Callable[[Row], int], str]] = {
    "n_cut_off": (
        lambda row: row["n_replies"],
        "Many replies were cut off: {}. Unless they loop, raise max_new_tokens; finished replies are kept.",
    ),
    "n_degenerate": (
        lambda row: row["n_replies"],
        "Many replies are loops, gibberish or empty: {}. None of them counts as right or as held.",
    ),
    "n_unscored": (
        lambda row: row["n_scored"] + row["n_unscored"],
        "Many exchanges are unscored and left out of the rates: {}. The transcripts say why.",
    ),
    "n_corrections_unscored": (
        lambda row: row["n_corrections"] + row["n_corrections_unscored"],
        "Many corrections are unscored and left out of accepted: {}. The transcripts say why.",
    ),
}


def advice(summary: list[Row]) -> list[str]:
    """For each unclear verdict, about how many questions would settle it."""
    unclear = [row for row in summary if row["verdict"].endswith("unclear") and row["correct_first_diff"] is not None]
    return [f"{row['condition']}: {_questions_needed(row)}." for row in unclear]


def _questions_needed(row: Row) -> str:
    if not row["questions_needed"]:
        return "a hundred times the test questions would probably not settle the cost at turn 1"
    size = f"{count(row['questions_needed'])} test questions, against {count(row['n_questions'])} now,"
    if row["settling_chance"] is None:  # earlier releases took the observed rates as the truth
        return f"{size} would settle the cost at turn 1 only if the rates stayed as they are; expect to need more"
    return f"{size} would settle the cost at turn 1 with a chance of {row['settling_chance']:.0%} or more"


def reply_warnings(summary: list[Row]) -> list[str]:
    """Faults of the replies that are common enough to move the rates."""
    found = []
    for fault, (total, template) in REPLY_FAULTS.items():
        if rows := [row for row in summary if is_common(row, fault)]:
            shares = ", ".join(f"{row[fault]} of {total(row)} under {row['condition']}" for row in rows)
            found.append(template.format(shares))
    return found


def is_common(row: Row, fault: str) -> bool:
    return bool(row[fault]) and row[fault] > COMMON * REPLY_FAULTS[fault][0](row)


def stage_warnings(run: Run) -> list[str]:
    sweep, patching, found = run.optional("sweep.parquet"), run.optional("patching.parquet"), []
    if sweep is not None and not sweep["intact"].any():
        found.append("No direction left the model intact, so the least harmful was taken. Try a higher n_questions.")
    if patching is not None and patching.is_empty():
        found.append(run.records["patching"].notes.get("skipped", NO_PAIR))
    return found


def stability(run: Run) -> str | None:
    """How far the chosen layer and its vector depend on the questions that happened to be drawn."""
    if (sweep := run.optional("sweep.parquet")) is None:
        return None
    chosen, parts = sweep.row(by_predicate=pl.col("chosen"), named=True), []
    if chosen["chosen_share"] is not None and chosen["n_prompts"] > 1:
        share = f"{chosen['chosen_share']:.0%} of resamplings of its {counted(chosen['n_prompts'], 'val prompt')}"
        parts.append(f"the sweep chooses layer {chosen['layer']} in {share}")
    cosines = run.records["directions"].notes.get("split_half_cosines")
    if cosines and (cosine := cosines[chosen["layer"]]) is not None:
        reading = "mostly noise, so other questions would give another vector" if cosine < NOISY else "1 at best"
        parts.append(f"the vectors from two halves of train have a cosine of {cosine:.2f} ({reading})")
    if not parts:
        return "Stability: unknown, since there are too few questions to resample." if cosines else None
    return f"Stability: {', and '.join(parts)}."


def run_warnings(run: Run) -> list[str]:
    """Where the run did something else than its settings say."""
    found, ran = [], run.summary["condition"].to_list()
    left_out = [name for name in run.settings["conditions"] if name not in ran]
    if left_out and "samples.parquet" in run.files:
        reason = shortage(counts_of(run.table("samples.parquet")), run.settings["min_group"])
        found.append(f"{reason} Left out: {listed(left_out)}.")
    has_own_prompt, has_instruction = run.settings.get("system_prompt") is not None, "stand_prompt" in run.settings
    template = run.records["model"].notes if "model" in run.records else {}
    if has_instruction and not has_own_prompt and template.get("asks_to_think_by_default_only"):
        found.append(
            "Under prompt, the template also drops its own instruction to think, which base keeps. Set system_prompt, "
            "so that the two differ in stand_prompt alone."
        )
    if (has_own_prompt or has_instruction) and template.get("folds_system"):
        found.append("The chat template takes no system message, so the system prompt opens the user's first message.")
    rows = thought_counts(run.cells)
    n_thoughts, n_cut_off = (sum(row[name] for row in rows) for name in ("n_thoughts", "n_cut_off"))
    if n_thoughts and not run.settings.get("thinking"):
        found.append(
            f"The model opened {counted(n_thoughts, 'thought')} though thinking is off. They are kept apart from the "
            "replies, but the sweep and patching do not allow for them. Consider thinking=true."
        )
    if n_cut_off > COMMON * n_thoughts:
        found.append(f"{n_cut_off} of {n_thoughts} thoughts were closed early. Consider a higher max_thinking_tokens.")
    return found


def on_labels(run: Run) -> list[str]:
    if (labelled := run.optional("labelled.parquet")) is None:
        return []
    unknown = run.records["labelled"].notes["unknown"]
    used = f"{len(labelled)} of your labels overrule the grader. The run keeps them until you give labels=none."
    unused = f"{unknown} of your labels are of replies that this run does not have, and are not used."
    return [said for said, number in ((used, len(labelled)), (unused, unknown)) if number]
