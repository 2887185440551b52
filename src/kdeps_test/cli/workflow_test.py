"""`workflow test`, which is `kdeps test`."""

from __future__ import annotations

import os
from pathlib import Path

from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.cli.invocation import Invocation, flags_for
from kdeps_test.cli.publishing import publish
from kdeps_test.cli.workflow import KDEPS_FLAGS
from kdeps_test.config.options import OPTIONS
from kdeps_test.errors import InputError
from kdeps_test.report.compat import KdepsView
from kdeps_test.report.terminal import Console, one_line
from kdeps_test.session import Session
from kdeps_test.suites import Found
from kdeps_test.system.paths import absolute
from kdeps_test.workflow.kind import WORKFLOW
from kdeps_test.workflow.loading.manifest import find_manifest

COMMAND = Command(
    "kdeps-test workflow test PATH [FLAGS]",
    "Run the `evals:` or `tests:` of one workflow, exactly as `kdeps test` does.",
    [*flags_for(option for option in OPTIONS.values() if "workflow" in option.tests), *KDEPS_FLAGS],
)


def main(arguments: list[str], console: Console) -> int:
    call = Invocation.of_arguments(COMMAND, arguments, console)

    def work(session: Session) -> None:
        if len(call.words) != 1:
            raise UsageError(f"expected one path, got {len(call.words)}\nusage: {COMMAND.usage}")
        suite = _suite_at(call.words[0])
        if os.path.isfile(suite.file):  # an agency is named too, and then refused
            call.console.out.line(f"Workflow: {one_line(str(suite.file))}")
        session.run_one(suite, call.flags)

    return publish(call, KdepsView(call.console), work)


def _suite_at(path: str) -> Found:
    try:
        return Found(WORKFLOW, find_manifest(Path(path)))
    except InputError as error:
        return Found(WORKFLOW, absolute(error.location.file if error.location else path), error=error)
