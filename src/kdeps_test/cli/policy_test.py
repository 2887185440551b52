"""`policy test`, which is `cyberboar test`."""

from __future__ import annotations

from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.cli.run import Given, flags_for, reporting_command
from kdeps_test.report.terminal import Console
from kdeps_test.report.upstream import CyberBoarView
from kdeps_test.runner.discovery import Found
from kdeps_test.runner.options import OPTIONS
from kdeps_test.runner.session import Session
from kdeps_test.runner.settings import absolute

COMMAND = Command(
    "cyberboar test --policy FILE --cases FILE",
    "Check the decisions that a policy gives against those that its cases expect.",
    flags_for(option for option in OPTIONS.values() if "policy" in option.tests),
    cyberboar_style=True,
)


def main(arguments: list[str], console: Console) -> int:
    view = CyberBoarView(console)

    def work(session: Session, given: Given, words: list[str]) -> None:
        if words or "policy" not in given or "cases" not in given:
            raise UsageError(f"usage: {COMMAND.usage}")
        view.paths_as_given = (given["policy"], given["cases"])
        session.run_one(Found("policy", absolute(given["cases"]), absolute(given["policy"])), given)

    return reporting_command(COMMAND, arguments, work, view, console)
