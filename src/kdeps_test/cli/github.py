"""Annotations, which any command that finds a fault makes by itself in a GitHub job."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from kdeps_test.redaction import Presenter
from kdeps_test.report.terminal import Terminal
from kdeps_test.results import Finding, Run
from kdeps_test.secrets.known import Secrets
from kdeps_test.system.git import find_root


def under_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def annotate(out: Terminal, presented: Run, root: Path) -> None:
    if under_github():
        from kdeps_test.report.annotations import commands  # noqa: PLC0415 - only a GitHub job needs it

        for command in commands(presented, root):
            out.command(command)


def annotate_findings(out: Terminal, findings: Iterable[Finding], secrets: Secrets | None = None) -> None:
    """For a command that only checks files, and so has no reports."""
    if under_github():
        root = find_root()
        annotate(out, Presenter(root, secrets).run(Run(findings=list(findings))), root)
