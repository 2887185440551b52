"""`workflow test`, which is `kdeps test`."""

from __future__ import annotations

import os
from pathlib import Path

from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.cli.publishing import Given
from kdeps_test.cli.run import flags_for, reporting_command
from kdeps_test.cli.workflow import KDEPS_FLAGS
from kdeps_test.config.options import OPTIONS
from kdeps_test.config.settings import absolute
from kdeps_test.discovery.pairing import Found
from kdeps_test.errors import InputError
from kdeps_test.report.compat import KdepsView
from kdeps_test.report.terminal import Console, one_line
from kdeps_test.session import Session
from kdeps_test.workflow.loading.manifest import find_manifest

COMMAND = Command(
    "kdeps-test workflow test PATH [FLAGS]",
    "Run the `tests:` of one workflow, exactly as `kdeps test` does.",
    [*flags_for(option for option in OPTIONS.values() if "workflow" in option.tests), *KDEPS_FLAGS],
)


def main(arguments: list[str], console: Console) -> int:
    def work(session: Session, given: Given, words: list[str]) -> None:
        if len(words) != 1:
            raise UsageError(f"expected one path, got {len(words)}\nusage: {COMMAND.usage}")
        try:
            suite = Found("workflow", absolute(find_manifest(Path(words[0]))))
        except InputError as error:
            suite = Found("workflow", absolute(error.location.file if error.location else words[0]), error=error)
        if os.path.isfile(suite.file):  # an agency is named too, and then refused
            console.out.line(f"Workflow: {one_line(str(suite.file))}")
        session.run_one(suite, given)

    return reporting_command(COMMAND, arguments, work, KdepsView(console), console)
