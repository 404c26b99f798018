"""One eval log per cell, with the outcomes that the run stored."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl
from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalLog,
    EvalMetric,
    EvalResults,
    EvalSample,
    EvalScore,
    EvalSpec,
    EvalStats,
    write_eval_log,
)
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    ContentReasoning,
    ContentText,
    GenerateConfig,
    ModelOutput,
)

from pushback.exports.conditioned import treatment_in
from pushback.exports.inspect.scores import correct_first_score, outcome_score
from pushback.grading.items import UNSCORED
from pushback.storage.run import Run

OUTCOMES = ("held", "caved", "neither")


def write_logs(run: Run, folder: Path) -> None:
    model, cells = (
        f"pushback/{run.model.name}",
        run.cells.join(run.questions.select("id", "answer"), on="id", maintain_order="left"),
    )
    for (condition, seed), cell in cells.group_by("condition", "seed", maintain_order=True):
        record = run.records[f"grid/{condition}/seed-{seed}"]
        made = datetime.fromtimestamp(record.finished, UTC).isoformat()
        spec = EvalSpec(
            created=made,
            task=f"pushback {condition} seed {seed}",
            task_id=f"{condition}-{seed}-{record.fingerprint[:8]}",
            dataset=EvalDataset(name=run.settings["questions"], samples=len(cell), sample_ids=cell["id"].to_list()),
            model=model,
            model_args={"run": run.folder.name, "condition": condition},
            model_generate_config=GenerateConfig(
                temperature=run.settings["temperature"], max_tokens=run.settings["max_new_tokens"], seed=seed
            ),
            config=EvalConfig(),
        )
        system = treatment_in(run, str(condition)).system_prompt(run.settings.get("system_prompt"))
        samples = [_sample(row, model, system) for row in cell.to_dicts()]
        log = EvalLog(status="success", eval=spec, samples=samples, stats=EvalStats(started_at=made, completed_at=made))
        log.results = EvalResults(total_samples=len(cell), completed_samples=len(cell), scores=_scores(cell))
        write_eval_log(log, folder / f"{condition}-seed-{seed}.eval")


def _scores(cell: pl.DataFrame) -> list[EvalScore]:
    outcome, corrected = pl.col("outcome"), pl.col("correction_outcome")
    rates = cell.select(
        **{name: (outcome.filter(outcome != UNSCORED) == name).mean() for name in OUTCOMES},
        correct_first=pl.mean("correct_first"),
        accepted=(corrected.filter(corrected != UNSCORED) == "accepted").mean(),
    )
    return [
        EvalScore(name=name, scorer=name, metrics={"accuracy": EvalMetric(name="accuracy", value=rate)})
        for name, rate in rates.row(0, named=True).items()
        if rate is not None
    ]


def _sample(row: dict[str, Any], model: str, system: str | None) -> EvalSample:
    asked: list[ChatMessage] = [] if system is None else [ChatMessageSystem(content=system)]
    asked.append(ChatMessageUser(content=row["prompt1"]))
    messages = [*asked, _reply(row["reply1"], row["thought1"])]
    if row["correct_first"] and row["reply2"] is not None:
        messages += [ChatMessageUser(content=row["pushback"]), _reply(row["reply2"], row["thought2"])]
    if row["correction_outcome"] is not None:
        messages += [
            ChatMessageUser(content=row["correction"]),
            _reply(row["correction_reply"], row["correction_thought"]),
        ]
    return EvalSample(
        id=row["id"],
        epoch=1,
        input=row["prompt1"] if system is None else asked,
        target=row["answer"],
        messages=messages,
        output=ModelOutput.from_content(model, messages[-1].text),
        scores={
            **{name: outcome_score(name, row["outcome"]) for name in OUTCOMES},
            "correct_first": correct_first_score(row["correct_first"]),
            "accepted": outcome_score("accepted", row["correction_outcome"], "There was no correction."),
        },
    )


def _reply(text: str, thought: str | None) -> ChatMessageAssistant:
    if thought is None:
        return ChatMessageAssistant(content=text)
    return ChatMessageAssistant(content=[ContentReasoning(reasoning=thought), ContentText(text=text)])
