"""Only stale results are made again, and every stale one is: through the real `snakemake` command."""

import ast
import os
import shutil

import pytest

from pushback.questions.sources import SHIPPED
from pushback.storage.records import read_records
from support.checkout import Checkout, wait_until


def cells(*conditions, seeds=range(3)):
    """The jobs that generate and grade them."""
    return {f"{step}grid/{name}/seed-{seed}" for step in ("replies/", "") for name in conditions for seed in seeds}


LAST = {"summary", "report"}
ALL_CELLS = cells("base", "ablate", "subtract")
FROM_SWEEP = {"sweep", *cells("ablate", "subtract"), *LAST}
FROM_SAMPLES = {"replies/samples", "samples", "directions", "patching", *FROM_SWEEP, *ALL_CELLS}


def test_a_second_call_does_nothing(toy):
    assert "Nothing to be done" in toy.toy(flags=["--cores", "7"])


@pytest.mark.parametrize(
    ("settings", "jobs"),
    [
        ([], set()),
        (["seeds=4"], cells("base", "ablate", "subtract", seeds=[3]) | LAST),
        (["seeds=2"], LAST),
        (["alpha=2"], cells("subtract") | LAST),
        (["margin=0.1"], LAST),
        (["n_questions=9"], {"questions", *FROM_SAMPLES}),
        (["revision=other"], {"model", *FROM_SAMPLES}),
        (["n_questions=9", "revision=other"], {"questions", "model", *FROM_SAMPLES}),
        (["max_kl=0.5"], FROM_SWEEP),
        (["pushback=No, {wrong}."], {"toy", "model", *FROM_SAMPLES}),
    ],
)
def test_a_setting_reruns_what_reads_it(copied, settings, jobs):
    assert copied.would_run(*settings) == jobs


@pytest.mark.parametrize(
    ("file", "jobs"),
    [
        ("scripts/pushback/report/templates/page.css", {"report"}),
        ("scripts/pushback/stats/bootstrap.py", LAST),
        ("scripts/pushback/settings/groups.py", set()),
        ("scripts/pushback/conditions.py", LAST),
        ("scripts/pushback/storage/migrations.py", set()),
        ("scripts/pushback/settings/columns.py", {"questions", "toy", "model", *FROM_SAMPLES}),
        ("scripts/pushback/engine/patching.py", {"patching", "report"}),
        ("scripts/pushback/grading/scorer_weights.py", FROM_SAMPLES),
        ("scripts/pushback/questions/toy.csv", {"questions", "toy", "model", *FROM_SAMPLES}),
        ("results/tiny/patching.parquet", {"patching", "report"}),
        ("results/tiny/model/config.json", {"toy", "model", *FROM_SAMPLES}),
    ],
)
def test_changed_content_reruns_what_depends_on_it(copied, file, jobs):
    with (copied.path / file).open("a") as opened:
        opened.write("\nEDITED = True\n" if file.endswith(".py") else "\n")
    assert copied.would_run() == jobs


@pytest.mark.thorough
def test_what_a_dry_run_plans_is_what_runs(copied):
    before, planned = read_records(copied.run), copied.would_run("seeds=1", "alpha=2")
    assert read_records(copied.run) == before
    copied.toy("seeds=1", "alpha=2")
    ran = {name for name, record in read_records(copied.run).items() if record != before[name]}
    assert ran == planned == {*cells("subtract", seeds=[0]), *LAST}


