"""`policy test`, which is `cyberboar test`, and `policy mutate`."""

from __future__ import annotations

from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.cli.invocation import Invocation, flags_for
from kdeps_test.cli.publishing import publish
from kdeps_test.config.options import OPTIONS
from kdeps_test.policy.kind import POLICY
from kdeps_test.report.compat import CyberBoarView
from kdeps_test.report.console import FailuresView
from kdeps_test.report.terminal import Console
from kdeps_test.session import Session
from kdeps_test.suites import Found
from kdeps_test.system.paths import absolute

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
    call = Invocation.of_arguments(_TEST, arguments, console)
    view = CyberBoarView(call.console)
    view.paths_as_given = tuple(filter(None, (call.flags.policy, call.flags.cases)))
    return publish(call, view, lambda session: session.run_one(_pair(_TEST, call), call.flags))


def mutate(arguments: list[str], console: Console) -> int:
    call = Invocation.of_arguments(_MUTATE, arguments, console)

    def work(session: Session) -> None:
        session.run_one(_pair(_MUTATE, call), call.flags.with_flags({"mutate": True}))

    return publish(call, FailuresView(call.console), work)


def _pair(command: Command, call: Invocation) -> Found:
    if call.words or not call.flags.policy or not call.flags.cases:
        raise UsageError(f"usage: {command.usage}")
    return Found(POLICY, absolute(call.flags.cases), absolute(call.flags.policy))
