"""The suites of one tree under one set of flags: that of the checkout, or that of its base revision."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kdeps_test.config.options import Options
from kdeps_test.config.settings import Settings, absolute
from kdeps_test.discovery.pairing import Found
from kdeps_test.discovery.selection import Selection, discover

_SELECTORS = ("paths", "policy", "cases")


class Layout(NamedTuple):
    options: Options
    settings: Settings
    found: Selection

    def policies(self) -> dict[Path, list[Found]]:
        """Each policy, with the suites that test it."""
        grouped: dict[Path, list[Found]] = defaultdict(list)
        for suite in self.found.suites:
            if suite.policy:
                grouped[suite.policy] += [suite] if suite.file != suite.policy else []
        return dict(grouped)


def survey(given: Mapping[str, Any], root: Path, start: Path) -> Layout:
    flags = Options.of(given)
    settings = Settings(absolute(flags.settings, start)) if flags.settings else Settings.find(start, root, flags.paths)
    options = merged(given, settings)
    return Layout(options, settings, discover(options, settings, root, start))


def merged(given: Mapping[str, Any], settings: Settings, **defaults: Any) -> Options:
    stored = settings.options()
    if any(name in given for name in _SELECTORS):
        stored = {name: value for name, value in stored.items() if name not in _SELECTORS}
    stored.pop("edition", None)  # a suite's own entry comes between the flag and this, in `Settings.edition`
    return Options.of({**defaults, **stored, **given})
