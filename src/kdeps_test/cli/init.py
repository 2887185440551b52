"""`init [PATH]`."""

from __future__ import annotations

import time
from pathlib import Path

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.errors import InputError
from kdeps_test.init.command import REVIEW, initialise
from kdeps_test.redaction import Presenter
from kdeps_test.report.console import print_finding
from kdeps_test.report.terminal import Console
from kdeps_test.results import Finding, Run
from kdeps_test.system import git
from kdeps_test.system.ownership import restore_ownership
from kdeps_test.system.paths import absolute

COMMAND = Command(
    "kdeps-test init [PATH]",
    "Write starter cases for each policy and workflow that has none, and a GitHub workflow. It runs the workflows.",
)


def main(arguments: list[str], console: Console) -> int:
    words = flags.parse(COMMAND, arguments).words
    if len(words) > 1:
        raise UsageError(f"usage: {COMMAND.usage}")
    start, started = absolute(words[0] if words else "."), time.time()
    root = git.repository_of(start) or (start if start.is_dir() else start.parent)
    run = Run()
    try:
        run.findings += initialise(start, root)
    except InputError as error:
        run.findings.append(Finding("error", "invalid", error.message, error.location, error.help))
    finally:
        restore_ownership(root, started)
    for finding in Presenter(Path.cwd()).run(run).findings:
        print_finding(console.out, finding, indent="")
    if any(finding.code == "written" for finding in run.findings):
        console.out.line(("bold", REVIEW), " Then: kdeps-test run")
    elif not run.findings:
        console.out.line("Nothing to write: every policy and workflow has cases.")
    return run.exit_code()
