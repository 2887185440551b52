"""`run [PATH...]`."""

from __future__ import annotations

from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.cli.invocation import Invocation, flags_for
from kdeps_test.cli.publishing import publish
from kdeps_test.config.options import OPTIONS
from kdeps_test.report.console import RunView
from kdeps_test.report.terminal import Console
from kdeps_test.session import Session

COMMAND = Command(
    "kdeps-test run [PATH...] [FLAGS]",
    "Find every workflow and policy suite under the paths (default: .), lint it, run it and report.",
    flags_for(option for option in OPTIONS.values() if not option.action_only),
)


def main(arguments: list[str], console: Console) -> int:
    return run(Invocation.of_arguments(COMMAND, arguments, console))


def run(call: Invocation) -> int:
    def work(session: Session) -> None:
        flags = call.flags
        if (flags.policy is None) != (flags.cases is None):
            raise UsageError("policy and cases name one pair, so give both or neither")
        if call.words:
            flags = flags.with_flags({"paths": (*flags.paths, *call.words)})
        session.run_all(flags)

    return publish(call, RunView(call.console), work)
