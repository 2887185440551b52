"""A suite's cases as the gates need them: each action with its places filled in, and the machine that it sees."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.loading.cases import load_cases
from kdeps_test.policy.loading.settings import read_settings
from kdeps_test.policy.model import Action, Decision
from kdeps_test.results import Location


class Trial(NamedTuple):
    name: str
    action: Action
    expect: Decision
    pinned: bool
    inspector: Inspector
    location: Location

    @property
    def identity(self) -> tuple[str, ...]:
        """A case is known by its action, so renaming or moving it changes nothing."""
        return self.action[:2] if self.action.kind == "mcp" else self.action

    def secrets(self) -> list[str]:
        """The credentials in its action and its name."""
        return self.inspector.texts_to_mask(self.action, self.name)


def load_trials(cases_file: Path, entry: Node | None) -> list[Trial]:
    cases = load_cases(cases_file).cases
    settings = read_settings(entry, {case.name for case in cases})
    inspector, defaults = Inspector(settings.filesystem), settings.defaults()
    return [
        Trial(
            case.name, case.action(defaults), case.expect, case.name in settings.pins, inspector, case.expect_location
        )
        for case in cases
    ]
