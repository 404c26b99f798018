"""The package as users install it, away from the checkout. Only its dependencies come from the tests' environment."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from pushback.storage.run import Run
from support.checkout import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]


def call(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def installed(source, folder):
    call("uv", "venv", "--python", sys.executable, folder)
    call("uv", "pip", "install", "--no-deps", "--python", folder, source)
    next(folder.glob("lib/*/site-packages")).joinpath("dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/pushback"


def test_a_wheel_runs_the_workflow_in_the_current_folder(toy, tmp_path):
    call("uv", "build", "--wheel", "--out-dir", tmp_path, ROOT)
    pushback, work = installed(next(tmp_path.glob("*.whl")), tmp_path / "venv"), tmp_path / "my work"
    work.mkdir()
    assert "Report: results/tiny/report.html" in call(pushback, "run", "--config", "tiny=true", "seeds=1", cwd=work)
    ours, checkouts = Run(work / "results/tiny"), Run(toy.run)
    assert ours.samples.equals(checkouts.samples)
    assert ours.records["replies/samples"].fingerprint == checkouts.records["replies/samples"].fingerprint
    plan = call(pushback, "run", "-n", "--configfile", "config/study.yaml", "--config", "tiny=true", cwd=work)
    assert "learn_vector" in plan


@pytest.mark.thorough
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs the repository")
def test_a_git_url_installs_the_workflow_too(tmp_path):
    pushback = installed(f"git+{ROOT.as_uri()}", tmp_path / "venv")
    assert "write_report" in call(pushback, "run", "--dry-run", "--config", "tiny=true", cwd=tmp_path)
    assert "10 drawn of 10" in call(pushback, "run", "questions", "--config", "tiny=true", cwd=tmp_path)
