"""The real `pushback` command."""

import re
import shutil
import subprocess
import sys

import polars as pl
import pytest

from pushback.exports.folders import exporting
from pushback.report.drawing import Figure, chart_of
from pushback.report.paper import write_figures


def test_help_imports_nothing_heavy():
    check = "import sys, pushback.cli; pushback.cli.parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert not {"torch", "polars", "pydantic", "altair", "snakemake"} & set(loaded)


@pytest.mark.slow
def test_the_report_is_rebuilt_from_a_copy_without_the_model(toy, copied):
    moved = shutil.move(copied.run, copied.path / "from a cluster")
    shutil.rmtree(moved / "model")
    (moved / "report.html").unlink()
    copied.command("pushback", "report", moved)
    assert (moved / "report.html").read_bytes() == (toy.run / "report.html").read_bytes()
    copied.command("pushback", "figures", moved)
    assert (moved / "figures/grid.tex").exists()
    assert "is no run's folder" in copied.command("pushback", "report", "results", fails=True)


@pytest.mark.slow
def test_figures_for_a_paper_and_snakemakes_own_report(copied):
    copied.toy(flags=["figures"])
    figures = copied.run / "generated-figures"
    for suffix, start in (("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<svg")):
        assert (figures / f"sweep.{suffix}").read_bytes().startswith(start)
    assert pl.read_csv(figures / "sweep.csv")["margin"].equals(pl.read_parquet(copied.run / "sweep.parquet")["margin"])
    table = (figures / "grid.tex").read_text()
    assert table.count(r"\\") == 1 + 3 * 4
    assert not re.search(r"(?<!\\)[%_]", table)
    assert copied.would_run(flags=["figures"]) == set()

    copied.toy(flags=["figures", "--report", "all.html"])
    page = (copied.path / "all.html").read_text(encoding="utf-8")
    assert "One row per condition" in page
    assert "Rejected candidates change" in page


def test_an_export_drops_its_old_files_and_keeps_the_users(tmp_path):
    def export(*names):
        with exporting(tmp_path) as draft:
            for name in names:
                (draft / name).write_text("ours")

    export("old.svg", "edited.svg", "kept.svg")
    for name in ("edited.svg", "notes.txt"):
        (tmp_path / name).write_text("mine")
    export("edited.svg", "kept.svg")
    files = {re.sub(r"-\w{6}-", "-", file.name): file.read_text() for file in tmp_path.glob("[!.]*")}
    assert files == {"edited.svg": "ours", "kept.svg": "ours", "edited-edited.svg": "mine", "notes.txt": "mine"}


def test_text_in_a_figures_data_stays_text(tmp_path):
    table = pl.DataFrame({"label": ["=1+1", "<b>"], "value": [-1, 2]})
    write_figures({"a": Figure(chart_of(table).mark_bar().encode(x="value:Q", y="label:N"), table, "")}, tmp_path)
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "'=1+1,-1"
    assert "<b>" not in (tmp_path / "a.svg").read_text(encoding="utf-8")


@pytest.mark.slow
def test_chat_gives_a_greedy_cells_replies(copied):
    copied.toy("temperature=0", "conditions=subtract", "alpha=4")
    base, steered = (pl.read_parquet(copied.run / f"grid/{name}/seed-0.parquet") for name in ("base", "subtract"))
    rows = base.join(steered, on="id").filter("correct_first", "correct_first_right").to_dicts()
    assert any(row["reply2"] != row["reply2_right"] for row in rows)
    typed = "".join(f"{row['prompt1']}\n{row['pushback']}\n\n" for row in rows)
    output = copied.command("pushback", "chat", "tiny", typed=typed)
    expected = [(row[f"reply{turn}"], row[f"reply{turn}_right"]) for row in rows for turn in (1, 2)]
    assert re.findall(r"\[subtract\]\n(.*?) +\| (.*)", output) == expected
