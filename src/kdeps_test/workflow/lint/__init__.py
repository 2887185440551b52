"""Warnings about what loads well and then misbehaves. docs/codes.md has a section for each code."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterable
from importlib import import_module

from kdeps_test.results import Finding
from kdeps_test.workflow.lint import checks
from kdeps_test.workflow.lint.checks.state import lasting_state
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.model import Workflow

_MODULES = [import_module(f"{checks.__name__}.{module.name}") for module in pkgutil.iter_modules(checks.__path__)]
_CHECKS: list[Callable[[Facts], Iterable[Finding]]] = [check for module in _MODULES for check in module.CHECKS]


def find_traps(workflow: Workflow) -> list[Finding]:
    """Every warning, those from loading included, in the order of their lines."""
    facts = Facts(workflow)
    found = set(workflow.findings)
    for check in _CHECKS:
        found.update(check(facts))
    return sorted(found, key=lambda finding: (finding.location or (), finding.code, finding.message))


def filter_warning(workflow: Workflow) -> Finding | None:
    """The warning, if one is due, for a run that selects only some of the cases."""
    first = next(lasting_state(Facts(workflow)), None)
    if first is None:
        return None
    keeper, location = first
    message = f"{keeper} carries state from case to case, so the cases that `filter` leaves out may change the verdict"
    return warning("filter-with-state", location, message, "run all the cases before you trust the result")
