"""Putting a run's reports in their files: never over an input, and never leaving an older report in place."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from kdeps_test.cli.github import under_github
from kdeps_test.config.options import STANDARD_OUTPUT
from kdeps_test.report import outputs
from kdeps_test.report.formats import FORMATS, Format
from kdeps_test.report.terminal import Terminal
from kdeps_test.results import Finding, Run
from kdeps_test.system import files
from kdeps_test.system.paths import absolute, real


class ReportFiles:
    def __init__(self, paths: Mapping[str, str], root: Path, standard_output: Terminal) -> None:
        """`paths` has the path that was given for each report option."""
        given = {report: paths[report.option] for report in FORMATS if report.option in paths}
        self._printed = [report for report, path in given.items() if path == STANDARD_OUTPUT]
        self._paths = {report: absolute(path) for report, path in given.items() if path != STANDARD_OUTPUT}
        self._root = root
        self._standard_output = standard_output
        self.created: list[Path] = []

    def keep_off(self, inputs: Iterable[str | Path]) -> list[Finding]:
        """Give up each report that would replace one of the inputs or another file of the user's, and say so."""
        sources = list(filter(os.path.isfile, inputs))
        findings = []
        for report, path in list(self._paths.items()):
            if _is_file(path) and (why := _why_not_ours(path, sources)):
                del self._paths[report]
                message = f"{report.option} would overwrite {path}, {why}; name another file, or remove that one"
                findings.append(Finding("error", "usage", message))
        return findings

    def remove_old_reports(self) -> None:
        """Done before the run, so that not even one that is killed leaves the verdict of an earlier one."""
        for path in self._paths.values():
            if _is_file(path) and _is_report(path):
                _discard(path)

    def write(self, run: Run, shown_path: Callable[[str], str]) -> None:
        """A report that cannot be written adds an error to the run."""
        finding_count = len(run.findings)
        written = {report: path for report, path in self._paths.items() if self._write(run, report, path)}
        if under_github():
            from kdeps_test.report import summary  # noqa: PLC0415 - slow to import, and most runs at a desk write none

            shown = {report.option: shown_path(str(path)) for report, path in written.items()}
            _append(run, "GITHUB_STEP_SUMMARY", lambda size: summary.render(run, self._root, summary.MOST_BYTES - size))
            _append(run, "GITHUB_OUTPUT", lambda _: outputs.render(run, shown))
        if len(run.findings) > finding_count:  # one could not be written, so the others must say red
            for report, path in written.items():
                self._write(run, report, path)
        for report in self._printed:
            self._standard_output.command(report.render(run, self._root).removesuffix("\n"))

    def _write(self, run: Run, report: Format, path: Path) -> bool:
        data = report.render(run, self._root).encode()
        try:
            self.created += [path, *(folder for folder in path.parents if not folder.exists())]
            if path.exists() and not _is_file(path):
                with path.open("ab") as device:
                    device.write(data)
            else:
                files.replace(path, data)
        except OSError as error:
            run.findings.append(_unwritable(report.option, path, error))
            if _is_file(path) and _is_report(path):
                _discard(path)
            return False
        return True


def _is_file(path: Path) -> bool:
    """Whether it is an ordinary file. /dev/stdout is none, even when it leads to one."""
    is_stream = re.fullmatch(r"/dev/[^/]+|/(dev|proc/[^/]+)/fd/\d+", path.as_posix())
    return os.path.isfile(path) and not is_stream


def _why_not_ours(path: Path, inputs: Iterable[str | Path]) -> str | None:
    if any(os.path.samefile(path, source) for source in inputs):
        return "which this command reads"
    if _is_report(path) or path.stat().st_size == 0:
        return None
    return "which is not a kdeps-test report"


def _is_report(path: Path) -> bool:
    try:
        with path.open(encoding="utf-8", errors="replace") as stream:
            beginning = stream.read(1000)
    except OSError:
        return False
    return any(re.search(report.signature, beginning) for report in FORMATS)


def _discard(path: Path) -> None:
    """Remove the file, or empty it where its folder is read-only. A link to it stays."""
    try:
        real(path).unlink()
    except OSError:
        with suppress(OSError):
            os.truncate(path, 0)


def _append(run: Run, variable: str, render: Callable[[int], str]) -> None:
    """Add to the file that one of GitHub's variables names. `render` is given its size so far."""
    if path := os.environ.get(variable):
        try:
            with open(path, "ab") as file:
                file.write(render(os.fstat(file.fileno()).st_size).encode(errors="surrogateescape"))
        except OSError as error:
            run.findings.append(_unwritable(variable, Path(path), error))


def _unwritable(name: str, path: Path, error: OSError) -> Finding:
    message = f"cannot write {name} to {path}: {(error.strerror or str(error)).lower()}"
    return Finding("error", "unwritable-report", message, help="name a file in a folder that you can write to")
