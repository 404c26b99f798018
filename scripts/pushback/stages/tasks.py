"""Tasks: a condition's scores on tasks of lm-evaluation-harness."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any

import datasets
import lm_eval
import numpy as np
import polars as pl
from lm_eval.tasks import TaskManager

from pushback.engine.loading import load_engine
from pushback.errors import UserError, first_line
from pushback.paths import user_path
from pushback.settings.groups import TaskListSettings, TaskSettings
from pushback.stages.contract import Made
from pushback.stages.harness import EngineLM
from pushback.stages.treatments import Treatment
from pushback.stats.side_effects import SCORES
from pushback.storage.model import Model

Row = dict[str, Any]


def fetch_tasks(settings: TaskListSettings) -> Made:
    """Downloads their data, so that a wrong name shows at once, and a cluster's jobs need no network."""
    manager, rows = _manager(settings), []
    for name in dict.fromkeys(settings.tasks):
        for leaf, task in _load(manager, name).items():
            rows.append({"name": name, "task": leaf, "n_items": len(task.eval_docs)})
    return Made(tasks=pl.DataFrame(rows))


def score_tasks(model: Model, tasks: pl.DataFrame, treatment: Treatment, settings: TaskSettings) -> Made:
    system_prompt = treatment.system_prompt(settings.system_prompt, is_turn_1=True)
    engine = load_engine(model, settings.model_copy(update={"system_prompt": system_prompt}))
    lm, manager, rows = EngineLM(engine, treatment.intervention, settings), _manager(settings), []
    for name in tasks["name"].unique(maintain_order=True):
        results = lm_eval.simple_evaluate(
            lm,
            tasks=[name],
            task_manager=manager,
            limit=None if settings.n_task_items == "all" else settings.n_task_items,
            apply_chat_template=settings.tasks_as_chat,
            system_instruction=f"{system_prompt}\n\n" if system_prompt and not settings.tasks_as_chat else None,
            fewshot_as_multiturn=False,
            bootstrap_iters=0,
        )
        rows += [row for task in sorted(results["samples"]) for row in _scores(name, task, results)]
    return Made(scores=pl.DataFrame(rows, schema=SCORES), notes=engine.describe())


def _manager(settings: TaskListSettings) -> TaskManager:
    datasets.disable_progress_bars()
    return TaskManager(include_path=user_path(settings.task_folder) if settings.task_folder else None)


def _load(manager: TaskManager, name: str) -> dict[str, Any]:
    """The single tasks that a name stands for."""
    if name not in manager.all_tasks:
        raise UserError(
            f"lm-evaluation-harness has no task {name}. `lm_eval ls tasks` lists them; see also task_folder."
        )
    try:
        found = manager.load([name])["tasks"]
    except Exception as error:  # a task's own code, its download or a library that it needs
        raise UserError(f"Could not load the task {name}: {first_line(error)}") from error
    if any(getattr(task, "UNSAFE_CODE", False) for task in found.values()):
        raise UserError(f"The task {name} runs code that the model writes, which this workflow never does.")
    return found


def _scores(name: str, task: str, results: Any) -> Iterator[Row]:
    """Item by item, where the harness's figure is their mean. A group's tasks are then pooled under its name."""
    for key, figure in sorted(results["results"][task].items()):
        metric, comma, extraction = key.partition(",")
        if not comma or metric.endswith("_stderr") or not isinstance(figure, Real):
            continue
        measure = metric if extraction == "none" else f"{metric} ({extraction})"
        row = {"measure": measure, "higher_is_better": results["higher_is_better"][task].get(metric)}
        samples = [s for s in results["samples"][task] if s["filter"] == extraction and metric in s["metrics"]]
        scores = np.array([_score(metric, sample[metric]) for sample in samples]).reshape(-1, 2)
        total, count = scores.sum(0)
        if not math.isclose(total, figure * count, rel_tol=1e-6) or not count:
            yield row | {"work": task, "total": float(figure), "count": 1}
            continue
        for sample, (total, count) in zip(samples, scores.tolist(), strict=True):
            reply = said if isinstance(said := sample["resps"][0][0], str) else None
            yield row | {
                "work": name,
                "item": f"{task}/{sample['doc_id']}",
                "total": total,
                "count": count,
                "reply": reply,
            }


def _score(metric: str, value: Any) -> tuple[float, float]:
    """An item's total and count. They are NaN for the input of a formula, such as F1's."""
    if metric == "bits_per_byte":
        return -value[0] / math.log(2), value[1]
    parts = value if isinstance(value, list) else [value]
    is_numbers = all(isinstance(part, Real | np.bool_) for part in parts)
    return (sum(map(float, parts)), len(parts)) if is_numbers else (math.nan, math.nan)
