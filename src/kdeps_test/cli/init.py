"""`init [PATH]`."""

from __future__ import annotations

import time
from pathlib import Path

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.errors import InputError, crash
from kdeps_test.init import REVIEW
from kdeps_test.init.command import GITHUB_WORKFLOW_FILE, initialise
from kdeps_test.redaction import Presenter
from kdeps_test.report.console import print_finding
from kdeps_test.report.terminal import Console
from kdeps_test.results import Run
from kdeps_test.system import git
from kdeps_test.system.debugging import tracebacks_shown
from kdeps_test.system.ownership import restore_ownership
from kdeps_test.system.paths import absolute, within
from kdeps_test.workers.pool import Workers

COMMAND = Command(
    "kdeps-test init [PATH]",
    "Write starter cases for each policy and workflow that has none, and a GitHub workflow.",
)


def main(arguments: list[str], console: Console) -> int:
    parsed = flags.parse(COMMAND, arguments)
    if len(parsed.words) > 1:
        raise UsageError(f"usage: {COMMAND.usage}")
    here = git.repository_of(Path.cwd()) or Path.cwd()
    start = within(here, absolute(parsed.words[0] if parsed.words else "."))
    root = git.repository_of(start) or _root_without_git(start)
    started, debug = time.time(), parsed.switch("debug")
    run, presenter = Run(), Presenter(Path.cwd())
    with tracebacks_shown(debug, lambda text: console.err.line(presenter.secrets.remove(text))):
        try:
            for finding in initialise(start, root, debug, Workers(presenter, console.err.line), presenter):
                run.findings.append(finding)
        except InputError as error:
            run.findings.append(error.as_finding())
        except Exception as error:
            run.findings.append(crash(error).as_finding("crash"))
        finally:  # also when cancelled, since files may have been written by then
            restore_ownership(root, started)
            for finding in presenter.run(run).findings:
                print_finding(console.out, finding, indent="")
    written = [finding.location.file for finding in run.findings if finding.code == "written" and finding.location]
    if any(not Path(file).match(GITHUB_WORKFLOW_FILE) for file in written):
        console.out.line(("bold", REVIEW), " Then: kdeps-test run")
    elif not run.findings:
        console.out.line("Nothing to write: every policy and workflow has cases.")
    return run.exit_code()


def _root_without_git(start: Path) -> Path:
    """The folder in which `run` will be started, as far as can be told."""
    if start.is_relative_to(Path.cwd()):
        return Path.cwd()
    return start if start.is_dir() else start.parent
