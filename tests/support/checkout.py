"""A copy of the project in which tests run the real `snakemake` command."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from pushback.storage.memory import Memory
from pushback.storage.seals import read_sealed
from pushback.storage.tables import read_table
from pushback.storage.tensors import read_array

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def tables(run):
    """Every table and tensor of a run, by its path."""
    files = [*run.rglob("*.parquet"), *(file for file in run.rglob("*.csv") if "label" not in file.name)]
    found = {file: read_table(file).rows() for file in files}
    found |= {file: read_array(file)[0].tolist() for file in run.rglob("*.safetensors") if file.parent.name != "model"}
    named = {file.relative_to(run).as_posix(): content for file, content in found.items()}
    return {name: content for name, content in named.items() if not name.startswith("earlier/")}


def edit_memory(file, change):
    """As if the model had said something else."""
    memory = Memory.model_validate(read_sealed(file))
    for said in memory.replies.values():
        said.text = change(said.text)
    memory.write(file)


class Checkout:
    def __init__(self, path, results_from=None, enter=()):
        self.path, self.run, self.enter = path, path / "results/tiny", enter
        if (path / "Snakefile").exists():
            return
        for folder in ("config", "envs", "profiles", "rules", "scripts"):
            shutil.copytree(ROOT / folder, path / folder)
        shutil.copy(ROOT / "Snakefile", path)
        if results_from:  # as a copy from a cluster arrives: no .snakemake, and new times in no useful order
            shutil.copytree(results_from.path / "results", path / "results", copy_function=shutil.copy)

    def edit(self, file, old, new):
        text = (self.path / file).read_text(encoding="utf-8")
        assert old in text
        (self.path / file).write_text(text.replace(old, new), encoding="utf-8")

    def snakemake(self, *arguments, **options):
        return self.command("snakemake", *arguments, **options)

    def start(self, name, *arguments, offline=True):
        """A command of the tests' own environment, on this copy's code, in a process group of its own."""
        environment = os.environ | {"PYTHONPATH": str(self.path / "scripts"), "HF_HUB_OFFLINE": str(int(offline))}
        return subprocess.Popen(
            [*self.enter, BIN / name, *map(str, arguments)],
            stdin=subprocess.PIPE,
            cwd=self.path,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
        )

    def command(self, name, *arguments, offline=True, fails=False, typed=""):
        process = self.start(name, *arguments, offline=offline)
        output, _ = process.communicate(typed)
        assert bool(process.returncode) == fails, output
        return output

    def toy(self, *settings, flags=(), fails=False):
        return self.snakemake(*flags, "--config", "tiny=true", *settings, fails=fails)

    def would_run(self, *settings, flags=()):
        """The names of the toy's jobs that are out of date."""
        return set(re.findall(r"log: results/[^/]+/logs/(.+)\.log", self.toy(*settings, flags=["--dry-run", *flags])))