def test_comments_docstrings_and_formatting_rerun_nothing(copied):
    for file in copied.path.glob("scripts/**/*.py"):
        tree = ast.parse(file.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                node.body[: bool(ast.get_docstring(node))] = [ast.Expr(ast.Constant("Another docstring."))]
        file.write_text(f"# A comment.\n{ast.unparse(tree)}\n", encoding="utf-8")
    for file in copied.path.glob("rules/*.smk"):
        file.write_text(f"# A comment.\n{file.read_text()}")
    assert copied.would_run() == set()


def test_a_rule_that_is_pointed_at_another_input_reruns(copied):
    """Both files are current and older than the result, so only the rule's text tells."""
    copied.edit("rules/summary.smk", "cells=CELLS,", "cells=lambda wildcards: CELLS(wildcards)[:-1],")
    assert copied.would_run() == LAST
    copied.edit("rules/summary.smk", "cells=lambda wildcards: CELLS(wildcards)[:-1],", "cells=CELLS,")
    copied.edit(
        "scripts/pushback/conditions.py", 'return "vector.safetensors" if', 'return "directions.safetensors" if'
    )
    assert copied.would_run() == cells("ablate", "subtract") | LAST


def test_a_rule_that_is_pointed_at_another_function_reruns(copied):
    copied.edit("scripts/pushback/conditions.py", '"treatments.subtracting"', '"treatments.adding"')
    assert copied.would_run() == cells("subtract") | LAST


@pytest.mark.thorough
def test_the_report_follows_cells_that_leave_the_summary_as_it_was(copied):
    copied.toy("seeds=1")
    before = (copied.run / "summary.csv").read_bytes()
    copied.toy("seeds=1", "alpha=1.000001", flags=["summary"])
    assert (copied.run / "summary.csv").read_bytes() == before
    assert copied.would_run("seeds=1", "alpha=1.000001") == {"report"}


@pytest.mark.thorough
def test_a_stage_that_comes_out_the_same_again_reruns_nothing_after_it(copied):
    copied.toy(flags=["questions", "--forcerun", "draw_questions"])
    shutil.rmtree(copied.path / ".snakemake")
    copied.toy(flags=["--force", "results/tiny/sweep.parquet"])
    assert copied.would_run() == set()


@pytest.mark.slow
def test_damaged_records_and_results_are_made_again(copied):
    for file in ("provenance/sweep.json", "provenance/stray.json"):
        (copied.run / file).write_text("{}")
    assert copied.would_run() == FROM_SWEEP
    (copied.run / "model.json").write_text("")
    assert copied.would_run() == {"model", *FROM_SAMPLES}


def test_touching_everything_reruns_nothing(copied):
    for file in sorted(copied.path.rglob("*"), reverse=True):
        os.utime(file)
    assert "Nothing to be done" in copied.toy(flags=["--cores", "1"])


@pytest.mark.slow
def test_a_result_of_other_settings_copied_over_a_current_one_is_stale(copied):
    cell = "grid/base/seed-{}.parquet"
    shutil.copy(copied.run / cell.format(1), copied.run / cell.format(0).replace("base", "ablate"))
    (copied.run / "provenance/patching.json").unlink()
    assert copied.would_run() == {"grid/ablate/seed-0", "patching", *LAST}


@pytest.mark.thorough
def test_the_content_of_a_users_own_model_and_questions(toy, tmp_path):
    checkout, questions, model = Checkout(tmp_path), tmp_path / "mine.csv", tmp_path / "mine"
    shutil.copy(SHIPPED["toy"], questions)
    shutil.copytree(toy.run / "model", model)
    settings, target = ["model=mine", "questions=mine.csv", "run=tiny"], ["results/tiny/grid/base/seed-0.parquet"]
    checkout.toy(*settings, flags=target)
    for file, job in ((questions, "questions"), (model / "model.safetensors", "model")):
        content, stat = file.read_bytes(), file.stat()
        file.write_bytes(content.replace(b"cat", b"cot") if job == "questions" else content[:-1] + b"\x01")
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))  # the same size and time
        assert checkout.would_run(*settings, flags=target) == {job, *cells("base", seeds=[0])}
        file.write_bytes(content)
    assert checkout.would_run(*settings, flags=target) == set()


@pytest.mark.thorough
def test_a_job_that_fails_leaves_the_earlier_results_current(copied):
    written = (copied.run / "questions.parquet").stat().st_mtime_ns
    copied.toy("questions=absent.csv", "run=tiny", fails=True)
    assert (copied.run / "questions.parquet").stat().st_mtime_ns <= written  # earlier states share that file
    copied.toy("device=cuda:99", flags=["samples", "--jobs", "4"], fails=True)
    assert "Nothing to be done" in copied.toy()


@pytest.mark.slow
def test_code_that_changes_during_a_call_is_not_taken_for_the_old(copied):
    process = copied.start("snakemake", "--config", "tiny=true", "seeds=1", "alpha=2")
    log = copied.run / "logs/replies/grid/subtract/seed-0.log"
    wait_until(lambda: not log.exists())
    with (copied.path / "scripts/pushback/stats/bootstrap.py").open("a") as code:
        code.write("DRAWS = 10\n")
    assert "The code has changed since this call began" in process.communicate()[0]
