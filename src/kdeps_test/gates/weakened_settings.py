"""How a change of settings can ask less of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kdeps_test.config.settings import FILE_NAME
from kdeps_test.discovery.plan import Plan
from kdeps_test.kinds import KINDS
from kdeps_test.name_filter import filter_texts, is_selected
from kdeps_test.results import Change, Finding, Location

# For each option, whether going from one value to another asks less.
_LOWERS: dict[str, Callable[[Any, Any], bool]] = {
    "strict": lambda old, new: old and not new,
    "mutate": lambda old, new: old and not new,
    "min-coverage": lambda old, new: (new or 0) < (old or 0),
    "filter": lambda old, new: not all(is_selected(text, new) for text in filter_texts(old) or [""]),
    "shard": lambda old, new: new is not None and new.total > 1 and new != old,
}


def weakened_settings(then: Plan, now: Plan) -> Iterator[Finding]:
    """An error for each option in the settings that asks less than in the base."""
    main = now.settings.main or then.settings.main

    def lowered(name: str, message: str, old: str, new: str) -> Finding:
        where = main.root.nearest([name]).entry_location if main else None
        # These settings bear on every kind of suite, and a change needs one.
        change = Change("loosens", KINDS[0].name, FILE_NAME, name, old, new)
        return Finding("error", "lowered-gate", message, where, change=change)

    for name, lowers in _LOWERS.items():
        old, new = (getattr(plan.options, name.replace("-", "_")) for plan in (then, now))
        if lowers(old, new):
            message = f"the setting {name} went from {_shown(old)} to {_shown(new)}"
            yield lowered(name, message, _shown(old), _shown(new))
    codes = ", ".join(sorted(_silenced(now) - _silenced(then)))
    if now.options.strict and codes:
        yield lowered("ignore", f"the settings newly silence {codes}, which strict would fail on", "", codes)


def dropped_engines(then: Plan, now: Plan, today: Callable[[Path], Path]) -> Iterator[Finding]:
    """An error for each workflow that the user's own kdeps no longer runs. `today` maps paths to the checkout."""
    old = {today(file): engine for file, engine in _engines(then).items()}
    new = _engines(now)
    of_moved = [engine for file, engine in old.items() if file not in new and engine != "builtin"]
    for suite in now.suites:
        engine = old.get(suite.file) or next(iter(of_moved), "builtin")
        if engine == "builtin" or new.get(suite.file) != "builtin":
            continue
        holder = now.settings.entry(suite.kind, suite.file) or (now.settings.main and now.settings.main.root)
        where = holder.nearest(["engine"]).entry_location if holder else Location(str(suite.file))
        change = Change("loosens", suite.kind.name, suite.file.parent.name, "engine", engine, "builtin")
        message = f"engine went from {engine} to builtin, so your own kdeps no longer runs the cases"
        yield Finding("error", "lowered-gate", message, where, change=change)


def _engines(plan: Plan) -> dict[Path, str]:
    return {
        suite.file: plan.options.engine or plan.settings.pinned("engine", suite.kind, suite.file) or "builtin"
        for suite in plan.suites
        if suite.kind.name == "workflow"
    }


def _silenced(plan: Plan) -> set[str]:
    return {code for file in plan.settings.files() for code in file.ignore}


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value in (None, "") else str(value)
