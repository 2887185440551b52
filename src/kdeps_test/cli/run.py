"""`run [PATH...]`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from kdeps_test.cli.flags import Command, Flag, UsageError
from kdeps_test.cli.invocation import Invocation, flags_for
from kdeps_test.cli.publishing import publish
from kdeps_test.config.options import OPTIONS
from kdeps_test.report.console import RunView
from kdeps_test.report.terminal import Console
from kdeps_test.session import Session

_WATCH = Flag("watch", "", "Keep running, and rerun each suite whose files change")
COMMAND = Command(
    "kdeps-test run [PATH...] [FLAGS]",
    "Find every workflow and policy suite under the paths (default: .), lint it, run it and report.",
    [*flags_for(option for option in OPTIONS.values() if not option.action_only), _WATCH],
)


def main(arguments: list[str], console: Console) -> int:
    return run(Invocation.of_arguments(COMMAND, arguments, console))


def run(call: Invocation) -> int:
    flags = call.flags
    if call.words:
        flags = flags.with_flags({"paths": (*flags.paths, *call.words)})
    if (flags.policy is None) != (flags.cases is None) and not call.refusal:
        call = replace(call, refusal=UsageError("policy and cases name one pair, so give both or neither"))

    def publish_run(work: Callable[[Session], None]) -> int:
        return publish(call, RunView(call.console, call.flags.verbose), work)

    if call.is_watching and not call.refusal:
        from kdeps_test.watch.loop import Watch  # noqa: PLC0415 - no other run needs watchfiles

        return Watch(flags, publish_run, call.console.out.line).until_stopped()
    return publish_run(lambda session: session.run_all(flags))
