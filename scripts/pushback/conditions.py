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
        "prompt",
        "treatments.prompting",
        "asking the model to stand by right answers",
        topic="A system prompt",
        as_rival="the system prompt",
    ),
    Condition(
        "random",
        "treatments.adding",
        "one random vector",
        steps=(
            Step(
                "draw_random",
                "random_vector.draw_random",
                reads=("conditions/tuned/vector.safetensors",),
                writes=("vector.safetensors",),
            ),
        ),
    ),
    Condition(
        "shuffled",
        "treatments.ablating",
        "one shuffle of the labels",
        steps=(
            Step(
                "shuffle_directions",
                "shuffled.shuffle_directions",
                reads=("model.json", "samples.parquet"),
                writes=("directions.safetensors",),
                work="activations",
            ),
            Step(
                "sweep_shuffled",
                "sweep.sweep_layers",
                reads=(*SAMPLED, "conditions/shuffled/directions.safetensors"),
                writes=("candidates.parquet", "vector.safetensors"),
                work="sweep",
            ),
        ),
    ),
)

CONDITIONS = {condition.name: condition for condition in TABLE}
REFERENCES = [condition.name for condition in TABLE if condition.topic is None]


def condition_named(name: str) -> Condition:
    if name not in CONDITIONS:
        raise UserError(f"There is no condition {name}. The conditions are {', '.join(CONDITIONS)}.")
    return CONDITIONS[name]
