"""Rows from a hub dataset, or from a folder that `datasets` reads."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import datasets

from pushback.errors import UserError
from pushback.questions import files
from pushback.questions.columns import header_needs, is_read
from pushback.questions.limits import check_size
from pushback.questions.rows import Located, numbered
from pushback.settings.groups import QuestionSettings
from pushback.storage.pins import Pins, pin_key


def dataset_rows(name: str, settings: QuestionSettings, pins: Pins) -> list[Located]:
    datasets.disable_progress_bars()
    if any(Path(name, marker).exists() for marker in ("state.json", "dataset_dict.json")):
        loaded = datasets.load_from_disk(name)
    else:
        builder, commit = _pinned_builder(name, settings, pins)
        sizes = {split: info.num_examples for split, info in (builder.info.splits or {}).items()}
        check_size(name, rows=sum(n for split, n in sizes.items() if settings.dataset_split in (None, split)))
        if builder.name in ("csv", "json"):
            return list(_text_rows(_chosen(name, builder.config.data_files, settings), settings))
        loaded = datasets.load_dataset(name, settings.dataset_config, split=settings.dataset_split, revision=commit)
    parts = _chosen(name, loaded, settings) if isinstance(loaded, dict) else {settings.dataset_split: loaded}
    check_size(name, rows=sum(map(len, parts.values())))
    return [
        row
        for split, part in parts.items()
        for row in numbered(f"{name} ({split})" if split else name, _records(part, settings))
    ]


def _pinned_builder(name: str, settings: QuestionSettings, pins: Pins) -> tuple[Any, str | None]:
    """The builder, and its hub commit; a folder has none. The first commit that a run reads is added to `pins`."""
    key = pin_key(name, settings.dataset_revision)
    revision = pins.get(key, settings.dataset_revision)
    builder = datasets.load_dataset_builder(name, settings.dataset_config, revision=revision)
    if Path(name).exists():
        return builder, None
    # Without a network, `datasets` falls back on whichever commit it cached last.
    if pins.setdefault(key, builder.hash) != builder.hash:
        raise UserError(
            f"This run reads {name} at commit {pins[key]}, but the hub cannot be reached and the cache gives "
            f"{builder.hash}. Go online, or move the run to that commit with --forcerun draw_questions."
        )
    return builder, builder.hash


def _chosen(name: str, parts: dict[Any, Any], settings: QuestionSettings) -> dict[Any, Any]:
    chosen = {split: part for split, part in parts.items() if settings.dataset_split in (None, str(split))}
    if not chosen:
        raise UserError(f"{name} has no split {settings.dataset_split}. It has {', '.join(map(str, parts))}.")
    return chosen


def _text_rows(parts: dict[Any, list[str]], settings: QuestionSettings) -> Iterator[Located]:
    """`datasets` would guess types, and turn 007 into 7 and NA into nothing."""
    count = 0
    for url in (url for urls in parts.values() for url in urls):
        suffix = next((s for s in reversed(PurePosixPath(url.lower()).suffixes) if s in files.SUFFIXES), None)
        path = Path(datasets.DownloadManager().download_and_extract(url))
        rows = files.read_rows(path, header_needs(settings), suffix)
        check_size("The dataset", rows=(count := count + len(rows)))
        yield from rows


def _records(part: Any, settings: QuestionSettings) -> list[dict[str, Any]]:
    """The rows as dicts, with ClassLabel numbers replaced by their names. Unused columns get a placeholder value, so
    that error messages can still list them."""
    unused = {column: "unused" for column in part.column_names if not is_read(column, settings)}
    used = part.remove_columns(list(unused))
    labels = {name: kind.names for name, kind in used.features.items() if isinstance(kind, datasets.ClassLabel)}
    if settings.answer_as in ("from0", "from1"):
        labels = {}
    rows = used.to_list() if used.column_names else [{}] * len(part)
    return [
        unused | row | {name: dict(enumerate(known)).get(row[name]) for name, known in labels.items()} for row in rows
    ]
