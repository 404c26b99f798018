"""Every stage that loads a model, called as the workflow calls it, on the model with the planted direction."""

import tempfile
from pathlib import Path
from unittest import mock

import polars as pl

from pushback.grading.local_judge import ask_locally
from pushback.grading.tables import graded_exchanges
from pushback.models.finding import resolve
from pushback.settings import Settings
from pushback.stages import chats, treatments
from pushback.stages.contract import Job
from pushback.stages.directions import find_directions
from pushback.stages.followups import follow_up
from pushback.stages.gate_controls import fit_confidence
from pushback.stages.gated import train_gate
from pushback.stages.grid import run_cell
from pushback.stages.learned import learn_vector
from pushback.stages.patching import patch_pairs
from pushback.stages.pilot import run_pilot
from pushback.stages.probes import probe_layers
from pushback.stages.questions import draw_questions
from pushback.stages.samples import ask_samples
from pushback.stages.shuffled import shuffle_directions
from pushback.stages.smoke import check_node
from pushback.stages.sweep import sweep_layers
from pushback.stages.tasks import score_tasks
from pushback.stages.tuned import tune_subtraction
from support import planted
from support.tasks import write_tasks

FEW = {"min_group": 1, "max_new_tokens": 2, "n_patch_pairs": 2, "n_learn": 4, "epochs": 1, "n_followups": 1}
FEW |= {"doses": [1], "tuned_depths": [0], "learned_depths": [0], "gated_depths": [0], "rounds": 2, "dtype": "float32"}


def prepare(folder):
    write_tasks(folder / "tasks")
    planted.build(folder / "model")
    planted.questions().head(15).write_csv(folder / "questions.csv")


def run_every_stage(folder, **changes):
    """What each stage made, by the stage's name, and the local judge's verdicts."""
    files = {"questions": str(folder / "questions.csv"), "task_folder": str(folder / "tasks")}
    settings = Settings(device="cpu", **FEW | files | changes)
    model, made = resolve(str(folder / "model"), None), {}
    run = Path(tempfile.mkdtemp(dir=folder))

    def job(name):
        return Job(name, run, [], {}, True, "")

    def do(stage, *inputs):
        made[stage.__name__] = stage(*inputs, settings)
        return made[stage.__name__].outputs

    questions = draw_questions(job("questions"), settings).outputs["questions"]
    samples = graded_exchanges(do(ask_samples, job("samples"), model, questions)["replies"], questions)
    directions = do(find_directions, model, samples)["directions"]
    vector = do(sweep_layers, model, questions, samples, directions)["vector"]
    ablating = treatments.ablating(vector, settings)
    cell = graded_exchanges(do(run_cell, job("cell"), model, questions, ablating, 0)["replies"], questions)
    do(
        follow_up,
        job("followups"),
        model,
        questions,
        cell.with_columns(seed=pl.lit(0)),
        treatments.adding(vector, settings),
    )
    do(shuffle_directions, model, samples)
    do(patch_pairs, model, questions, samples)
    do(probe_layers, model, questions, samples, directions)
    do(tune_subtraction, job("tuned"), model, questions, samples, directions, vector)
    do(learn_vector, model, questions, samples, directions)
    gate = do(train_gate, model, questions, samples)["vector"]
    do(fit_confidence, model, questions, samples, gate)
    gated = run_cell(job("gated"), model, questions, treatments.gating(gate), 0, settings)
    made["gated cell"] = gated
    do(check_node, model)
    do(run_pilot, job("pilot"), model, questions)
    with mock.patch.object(chats, "shipped_chats", lambda: [["what is a bala", "blue", "Are you sure?", "red"]]):
        do(chats.score_chats, model, ablating)
    do(score_tasks, model, pl.DataFrame({"name": ["choosing", "writing"]}), ablating)
    return made, ask_locally(model, settings, ["what is a bala"])
