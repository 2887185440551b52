"""`workflow validate`: load a workflow without running or writing anything, and look for traps."""

from __future__ import annotations

import tempfile
from pathlib import Path

from kdeps_test.results import Finding
from kdeps_test.suites import Emit
from kdeps_test.system.environment import own_environment
from kdeps_test.workflow.lint import find_traps
from kdeps_test.workflow.loading.loader import load
from kdeps_test.workflow.model import Workflow


def validate(path: Path, edition: str | None = None, emit: Emit | None = None) -> tuple[Workflow, list[Finding]]:
    """Raises `InputError` if it is invalid. `emit` receives the secrets to mask."""
    with tempfile.TemporaryDirectory(prefix="kdeps-test-") as scratch:
        workflow = load(path, own_environment(), "validate", Path(scratch), edition, emit)
    return workflow, find_traps(workflow)
