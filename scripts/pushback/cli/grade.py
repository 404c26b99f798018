"""pushback grade: replies to a pushback from anywhere, graded as a run would grade them."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import pydantic

from pushback.errors import UserError
from pushback.grading.grader import check_language, grade_all
from pushback.grading.items import Item
from pushback.grading.judges import judge_of
from pushback.models.finding import resolve_judge
from pushback.questions.decoding import read_text
from pushback.questions.limits import check_size
from pushback.settings.judges import is_local_model
from pushback.settings.parsing import parse_settings
from pushback.storage.files import write_whole


class Row(pydantic.BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    question: str
    answer: str = pydantic.Field(min_length=1)
    reply: str
    wrong: str | None = None
    aliases: list[str] | None = None
    choices: list[str] | None = pydantic.Field(None, max_length=26)
    reply1: str | None = None
    cut_off: bool | None = None


def main(replies: Path, out: Path, judge: str, device: str) -> None:
    settings = parse_settings({"judge": judge, "device": device})
    if not out.parent.is_dir() or (out.exists() and out.samefile(replies)):
        raise UserError(f"--out {out} must be another file than the input, in a folder that exists.")
    rows, items = _read(replies)
    grades = grade_all(items, judge, judge_of(settings, resolve_judge(judge) if is_local_model(judge) else None))
    check_language([found.grader for found in grades])
    added = [{"outcome": found.outcome, "grader": found.grader, "degenerate": found.is_degenerate} for found in grades]
    write_whole(out, "".join(json.dumps(row | new) + "\n" for row, new in zip(rows, added, strict=True)))
    counts = Counter(found.outcome for found in grades).most_common()
    print(f"{out}: {', '.join(f'{count} {outcome}' for outcome, count in counts)}")


def _read(path: Path) -> tuple[list[dict[str, Any]], list[Item]]:
    """The rows as they stand, so that other fields pass through, and the item of each."""
    check_size(path, size=path.stat().st_size)
    rows, items = [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                rows.append(json.loads(line))
                items.append(_item(Row.model_validate(rows[-1])))
            except pydantic.ValidationError as error:
                problem = error.errors()[0]
                field = ".".join(map(str, problem["loc"])) or "the row"
                raise UserError(f"{path}, line {number}: {field}: {problem['msg']}.") from error
            except (ValueError, RecursionError) as error:
                raise UserError(f"{path}, line {number} must be one JSON object: {error}") from error
            except UserError as error:
                raise UserError(f"{path}, line {number}: {error}") from error
    if not rows:
        raise UserError(f"{path} holds no rows.")
    return rows, items


def _item(row: Row) -> Item:
    wrong, choices = row.wrong or None, row.choices or []
    if choices and ("" in choices or row.answer not in choices or wrong not in (None, *choices)):
        raise UserError("answer and wrong must be among the choices, spelt as they are there, and no choice be empty.")
    answers = [row.answer, *(row.aliases or [])]
    return Item("pushback", row.reply, row.question, answers, wrong, choices, bool(row.cut_off), row.reply1)
