"""`run`, and how any command takes its options from the one table."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, Flag, UsageError
from kdeps_test.cli.publishing import Given, View, publish
from kdeps_test.config.options import OPTIONS, Option
from kdeps_test.report.console import RunView
from kdeps_test.report.terminal import Console
from kdeps_test.session import Session


def flags_for(options: Iterable[Option]) -> list[Flag]:
    return [Flag(option.name, option.form.placeholder, option.help, option.short) for option in options]


def reporting_command(
    command: Command,
    arguments: list[str],
    work: Callable[[Session, Given, list[str]], None],
    view: View,
    console: Console,
) -> int:
    """Parse the flags, do the work with the options and the other words, and write the reports."""
    try:
        values, words, refusal = *flags.parse(command, arguments), None
    except UsageError as error:
        values, words, refusal = error.understood, [], error
    return publish(values, refusal, lambda session, given: work(session, given, words), view, console)


def run(session: Session, given: Given, paths: list[str]) -> None:
    if ("policy" in given) != ("cases" in given):
        raise UsageError("policy and cases name one pair, so give both or neither")
    if paths:
        given["paths"] = (*given.get("paths", ()), *paths)
    session.run_all(given)


def main(arguments: list[str], console: Console) -> int:
    command = Command(
        "kdeps-test run [PATH...] [FLAGS]",
        "Find every workflow and policy suite under the paths (default: .), lint it, run it and report.",
        flags_for(option for option in OPTIONS.values() if not option.action_only),
    )
    return reporting_command(command, arguments, run, RunView(console), console)
