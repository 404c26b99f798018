"""Which of our modules a stage runs, and which settings it reads. Both are found in its source, without importing
it: that would load torch in every call of Snakemake."""

import ast
import functools
from collections.abc import Container, Iterable

import grimp

from pushback.errors import UserError
from pushback.settings import groups
from pushback.workflow.syntax import file_of, modules_named_in, tree_of

# Edits to these rerun nothing. A job's fingerprint holds the values of its settings, so a new setting or default need
# not rerun the jobs that do not read it. Migrations leave alone the files that today's jobs write.
UNCOUNTED = frozenset({"pushback.settings", "pushback.settings.groups", "pushback.storage.migrations"})


def module_of(function: str) -> str:
    """`function` is written as in rules and conditions: `sweep.sweep_layers`."""
    return f"pushback.stages.{function.rpartition('.')[0]}"


def takes(function: str, parameter: str) -> bool:
    return parameter in _annotations(function)


def settings_group(function: str) -> type[groups.Group]:
    """The annotation of the function's parameter `settings`; without one, the empty group."""
    name = _annotations(function).get("settings", "Group").rpartition(".")[2]
    if name not in vars(groups):
        raise UserError(f"In {function}, settings must be annotated with a group of settings/groups.py.")
    return vars(groups)[name]


@functools.cache
def _annotations(function: str) -> dict[str, str]:
    file, name = file_of(module_of(function)), function.rpartition(".")[2]
    for node in tree_of(file).body if file.exists() else []:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            parameters = [*node.args.args, *node.args.kwonlyargs]
            return {p.arg: ast.unparse(p.annotation) if p.annotation else "" for p in parameters}
    raise UserError(f"The workflow names the function {function}, but {file} defines no {name}.")


def modules_run_by(modules: Iterable[str], without: Container[str] = UNCOUNTED) -> set[str]:
    """These modules, and all of ours that they import, directly or not."""
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in found and module not in without:
            found.add(module)
            waiting += _imported_by(module)
    return found | {"pushback"}


def without_grader(modules: Iterable[str]) -> set[str]:
    """As `modules_run_by`, leaving out grading/ and whatever only that imports."""
    return modules_run_by(modules, UNCOUNTED | {"pushback.grading", *_graph().find_descendants("pushback.grading")})


@functools.cache
def _imported_by(module: str) -> set[str]:
    graph = _graph()
    # Importing a module runs its package's __init__. The top one names the whole API, but loads it only on request.
    package = {module.rpartition(".")[0]} - {"pushback", ""}
    named = modules_named_in(file_of(module))
    return graph.find_modules_directly_imported_by(module) | (named & graph.modules) | package


@functools.cache
def _graph() -> grimp.ImportGraph:
    try:
        return grimp.build_graph("pushback", cache_dir=None)
    except grimp.exceptions.SourceSyntaxError as error:
        raise UserError(str(error)) from error
