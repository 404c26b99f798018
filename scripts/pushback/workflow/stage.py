"""`Stage`, with which a rule names its function and its needs, and the `Plan` that it builds for each job."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pushback.conditions import condition_named
from pushback.paths import RESULTS
from pushback.settings import Settings
from pushback.storage.digests import digest, digest_value
from pushback.storage.formats import FORMAT_VERSION
from pushback.storage.records import read_records, within
from pushback.workflow import code, internals
from pushback.workflow.call import Call, plain_errors
from pushback.workflow.needs import Heavy, Light
from pushback.workflow.plan import Module, Plan
from pushback.workflow.staleness import is_current, marker
from pushback.workflow.syntax import syntax_digest

RUNNER = "pushback.workflow.runner"
AROUND_THE_RUNNER = ("pushback.workflow.process", "pushback.workflow.warm")
_records = functools.cache(read_records)  # as they were when the call began


@dataclass
class Stage:
    """A rule's `params: stage=`. Snakemake calls it with each job's wildcards, and gets that job's plan."""

    name: str  # of a job's record and its log; may hold wildcards
    function: str  # under stages/, as in sweep.sweep_layers
    needs: Light | Heavy = Light()  # noqa: RUF009 (it is frozen)
    # A digest of what the job reads outside the run's folder, from its settings and wildcards.
    source: Callable[[Settings, Any], str | None] = lambda settings, wildcards: None
    run: str | None = None  # for a rule without the wildcard `run`
    arguments: dict[str, Any] = field(default_factory=dict)  # constants for the function
    remembers_for: str | None = None  # another stage, which is to reuse the replies that this one generates

    @property
    def log(self) -> str:
        return f"{RESULTS}/{self.run or '{run}'}/logs/{self.name}.log"

    def attach(self, rule: Any, call: Call) -> None:
        """Gives the rule its log, its place of execution, and the input that makes it rerun when it is stale."""
        self._rule, self._call = rule.name, call
        self._plans: dict[str, Plan] = {}
        self._inputs, self._outputs = internals.declared_files(rule.input), internals.declared_files(rule.output)
        internals.extend_rule(rule, self.log, outdated=self._marker_if_outdated)
        internals.keep_outputs_until_replaced(rule)
        if isinstance(self.needs, Light) and self.needs.is_local:
            call.workflow.localrules(rule.name)

    def __call__(self, wildcards: Any) -> dict[str, Any]:
        return self.plan(wildcards).model_dump()

    def _marker_if_outdated(self, wildcards: Any) -> list[str]:
        """Snakemake's own triggers miss imported code, and forget everything when `.snakemake/` is lost."""
        if self._call.is_submitted:  # the submit host has judged already
            return []
        with plain_errors():
            plan = self.plan(wildcards)
            run = RESULTS / plan.run
            return [] if is_current(run, _records(run), plan.name, plan.fingerprint) else [marker(run)]

    def plan(self, wildcards: Any) -> Plan:
        """Snakemake asks several times for each job."""
        key = repr([list(wildcards.items()), self._inputs(wildcards)])
        if key not in self._plans:
            self._plans[key] = self._new_plan(wildcards)
        return self._plans[key]

    def _new_plan(self, wildcards: Any) -> Plan:
        run, name = self.run or wildcards["run"], self.name.format_map(dict(wildcards.items()))
        folder, settings = RESULTS / run, self._call.settings_of(run)
        condition = wildcards.get("condition") if code.takes(self.function, "treatment") else None
        treatment = condition_named(condition).treatment if condition else None
        functions = [self.function, *([treatment] if treatment else [])]

        read = {name for function in functions for name in code.settings_group(function).model_fields}
        values = settings.model_dump(mode="json", include=read)
        entries = [RUNNER, *map(code.module_of, functions)]
        modules = {module: _module(module) for module in code.modules_run_by(entries)}
        outputs = self._outputs(wildcards)
        files = [
            {key: [within(folder, path) for path in paths] for key, paths in named.items()}
            for named in (self._inputs(wildcards), outputs)
        ]
        syntax = {module: found.syntax for module, found in modules.items()}
        source = self.source(settings, wildcards)
        fingerprint = digest_value([FORMAT_VERSION, functions, self.arguments, values, syntax, files, source])

        remembering = [RUNNER, code.module_of(self.remembers_for)] if self.remembers_for else entries
        earlier = _records(folder).get(name)
        is_forced = internals.is_forced(self._call.workflow, self._rule, [p for ps in outputs.values() for p in ps])
        return Plan(
            run=run,
            name=name,
            stage=self.function,
            treatment=treatment,
            arguments=self.arguments,
            settings=values,
            code=modules,
            importable=sorted(code.modules_run_by([*entries, *AROUND_THE_RUNNER], without=())),
            source=source,
            fingerprint=fingerprint,
            code_without_grader=digest_value({name: _module(name).syntax for name in code.without_grader(remembering)}),
            is_forced=is_forced,
            imports_torch=isinstance(self.needs, Heavy) or self.needs.imports_torch,
            pins=earlier.notes.get("pins", {}) if earlier and not is_forced else {},
        )


def attach_stages(call: Call, template: str) -> None:
    """Completes every rule that was derived from the template, which is itself no target."""
    internals.remove_rule(call.workflow, template)
    for rule in call.workflow.rules:
        if stage := rule.params.get("stage"):
            stage.attach(rule, call)


@functools.cache
def _module(name: str) -> Module:
    file = code.file_of(name)
    return Module(content=digest(file), syntax=syntax_digest(file))
