"""Run a command's work and write its reports, however the work ends."""

from __future__ import annotations

import signal
import time
from collections.abc import Callable, Iterable
from typing import Protocol

from kdeps_test.cli.flags import UsageError
from kdeps_test.cli.github import annotate
from kdeps_test.cli.invocation import Invocation
from kdeps_test.cli.report_files import ReportFiles
from kdeps_test.errors import InputError, crash
from kdeps_test.results import Finding, Observer, Run
from kdeps_test.session import Session
from kdeps_test.system.debugging import tracebacks_shown
from kdeps_test.system.git import find_root
from kdeps_test.system.ownership import restore_ownership
from kdeps_test.system.signals import Cancelled, cancel_on_signals, ignore_signals


class View(Observer, Protocol):
    def run_finished(self, run: Run) -> None: ...


def publish(call: Invocation, view: View, work: Callable[[Session], None], inputs: Iterable[str] = ()) -> int:
    """Do the work unless the flags are refused, and give the exit code. `inputs`: files that it is known to read."""
    started = time.time()
    session = Session(find_root(), view)
    secrets = session.presenter.secrets
    for secret in call.secrets:
        secrets.add(secret)
    flags = call.flags
    files = ReportFiles(flags.reports, session.root, call.standard.out)
    named = filter(
        None, [*inputs, *call.words, *flags.paths, flags.policy, flags.cases, flags.settings, flags.audit_log]
    )
    session.run.findings += files.keep_off(named)
    files.remove_old_reports()
    if not session.run.findings:
        with tracebacks_shown(flags.debug, lambda text: call.console.err.line(secrets.remove(text))):
            failure = _failure_of(work, session, call.refusal)
        session.run.findings += files.keep_off(session.inputs)
        if failure:
            session.run.findings.append(failure)
    run = session.presenter.run(session.run)
    files.write(run, session.presenter.path)
    annotate(call.console.out, run, session.root)
    view.run_finished(run)
    restore_ownership(session.root, started, files.created)
    return run.exit_code()


def _failure_of(work: Callable[[Session], None], session: Session, refusal: UsageError | None) -> Finding | None:
    """Do the work, and say what ended it early."""
    try:
        try:
            cancel_on_signals()
            if refusal:
                raise refusal
            work(session)
        finally:
            ignore_signals()
    except UsageError as error:
        return Finding("error", "usage", str(error))
    except Cancelled as cancelled:
        message = f"the run was cancelled by {signal.Signals(cancelled.number).name}; suites not listed did not start"
        return Finding("error", "cancelled", message)
    except InputError as error:
        return error.as_finding()
    except Exception as error:
        return crash(error).as_finding("crash")
    return None
