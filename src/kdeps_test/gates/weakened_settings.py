"""How a change of settings can ask less of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kdeps_test.discovery.plan import Plan
from kdeps_test.results import Finding, Location
from kdeps_test.workflow.kind import WORKFLOW
from kdeps_test.workflow.loading.manifest import manifest_in
from kdeps_test.workflow.settings import SuiteSettings

# For each option, whether going from one value to another asks less.
_LOWERS: dict[str, Callable[[Any, Any], bool]] = {
    "strict": lambda old, new: old and not new,
    "mutate": lambda old, new: old and not new,
    "min-coverage": lambda old, new: (new or 0) < (old or 0),
    "filter": lambda old, new: new not in old,
    "shard": lambda old, new: new is not None and new.total > 1 and new != old,
}


def weakened_settings(then: Plan, now: Plan, today: Callable[[Path], Path]) -> Iterator[Finding]:
    """An error for each setting that asks less than in the base. `today` maps its paths to the checkout's."""
    main = now.settings.main or then.settings.main

    def lowered(name: str, message: str) -> Finding:
        return Finding("error", "lowered-gate", message, main.root.nearest([name]).entry_location if main else None)

    for name, lowers in _LOWERS.items():
        old, new = (getattr(plan.options, name.replace("-", "_")) for plan in (then, now))
        if lowers(old, new):
            yield lowered(name, f"the setting {name} went from {_shown(old)} to {_shown(new)}")
    if now.options.strict and (codes := _silenced(now) - _silenced(then)):
        yield lowered("ignore", f"the settings newly silence {', '.join(sorted(codes))}, which strict would fail on")
    yield from _of_workflows(then, now, today)


def _of_workflows(then: Plan, now: Plan, today: Callable[[Path], Path]) -> Iterator[Finding]:
    """A workflow is known by its folder, since its manifest has several names."""
    tested = {suite.file.parent: suite.file for suite in now.suites if suite.kind is WORKFLOW}
    for earlier in (suite.file for suite in then.suites if suite.kind is WORKFLOW):
        file = today(earlier)
        if file.parent in tested:
            manifest = tested[file.parent]
            entry = now.settings.entry(WORKFLOW, manifest)
            if entry and _allows_unreachable(now, manifest) and not _allows_unreachable(then, earlier):
                where = entry.nearest(["allow-unreachable"]).entry_location
                yield Finding("error", "lowered-gate", "allow-unreachable is newly on", where)
        elif file.exists() or manifest_in(file.parent, "workflow"):
            yield Finding("error", "excluded-suite", "this workflow is no longer tested", Location(str(file)))


def _allows_unreachable(plan: Plan, manifest: Path) -> bool:
    return SuiteSettings.read(plan.settings.entry(WORKFLOW, manifest)).allow_unreachable


def _silenced(plan: Plan) -> set[str]:
    return {code for file in plan.settings.files() for code in file.ignore}


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value in (None, "") else str(value)
