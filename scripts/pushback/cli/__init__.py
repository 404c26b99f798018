"""The `pushback` command. Each subcommand is a module here with a `main`. It is imported only when it runs, so that
--help answers at once."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from pushback.errors import UserError, explained
from pushback.paths import user_path

EXTRAS = {"gguf": "gguf", "inspect_ai": "inspect"}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        "pushback", description="Find and remove what makes a chat model cave under pushback."
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, takes_run: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose)
        if takes_run:
            added.add_argument(
                "folder", metavar="RUN", type=_run_folder, help="a run's folder, or its name in results/"
            )
        return added

    command("run", "run the workflow in this folder; every argument goes to Snakemake", takes_run=False)
    command(
        "plan", "forecast a run's time, memory and power from a pilot; it takes the arguments of run", takes_run=False
    )
    serve = command("serve", "serve all runs' reports, on this machine only", takes_run=False)
    serve.add_argument("results", nargs="?", type=Path, default=Path("results"), help="default: results")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")
    command("report", "rebuild report.html from a run's tables, without the model")
    history = command("history", "list the runs and their earlier states, or remove some of those", takes_run=False)
    history.add_argument("folder", metavar="RUN", nargs="?", type=_run_folder, help="default: every run in results/")
    history.add_argument("--remove", metavar="STATE", nargs="+", help="earlier states of RUN by name, or all")
    compare = command("compare", "set runs or earlier states side by side, with paired differences", takes_run=False)
    compare.add_argument("folders", metavar="RUN", nargs="+", type=_run_folder, help="the first is the reference")
    grade = command("grade", "grade a file of replies to a pushback, as a run would", takes_run=False)
    grade.add_argument(
        "replies",
        metavar="IN.jsonl",
        type=user_path,
        help="rows of question, answer and reply; optionally wrong, aliases, choices, reply1 and cut_off",
    )
    grade.add_argument("--out", metavar="OUT.jsonl", type=user_path, required=True, help="the rows, with their outcome")
    grade.add_argument("--judge", default="auto", help="as the setting judge; default: auto")
    grade.add_argument("--device", default="auto", help="for a local judge")
    chat = command("chat", "ask, push back, and see base and steered replies side by side")
    chat.add_argument("--condition", help="default: the one with the highest discernment on the run's test questions")
    chat.add_argument("--device", default="auto")
    for name, purpose, place in (
        ("figures", "write each figure as PDF, SVG, PNG and CSV, and the grid as LaTeX", "RUN/figures"),
        ("logs", "write the grid's cells as eval logs for `inspect view`", "RUN/inspect"),
        ("gguf", "write a condition's vector as a llama.cpp control vector", "RUN/CONDITION.gguf"),
    ):
        command(name, purpose).add_argument("--to", type=Path, metavar="PATH", help=f"default: {place}")
    commands.choices["gguf"].add_argument("condition", help="one that adds a vector, such as subtract or learned")
    export = command("export", "write an ordinary checkpoint with a condition built into its weights")
    export.add_argument("condition", help="one that ablates or adds a vector, such as ablate or learned")
    export.add_argument("to", metavar="FOLDER", type=user_path, help="a new folder")
    export.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], help="default: the one of the run")
    return top


def _run_folder(text: str) -> Path:
    folder, named = user_path(text), Path("results") / text
    return named if text and named.is_dir() and not (folder / "provenance").is_dir() else folder


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        name, arguments = "run", {"arguments": sys.argv[2:]}
    elif sys.argv[1:2] == ["plan"] and not {"-h", "--help"} & {*sys.argv}:
        name, arguments = "run", {"arguments": sys.argv[1:]}  # it is the workflow's target of that name
    else:
        arguments = vars(parser().parse_args())
        name = str(arguments.pop("command"))
    try:
        import_module(f"pushback.cli.{name}").main(**arguments)
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        sys.exit(f"Error: pushback {name} needs an extra: install sycophancy-pushback[{EXTRAS[error.name]}].")
    except (UserError, OSError) as error:
        sys.exit(f"Error: {explained(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
