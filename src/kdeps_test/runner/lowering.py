"""How a change of settings can ask less of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kdeps_test.results import Finding, Location
from kdeps_test.runner.layout import Layout

# For each option, whether going from one value to another asks less.
_LOWERS: dict[str, Callable[[Any, Any], bool]] = {
    "strict": lambda old, new: old and not new,
    "mutate": lambda old, new: old and not new,
    "min-coverage": lambda old, new: (new or 0) < (old or 0),
    "filter": lambda old, new: new not in old,
    "shard": lambda old, new: new is not None and new.total > 1 and new != old,
}


def lowered_settings(then: Layout, now: Layout, today: Callable[[Path], Path]) -> Iterator[Finding]:
    """`today` gives the place in the checkout of a file of the base."""
    main = now.settings.main or then.settings.main

    def lowered(name: str, message: str) -> Finding:
        return Finding("error", "lowered-gate", message, main.root.nearest([name]).entry_location if main else None)

    for name, lowers in _LOWERS.items():
        old, new = (getattr(layout.options, name.replace("-", "_")) for layout in (then, now))
        if lowers(old, new):
            yield lowered(name, f"the setting {name} went from {_shown(old)} to {_shown(new)}")
    if now.options.strict and (codes := _silenced(now) - _silenced(then)):
        yield lowered("ignore", f"the settings newly silence {', '.join(sorted(codes))}, which strict would fail on")
    running = {suite.file for suite in now.found.suites}
    for suite in then.found.suites:
        if suite.kind != "workflow" or not (file := today(suite.file)).exists():
            continue
        was, entry = then.settings.entry("workflow", suite.file), now.settings.entry("workflow", file)
        switch, earlier = (node and node.get("allow-unreachable") for node in (entry, was))
        if not any(other.parent == file.parent for other in running):
            yield Finding("error", "excluded-suite", "this workflow is no longer tested", Location(str(file)))
        elif switch and switch.value and not (earlier and earlier.value):
            yield Finding("error", "lowered-gate", "allow-unreachable is newly on", switch.entry_location)


def _silenced(layout: Layout) -> set[str]:
    return {code for file in layout.settings.files() for code in file.texts("ignore")}


def _shown(value: object) -> str:
    return "unset" if value in (None, "") else str(value).lower() if isinstance(value, bool) else str(value)
