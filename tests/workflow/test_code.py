"""Which code and which settings a stage depends on."""

import json
import pkgutil
import subprocess
import sys
import typing

import pytest

from pushback.errors import UserError
from pushback.settings import Settings, groups
from pushback.workflow import code
from pushback.workflow.syntax import PACKAGE, syntax_digest
from support.checkout import Checkout

# Each form of import, and a module that is reached through that form alone.
FORMS = {
    "import pushback.extra.a": "extra.a",
    "import pushback.extra.b as b": "extra.b",
    "from pushback.extra import c": "extra.c",
    "from pushback.extra.d import *": "extra.d",
    "from ..extra import e": "extra.e",
    "from . import beside": "stages.beside",
    "def later():\n    from pushback.extra.f import (\n        thing,\n    )": "extra.f",
    "try:\n    import pushback.extra.g\nexcept ImportError:\n    pass": "extra.g",
    "importlib.import_module('pushback.extra.h')": "extra.h",
    "from pushback import grade": "grading.grader",
}


def test_every_form_of_import_is_followed(tmp_path):
    library = Checkout(tmp_path).path / "scripts/pushback"
    (library / "extra").mkdir()
    for name in ("stages/beside", "extra/unused", "extra/by_the_package", *(f"extra/{n}" for n in "abcdefgh")):
        (library / f"{name}.py").touch()
    (library / "extra/__init__.py").write_text("from . import by_the_package")
    (library / "stages/forms.py").write_text("\n".join(FORMS))
    script = (
        "import json, pushback.workflow.code as c; print(json.dumps([*c.modules_run_by(['pushback.stages.forms'])]))"
    )
    found = set(json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=library.parent)))
    assert {f"pushback.{name}" for name in (*FORMS.values(), "extra.by_the_package")} <= found
    assert "pushback.extra.unused" not in found


def test_an_import_by_a_computed_name_stops_the_job(tmp_path):
    checkout = Checkout(tmp_path)
    computed = '    __import__("pushback.stats." + "auroc")\n    n_drawn ='
    checkout.edit("scripts/pushback/stages/questions.py", "    n_drawn =", computed)
    assert "by a computed name" in checkout.toy(flags=["questions"], fails=True)


def test_a_job_can_import_scipy(tmp_path):
    checkout = Checkout(tmp_path)
    using = "    import scipy.special\n    print('gamma is', scipy.special.gamma(5))\n    n_drawn ="
    checkout.edit("scripts/pushback/stages/questions.py", "    n_drawn =", using)
    assert "gamma is 24" in checkout.toy(flags=["questions"])


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        ("def f(a,\n      b=(1),):  # why\n    'What.'\n    return [a, \"x\",]", True),
        ("def f(a, b=1): return [a, 'y']", False),
        ("def f(a, b=1.0): return [a, 'x']", False),
        ("def f(a, b=True): return [a, 'x']", False),
        ("def f(a, *, b=1): return [a, 'x']", False),
        ("def f(a, b=1): return (a, 'x')", False),
        ("def f(a, b=1): return ['a', x]", False),
    ],
)
def test_only_what_the_code_says_counts(tmp_path, other, is_same):
    (tmp_path / "a.py").write_text("def f(a, b=1): return [a, 'x']")
    (tmp_path / "b.py").write_text(other)
    assert (syntax_digest(tmp_path / "a.py") == syntax_digest(tmp_path / "b.py")) == is_same


def test_the_settings_found_in_the_source_are_those_that_python_sees():
    checked = set()
    for file in PACKAGE.glob("stages/[a-z]*.py"):
        module = pkgutil.resolve_name(f"pushback.stages.{file.stem}")
        for name, function in vars(module).items():
            if getattr(function, "__code__", None) and function.__module__ == module.__name__ and name[:2] != "__":
                group = typing.get_type_hints(function).get("settings", groups.Group)
                assert code.settings_group(f"{file.stem}.{name}") is group
                checked |= set(group.model_fields)
    assert checked == set(Settings.model_fields) - set(groups.CallSettings.model_fields)


def test_a_misspelt_stage_is_named():
    with pytest.raises(UserError, match="defines no sweep_layer"):
        code.settings_group("sweep.sweep_layer")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("stats/auroc.py", "import numpy as np", "import (", "Syntax error in"),
        (
            "conditions.py",
            'reads=("model.json", ',
            'reads=("model.json", "other/model.json", ',
            "two files called model",
        ),
        ("conditions.py", 'work="tuned"', 'work="mine"', "no estimate for 'mine'"),
    ],
)
def test_a_slip_in_the_code_is_named(tmp_path, file, old, new, message):
    checkout = Checkout(tmp_path)
    checkout.edit(f"scripts/pushback/{file}", old, new)
    output = checkout.toy(flags=["tuned", "--dry-run"], fails=True)
    assert message in output
    assert "Traceback" not in output


@pytest.mark.slow
def test_exit_handlers_of_a_jobs_libraries_run(tmp_path):
    checkout = Checkout(tmp_path)
    registering = "    import atexit\n    atexit.register(print, 'handled', 6 * 7)\n    n_drawn ="
    checkout.edit("scripts/pushback/stages/questions.py", "    n_drawn =", registering)
    assert "handled 42" in checkout.toy(flags=["questions"])
