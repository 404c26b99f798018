"""pushback history: the runs and their earlier states. It is also the only thing that ever removes such a state."""

import shutil
from pathlib import Path

from pushback.errors import UserError
from pushback.report.overview import Overview, folders_in, overview_of
from pushback.storage.earlier import states_of


def main(folder: Path | None, remove: list[str] | None) -> None:
    if folder and folder not in folders_in(folder.parent):
        raise UserError(f"{folder} is no run's folder. `pushback history` lists those in results/.")
    if remove:
        _remove(folder, remove)
    for run in [folder] if folder else folders_in(Path("results")):
        overview = overview_of(run)
        print(_line(overview), *(f"  {_line(state)}" for state in overview.earlier), sep="\n")


def _line(overview: Overview) -> str:
    line = "  ".join(filter(None, [str(overview.folder), overview.state, overview.date, overview.settings]))
    return "".join(letter if letter.isprintable() else " " for letter in line)


def _remove(run: Path | None, names: list[str]) -> None:
    if run is None:
        raise UserError("Name the run before --remove.")
    states = {name: state for state in states_of(run) for name in (state.name, str(state))}
    if unknown := [name for name in names if name != "all" and name.rstrip("/") not in states]:
        raise UserError(f"{run} has no earlier state {unknown[0]}, so nothing was removed.")
    for state in sorted(set(states.values()) if "all" in names else {states[name.rstrip("/")] for name in names}):
        shutil.rmtree(state)
        print(f"Removed {state}")
