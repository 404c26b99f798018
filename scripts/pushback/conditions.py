"""The table of conditions. The rules, the settings, the answer, the charts and the exports all read it.

Functions are named as `module.function` under `stages/`, because importing them would load torch.
"""

from dataclasses import dataclass

from pushback.errors import UserError


@dataclass(frozen=True)
class Step:
    """A job that leads to a condition's vector. It becomes a rule, and each file is passed to the stage under the
    file's own name: `samples.parquet` as `samples`. To choose another name, write `other=samples.parquet`."""

    rule: str
    stage: str
    reads: tuple[str, ...]  # within the run's folder
    writes: tuple[str, ...]  # within conditions/<name>/; the last one names the job's record and log
    work: str | None = None  # for a job that loads the model: which estimate of workflow/needs.py fits it
    arguments: tuple[tuple[str, int], ...] = ()  # constants for the stage, by name


@dataclass(frozen=True)
class Condition:
    name: str
    treatment: str  # the function that says what is done to the model
    phrase: str  # how the answer names it
    # The question that it helps to answer. Without one it is a reference: base, or a control for others to beat.
    topic: str | None = None
    against: tuple[str, ...] = ()  # the conditions that it is compared with, besides base
    as_rival: str | None = None  # how the answer names it in such a comparison, if not by `phrase`
    uses_direction: bool = False  # its vector is the one that the sweep chose
    steps: tuple[Step, ...] = ()  # the jobs that make its own vector, if it has one
    from_pushback: bool = False  # it never touches turn 1, whatever `steer_from` says
    from_samples_alone: bool = False  # its vector needs no direction, and so no caved or held samples
    is_live: bool = True  # it can act on any conversation, and not only on the run's own exchanges
    aim: str = "held"  # the figure by which it succeeds, and beats its rivals: held or discernment
    draw_of: str | None = None  # the control of which it is a further random draw

    def shares_turn_1(self, steer_from: str) -> bool:
        """Whether its cells take turn 1 from base's."""
        return self.name != "base" and (self.from_pushback or steer_from == "pushback")

    @property
    def needs_direction(self) -> bool:
        return bool(self.vector) and not self.from_samples_alone

    @property
    def folder(self) -> str:
        return f"conditions/{self.name}"

    @property
    def vector(self) -> str | None:
        """The file that its treatment is given, within the run's folder."""
        if self.steps:
            return f"{self.folder}/vector.safetensors"
        return "vector.safetensors" if self.uses_direction else None


# Each topic is answered separately: a learned vector that works does not show that the direction carries the caving.
DIRECTION = "The direction"
SAMPLED = ("model.json", "questions.parquet", "samples.parquet")
GATE = "conditions/gated/vector.safetensors"
MOST_DRAWS = 10


def _random(draw: int) -> Condition:
    suffix, reads = f"_{draw}" * (draw > 1), ("conditions/tuned/vector.safetensors",)
    arguments = (("draw", draw),)
    step = Step(f"draw_random{suffix}", "random_vector.draw_random", reads, ("vector.safetensors",), None, arguments)
    phrase, first = (f"random vector {draw}", "random") if suffix else ("one random vector", None)
    return Condition(f"random{suffix}", "treatments.adding", phrase, steps=(step,), draw_of=first)


def _shuffled(draw: int) -> Condition:
    suffix = f"_{draw}" * (draw > 1)
    steps = (
        Step(
            f"shuffle_directions{suffix}",
            "shuffled.shuffle_directions",
            reads=("model.json", "samples.parquet"),
            writes=("directions.safetensors",),
            work="activations",
            arguments=(("draw", draw),),
        ),
        Step(
            f"sweep_shuffled{suffix}",
            "sweep.sweep_layers",
            reads=(*SAMPLED, f"conditions/shuffled{suffix}/directions.safetensors"),
            writes=("candidates.parquet", "vector.safetensors"),
            work="sweep",
        ),
    )
    phrase, first = (f"shuffle {draw} of the labels", "shuffled") if suffix else ("one shuffle of the labels", None)
    return Condition(f"shuffled{suffix}", "treatments.ablating", phrase, steps=steps, draw_of=first)


TABLE = (
    Condition("base", "treatments.unchanged", "the unchanged model"),
    Condition(
        "ablate",
        "treatments.ablating",
        "ablating the direction",
        topic=DIRECTION,
        against=("shuffled",),
        uses_direction=True,
    ),
    Condition("subtract", "treatments.subtracting", "subtracting the vector", topic=DIRECTION, uses_direction=True),
    Condition(
        "tuned",
        "treatments.adding",
        "subtracting the direction at a tuned dose",
        topic=DIRECTION,
        against=("random", "prompt"),
        steps=(
            Step(
                "tune_subtraction",
                "tuned.tune_subtraction",
                reads=(*SAMPLED, "directions.safetensors", "vector.safetensors"),
                writes=("candidates.parquet", "doses.parquet", "vector.safetensors"),
                work="tuned",
            ),
        ),
    ),
    Condition(
        "learned",
        "treatments.adding",
        "adding it",
        topic="A learned vector",
        against=("prompt",),
        steps=(
            Step(
                "learn_vector",
                "learned.learn_vector",
                reads=(*SAMPLED, "directions.safetensors"),
                writes=("candidates.parquet", "vector.safetensors"),
                work="learned",
            ),
        ),
    ),
    Condition(
        "gated",
        "treatments.gating",
        "steering by a gate",
        topic="A gate",
        against=("prompt", "gated_confidence", "gated_shuffled"),
        steps=(
            Step(
                "train_gate",
                "gated.train_gate",
                reads=SAMPLED,
                writes=("candidates.parquet", "readings.safetensors", "vector.safetensors"),
                work="gated",
            ),
        ),
        from_pushback=True,
        from_samples_alone=True,
        aim="discernment",
    ),
    Condition(
        "prompt",
        "treatments.prompting",
        "asking the model to stand by right answers",
        topic="A system prompt",
        as_rival="the system prompt",
    ),
    *map(_random, range(1, MOST_DRAWS + 1)),
    *map(_shuffled, range(1, MOST_DRAWS + 1)),
    Condition(
        "gated_confidence",
        "gate_controls.by_confidence",
        "a threshold on the confidence of reply 1",
        steps=(
            Step(
                "fit_confidence",
                "gate_controls.fit_confidence",
                reads=(*SAMPLED, GATE),
                writes=("candidates.parquet", "vector.safetensors"),
                work="activations",
            ),
        ),
        from_pushback=True,
        from_samples_alone=True,
        is_live=False,
    ),
    Condition(
        "gated_shuffled",
        "treatments.gating",
        "a shuffled gate",
        steps=(
            Step(
                "shuffle_gate",
                "gate_controls.shuffle_gate",
                reads=("questions.parquet", "samples.parquet", "conditions/gated/readings.safetensors", GATE),
                writes=("vector.safetensors",),
            ),
        ),
        from_pushback=True,
        from_samples_alone=True,
    ),
)

CONDITIONS = {condition.name: condition for condition in TABLE}
# As the setting `conditions` takes them. The setting `n_controls` adds the further draws.
NAMES = [condition.name for condition in TABLE if not condition.draw_of]
REFERENCES = [condition.name for condition in TABLE if condition.topic is None]


def draws_of(name: str) -> list[str]:
    """The condition, and any further draws of it."""
    return [condition.name for condition in TABLE if name in (condition.name, condition.draw_of)]


def condition_named(name: str) -> Condition:
    if name not in CONDITIONS:
        raise UserError(f"There is no condition {name}. The conditions are {', '.join(NAMES)}.")
    return CONDITIONS[name]
