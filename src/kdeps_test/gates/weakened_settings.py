"""How a change of settings can ask less of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kdeps_test.discovery.plan import Layout
from kdeps_test.documents.nodes import Node
from kdeps_test.results import Finding, Location
from kdeps_test.workflow.loading.manifest import manifest_in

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
    yield from _of_workflows(then, now, today)


def _of_workflows(then: Layout, now: Layout, today: Callable[[Path], Path]) -> Iterator[Finding]:
    """A workflow is known by its folder, since its manifest has several spellings."""
    tested = {suite.file.parent: suite.file for suite in now.found.suites if suite.kind == "workflow"}
    for earlier in (suite.file for suite in then.found.suites if suite.kind == "workflow"):
        file = today(earlier)
        if file.parent in tested:
            if (switch := _unreachable_switch(now, tested[file.parent])) and not _unreachable_switch(then, earlier):
                yield Finding("error", "lowered-gate", "allow-unreachable is newly on", switch.entry_location)
        elif file.exists() or manifest_in(file.parent, "workflow"):
            yield Finding("error", "excluded-suite", "this workflow is no longer tested", Location(str(file)))


def _unreachable_switch(layout: Layout, manifest: Path) -> Node | None:
    """`allow-unreachable`, if it is on."""
    entry = layout.settings.entry("workflow", manifest)
    switch = entry and entry.get("allow-unreachable")
    return switch if switch and switch.value else None


def _silenced(layout: Layout) -> set[str]:
    return {code for file in layout.settings.files() for code in file.texts("ignore")}


def _shown(value: object) -> str:
    return "unset" if value in (None, "") else str(value).lower() if isinstance(value, bool) else str(value)
