"""Run a command's work and write its reports, however the work ends."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from kdeps_test.cli.flags import UsageError
from kdeps_test.cli.github import annotate, under_github
from kdeps_test.config.options import read_options, secrets_among
from kdeps_test.errors import InputError, crash
from kdeps_test.report import outputs, summary
from kdeps_test.report.formats import FORMATS, Format
from kdeps_test.report.terminal import Console
from kdeps_test.results import Finding, Observer, Run
from kdeps_test.session import Session
from kdeps_test.system.git import find_root
from kdeps_test.system.ownership import give_back
from kdeps_test.system.signals import Cancelled, cancel_on_signals, ignore_signals


class View(Observer, Protocol):
    def run_finished(self, run: Run) -> None: ...


Given = dict[str, Any]


def publish(
    texts: Mapping[str, str],
    refusal: UsageError | None,
    work: Callable[[Session, Given], None],
    view: View,
    console: Console,
) -> int:
    """Read the options from their texts and, unless they are refused, do the work with them."""
    started = time.time()
    session = Session(find_root(), view)
    for secret in secrets_among(texts):
        session.presenter.masks.add(secret)
    given, faults = read_options(texts)
    try:
        try:
            cancel_on_signals()
            if faults or refusal:
                raise refusal or UsageError("\n".join(faults))
            work(session, given)
        finally:
            ignore_signals()
    except UsageError as error:
        session.run.findings.append(Finding("error", "usage", str(error)))
    except Cancelled as cancelled:
        message = f"the run was cancelled by {signal.Signals(cancelled.number).name}; suites not listed did not start"
        session.run.findings.append(Finding("error", "cancelled", message))
    except Exception as error:
        session.run.findings.append(
            error.as_finding() if isinstance(error, InputError) else crash(error).as_finding("crash")
        )
    reports = _Reports(session.presenter.run(session.run), session.root)
    reports.write(given, session.presenter.path)
    annotate(console.out, reports.run, session.root)
    view.run_finished(reports.run)
    give_back(session.root, started, reports.created)
    return reports.run.exit_code()


class _Reports:
    def __init__(self, run: Run, root: Path) -> None:
        self.run = run
        self.root = root
        self.created: list[Path] = []

    def write(self, given: Given, shown_path: Callable[[str], str]) -> None:
        finding_count = len(self.run.findings)
        wanted = {each: Path(os.path.abspath(given[each.option])) for each in FORMATS if each.option in given}
        written = {each: path for each, path in wanted.items() if self._write(each, path)}
        if under_github():
            self._append_for_github({each.option: shown_path(str(path)) for each, path in written.items()})
        if len(self.run.findings) > finding_count:  # one could not be written, so the others must say red
            for each, path in written.items():
                self._write(each, path)

    def _write(self, report_format: Format, path: Path) -> bool:
        text = report_format.render(self.run, self.root)
        try:
            self.created += [path, *(folder for folder in path.parents if not folder.exists())]
            _replace_file(path, text.encode())
        except OSError as error:
            self._unwritable(report_format.option, path, error)
            return False
        return True

    def _append_for_github(self, files: Mapping[str, str]) -> None:
        self._append("GITHUB_STEP_SUMMARY", lambda size: summary.render(self.run, self.root, summary.MOST_BYTES - size))
        self._append("GITHUB_OUTPUT", lambda _: outputs.render(self.run, files))

    def _append(self, variable: str, render: Callable[[int], str]) -> None:
        if path := os.environ.get(variable):
            try:
                with open(path, "ab") as file:
                    file.write(render(os.fstat(file.fileno()).st_size).encode(errors="surrogateescape"))
            except OSError as error:
                self._unwritable(variable, Path(path), error)

    def _unwritable(self, name: str, path: Path, error: OSError) -> None:
        message = f"cannot write {name} to {path}: {(error.strerror or str(error)).lower()}"
        self.run.findings.append(Finding("error", "unwritable-report", message, help="name a file that may be written"))


def _replace_file(path: Path, data: bytes) -> None:
    """Atomically, so that a reader never meets half a report. A device, such as /dev/stdout, is just written."""
    if path.exists() and (not path.is_file() or path.is_relative_to("/dev")):
        with path.open("ab") as device:
            device.write(data)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".kdeps-test-{os.urandom(6).hex()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
