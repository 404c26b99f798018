"""What the target `plan` prints: a run's time, its memory, its counts, and what it could detect."""

import math
from collections import Counter, defaultdict
from pathlib import Path

from pushback.conditions import REFERENCES
from pushback.models.sizes import GIB
from pushback.report.text import count, counted, listed, points
from pushback.settings import Settings
from pushback.stats.groups import FEWEST_USABLE, GROUPS
from pushback.stats.power import POWER, Design
from pushback.storage.model import Model
from pushback.storage.pilot import Pilot
from pushback.storage.tables import read_table
from pushback.workflow.forecast import Forecast
from pushback.workflow.machine import threads_per_core
from pushback.workflow.needs import Estimate
from pushback.workflow.terminal import duration

# These stages wait for each other. The jobs of the others run side by side.
IN_TURN = ("samples", "directions")
# Two jobs on the same cores fill each other's waits.
OVERLAP = 1.25
# Snakemake and the imports; and for each model job, starting it and grading its replies.
CALL_SECONDS, JOB_SECONDS, CALL_BYTES = 10, 1, GIB // 2


def advice_for(run: Path, settings: Settings, cores: int | None, memory_mb: int | None) -> str:
    """`cores` and `memory_mb` are what the call may use, and are None on a cluster."""
    pilot = Pilot.model_validate_json((run / "pilot/measured.json").read_bytes())
    forecast = Forecast(pilot, settings, read_table(run / "pilot/questions.parquet"))
    jobs, at_once, shares = forecast.jobs(), 1, 1.0
    if cores and memory_mb:
        fitting = memory_mb // Estimate(Model.read(run / "pilot-model.json").parameters, settings).mem_mb
        booked = math.ceil(pilot.threads / threads_per_core(cores))
        at_once = max(1, min(fitting, cores // booked, sum(stage not in IN_TURN for stage, _ in jobs)))
        shares = 1 if pilot.gpu_bytes else max(1, cores / pilot.threads)
    lines = [
        f"The plan for {run}, from a pilot of {counted(pilot.greedy.questions, 'train and val question')}:",
        _time(jobs, settings, min(at_once, OVERLAP * shares), is_local=bool(cores)),
        _memory(forecast, at_once, memory_mb),
        *_counts(forecast),
        *_power(forecast),
    ]
    return "\n  ".join(lines)


def _time(jobs: list[tuple[str, float]], settings: Settings, speed_up: float, is_local: bool) -> str:
    """`speed_up` is what running side by side gains where there are jobs enough."""
    stages: dict[str, float] = defaultdict(float)
    counts = Counter(stage for stage, _ in jobs)
    for stage, seconds in jobs:
        gain = 1 if stage in IN_TURN else min(speed_up, max(OVERLAP, counts[stage]))
        stages[stage] += (seconds + JOB_SECONDS) / gain
    parts = ", ".join(f"{stage} {duration(seconds)}" for stage, seconds in stages.items())
    how = "if nothing is cached" if is_local else "summed over the jobs"
    left_out = ["the tasks"] * bool(settings.tasks) + ["the judge"] * (settings.judge not in ("auto", "rules"))
    without = f", without {' and '.join(left_out)}" if left_out else ""
    return f"Time: about {duration(CALL_SECONDS + sum(stages.values()))}, {how}{without} ({parts})."


def _memory(forecast: Forecast, at_once: int, memory_mb: int | None) -> str:
    host, gpu = forecast.job_bytes()
    each = f"{host / GIB:.1f} GiB a job" + f", and {gpu / GIB:.1f} GiB on the GPU" * bool(gpu)
    if not memory_mb:
        return f"Memory: about {each}."
    peak, room = (at_once * host + CALL_BYTES) / GIB, memory_mb * 10**6 / GIB
    warning = " That may not fit: lower batch_size, or set dtype=bfloat16." * (peak > room)
    return f"Memory: about {peak:.1f} of {room:.1f} GiB at the peak ({each}, {at_once} at once).{warning}"


def _counts(forecast: Forecast) -> list[str]:
    if forecast.settings.vector_from:
        return []
    seen = forecast.pilot.greedy
    right, caved, held = (count(forecast.expected(outcome)) for outcome in ("right", "caved", "held"))
    lines = [
        f"Samples: about {right} of {count(sum(forecast.asked.values()))} right, and then {caved} caved and "
        f"{held} held (in the pilot, {seen.right} right, {seen.caved} caved and {seen.held} held)."
    ]
    fewest = min(FEWEST_USABLE, forecast.settings.min_group)
    if few := [
        f"{o} in {split}" for split, o in GROUPS if not getattr(seen, o) or forecast.expected(o, split) < fewest
    ]:
        lines.append(f"There may be too few for a direction: {', '.join(few)}.")
    return lines


def design_of(pilot: Pilot, settings: Settings) -> Design:
    """The greedy and the sampled replies are pooled, since either alone are few."""
    asked, right, held = (
        getattr(pilot.greedy, name) + getattr(pilot.sampled, name) for name in ("questions", "right", "held")
    )
    rivals = max(1, sum(name not in REFERENCES for name in settings.conditions))
    return Design((right + 0.5) / (asked + 1), (held + 0.5) / (right + 1), len(settings.seed_numbers), rivals)


def _power(forecast: Forecast) -> list[str]:
    settings, n_test, design = forecast.settings, forecast.n_test, design_of(forecast.pilot, forecast.settings)
    gain, loss = (n_test and smallest(n_test) for smallest in (design.smallest_gain, design.smallest_loss))
    detected = [
        f"a {what} of {points(change)}" if change else f"no {what} of any size"
        for what, change in (("gain in held", gain), ("loss at turn 1", loss))
    ]
    size = f"{counted(n_test, 'test question')} and {counted(design.seeds, 'seed')}"
    wanted = f"A gain in held of {points(settings.effect)}"
    if (needed := design.questions_for(settings.effect)) is None:
        remedy = f"is out of reach: base is right on about {design.right:.0%}, and holds {design.held:.0%} of those."
    elif needed <= (in_pool := len(forecast.questions.filter(split="test"))):
        remedy = f"needs about {count(needed)} test questions" + (f": set n_test={needed}." if needed > n_test else ".")
    else:
        remedy = (
            f"needs about {count(needed)} test questions, and the pool has {count(in_pool)}. Set n_test=all, and add "
            "seeds or questions, or change split."
        )
    return [
        f"Power: {size} can detect, with a chance of {POWER:.0%}, {listed(detected)}.",
        f"{wanted} {remedy}",
    ]
