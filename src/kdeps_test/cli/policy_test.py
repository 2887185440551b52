"""`policy test`, which is `cyberboar test`, and `policy mutate`."""

from __future__ import annotations

from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.cli.publishing import Given
from kdeps_test.cli.run import flags_for, reporting_command
from kdeps_test.config.options import OPTIONS
from kdeps_test.config.settings import absolute
from kdeps_test.discovery.pairing import Found
from kdeps_test.report.compat import CyberBoarView
from kdeps_test.report.console import FailuresView
from kdeps_test.report.terminal import Console
from kdeps_test.session import Session

_TEST = Command(
    "cyberboar test --policy FILE --cases FILE",
    "Check the decisions that a policy gives against those that its cases expect.",
    flags_for(option for option in OPTIONS.values() if "policy" in option.tests),
    cyberboar_style=True,
)
_MUTATE = Command(
    "kdeps-test policy mutate --policy FILE --cases FILE",
    "Remove each rule and weaken each switch in turn, and name those whose loss no case notices.",
    [flag for flag in _TEST.flags if flag.name not in ("mutate", "filter", "fail-fast")],
    cyberboar_style=True,
)


def main(arguments: list[str], console: Console) -> int:
    view = CyberBoarView(console)

    def work(session: Session, given: Given, words: list[str]) -> None:
        suite = _pair(_TEST, given, words)
        view.paths_as_given = (given["policy"], given["cases"])
        session.run_one(suite, given)

    return reporting_command(_TEST, arguments, work, view, console)


def mutate(arguments: list[str], console: Console) -> int:
    def work(session: Session, given: Given, words: list[str]) -> None:
        session.run_one(_pair(_MUTATE, given, words), given | {"mutate": True})

    return reporting_command(_MUTATE, arguments, work, FailuresView(console), console)


def _pair(command: Command, given: Given, words: list[str]) -> Found:
    if words or "policy" not in given or "cases" not in given:
        raise UsageError(f"usage: {command.usage}")
    return Found("policy", absolute(given["cases"]), absolute(given["policy"]))
