"""The reports of shards as the one run that they are parts of."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from kdeps_test.documents import reader
from kdeps_test.documents.nodes import dotted
from kdeps_test.documents.schema import validator
from kdeps_test.errors import InputError
from kdeps_test.gates import thresholds
from kdeps_test.report import json_report
from kdeps_test.results import Finding, Location, Run, Shard

MAX_REPORT_BYTES = 256 * reader.MEBIBYTE
_ADVICE = "give the file that --json-file wrote in each shard"


def report_files(paths: Iterable[str]) -> list[str]:
    """A folder stands for the JSON files below it, since an action's arguments pass through no shell."""
    files = []
    for path in map(Path, paths):
        files += sorted(path.rglob("*.json")) or [path]
    return list(map(str, files))


def merge(files: list[str]) -> Run:
    """One run of the shards' reports, with an error for each shard that is missing, doubled or unreadable."""
    whole, parts = Run(), []
    for file in files:
        try:
            parts.append(_load(file))
        except InputError as error:
            whole.findings.append(error.as_finding())
    suites = [suite for part in parts for suite in part.suites]
    whole.suites = sorted(suites, key=lambda suite: (suite.kind, Path(suite.file), Path(suite.policy or suite.file)))
    whole.findings += dict.fromkeys(f for part in parts for f in part.findings if f.code != "strict")
    whole.findings += _shard_faults(parts)
    whole.base = parts[0].base if len({part.base for part in parts}) == 1 else None
    if compared := [part.touched for part in parts if part.touched is not None]:
        whole.touched = tuple(sorted({file for files in compared for file in files}))
    if any("strict" in part.exit_reasons() for part in parts):
        whole.findings += thresholds.strict_failure(whole)
    whole.findings += thresholds.unproven(whole)
    return whole


def _load(file: str) -> Run:
    try:
        report = json.loads(reader.read_text(file, MAX_REPORT_BYTES))
    except (ValueError, RecursionError) as error:
        where = Location(file, getattr(error, "lineno", 1))
        raise InputError(f"the report is not JSON: {getattr(error, 'msg', error)}", where, _ADVICE) from None
    for fault in validator("report").iter_errors(report):
        message = (
            f"this is not a kdeps-test report: {dotted(fault.absolute_path) or 'the file'} fails `{fault.validator}`"
        )
        raise InputError(message, Location(file), _ADVICE)
    run = json_report.read(report)
    if report["exitCode"] and not run.exit_code():
        raise InputError(
            f"the report has exit code {report['exitCode']}, but shows no failure", Location(file), _ADVICE
        )
    return run


def _shard_faults(parts: list[Run]) -> Iterator[Finding]:
    given = Counter(part.shard or Shard(1, 1) for part in parts)
    totals = sorted({shard.total for shard in given})
    if len(totals) > 1:
        message = f"the reports come from different splits: {', '.join(map(str, sorted(given)))}"
        yield Finding("error", "mixed-shards", message, help="give every job the same N in I/N")
        return
    for total in totals:
        for number in range(1, total + 1):
            shard = Shard(number, total)
            if given[shard] == 0:
                yield Finding("error", "missing-shard", f"shard {shard} is missing", help="did its job finish?")
            elif given[shard] > 1:
                yield Finding("error", "doubled-shard", f"shard {shard} is given {given[shard]} times", help=_ADVICE)
