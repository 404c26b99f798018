"""A copy of the project in which tests run the real `snakemake` command."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


class Checkout:
    def __init__(self, path, results_from=None):
        self.path, self.run = path, path / "results/tiny"
        if (path / "Snakefile").exists():
            return
        for folder in ("config", "envs", "profiles", "rules", "scripts"):
            shutil.copytree(ROOT / folder, path / folder, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "Snakefile", path)
        if results_from:  # as a copy from a cluster arrives: no .snakemake, and new times in no useful order
            shutil.copytree(results_from.path / "results", path / "results", copy_function=shutil.copy)

    def snakemake(self, *arguments, **options):
        return self.command("snakemake", *arguments, **options)

    def command(self, name, *arguments, offline=True, fails=False, typed=""):
        """A command of the tests' own environment, on this copy's code."""
        environment = os.environ | {"PYTHONPATH": str(self.path / "scripts"), "HF_HUB_OFFLINE": str(int(offline))}
        done = subprocess.run(
            [BIN / name, *map(str, arguments)],
            input=typed,
            cwd=self.path,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    def toy(self, *settings, flags=(), fails=False):
        return self.snakemake(*flags, "--config", "tiny=true", *settings, fails=fails)

    def would_run(self, *settings, flags=()):
        """The names of the toy's jobs that are out of date."""
        return set(re.findall(r"log: results/[^/]+/logs/(.+)\.log", self.toy(*settings, flags=["--dry-run", *flags])))
