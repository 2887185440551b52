"""Warnings about what loads well and then misbehaves."""

from __future__ import annotations

from kdeps_test.results import Finding
from kdeps_test.workflow.model import Workflow


def find_traps(workflow: Workflow) -> list[Finding]:
    return list(workflow.findings)


def filter_warning(workflow: Workflow) -> Finding | None:
    raise NotImplementedError
