"""`merge REPORT...`."""

from __future__ import annotations

from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.cli.invocation import Invocation, flags_for
from kdeps_test.cli.publishing import publish
from kdeps_test.config.options import OPTIONS, REPORT
from kdeps_test.merging import merge, report_files
from kdeps_test.report.console import FailuresView
from kdeps_test.report.terminal import Console
from kdeps_test.results import Run
from kdeps_test.session import Session

COMMAND = Command(
    "kdeps-test merge REPORT... [FLAGS]",
    "Join the JSON reports of shards, or folders of them, into one set of reports and one exit code.",
    flags_for(option for option in OPTIONS.values() if option.form is REPORT),
)


class _MergeView(FailuresView):
    def run_finished(self, run: Run) -> None:
        for suite in run.suites:
            self.suite_started(suite)
            for case in suite.cases:
                self.case_finished(suite, case)
            self.suite_finished(suite)
        super().run_finished(run)


def main(arguments: list[str], console: Console) -> int:
    call = Invocation.of_arguments(COMMAND, arguments, console)
    files = report_files(call.words)

    def work(session: Session) -> None:
        if not files:
            raise UsageError(f"usage: {COMMAND.usage}")
        session.run = merge(files)

    return publish(call, _MergeView(call.console), work, inputs=files)
