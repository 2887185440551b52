"""The JSON report, and reading one back. Fields may be added; none changes its meaning."""

from __future__ import annotations

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from kdeps_test import __version__
from kdeps_test.report.text import as_json
from kdeps_test.results import (
    Case,
    Change,
    Example,
    Finding,
    GraphNode,
    Location,
    Note,
    Review,
    RuleImpact,
    Run,
    Runs,
    Shard,
    Suite,
    Target,
    numbered,
)

Json = dict[str, Any]

# Fields that are written as they are, when they have a value: the report's name, then ours.
_CASE_FIELDS = {
    "expected": "expected",
    "actual": "actual",
    "expectedType": "expected_type",
    "actualType": "actual_type",
    "rule": "rule",
    "httpStatus": "http_status",
    "body": "body",
    "diff": "diff",
    "help": "help",
    "invalid": "invalid",
}
_SUITE_FIELDS = {
    "policy": "policy",
    "cyberboarVersion": "follows",
    "edition": "edition",
    "engine": "engine",
    "kdepsVersion": "kdeps_version",
    "started": "started",
    "shared": "is_shared",
}
_FINDING_FIELDS = {"help": "help", "gate": "gate", "snippet": "snippet"}
_MAY_BE_EMPTY = ("expected", "actual", "body")


def render(run: Run, root: Path) -> str:
    report = {
        "version": 1,
        "toolVersion": __version__,
        "exitCode": run.exit_code(),
        "exitReasons": run.exit_reasons(),
        "totals": run.totals()._asdict(),
        "base": run.base,
        "touched": run.touched,
        "shard": run.shard and str(run.shard),
        "suites": list(map(_suite, run.suites)),
        "findings": list(map(finding_entry, run.findings)),
    }
    return as_json(report)


def _present(holder: object, names: dict[str, str]) -> Json:
    values = ((name, getattr(holder, ours)) for name, ours in names.items())
    return {name: value for name, value in values if value or (value == "" and name in _MAY_BE_EMPTY)}


def _place(location: Location | None) -> Json:
    return location._asdict() if location else {"file": None, "line": None}


def _suite(suite: Suite) -> Json:
    names = numbered(case.name for case in suite.cases)
    targets = [{"kind": t.kind, "name": t.name, **_place(t.location), "reached": t.reached} for t in suite.coverage]
    return {
        "kind": suite.kind,
        "name": suite.name,
        "file": suite.file,
        **_present(suite, _SUITE_FIELDS),
        "upstreams": suite.upstreams,
        "cases": [_case(case, f"{suite.title}::{name}") for case, name in zip(suite.cases, names, strict=True)],
        "findings": list(map(finding_entry, suite.findings)),
        "coverage": {"reached": sum(t.reached for t in suite.coverage), "total": len(targets), "targets": targets},
        "graph": [node._asdict() for node in suite.graph],
    }


def _case(case: Case, identifier: str) -> Json:
    entry = {
        "id": identifier,
        "name": case.name,
        "status": case.status,
        "seconds": round(case.seconds, 6),
        **_place(case.location),
        "message": case.message,
        **_present(case, _CASE_FIELDS),
    }
    if case.cause:
        entry["cause"] = _note(case.cause)
    if case.notes:
        entry["notes"] = list(map(_note, case.notes))
    if case.also_failed:
        entry["alsoFailed"] = list(map(_note, case.also_failed))
    if case.runs:
        entry["runs"] = asdict(case.runs)
    if case.reviews:
        entry["reviews"] = list(map(asdict, case.reviews))
    return entry


def _note(note: Note) -> Json:
    return {**_place(note.location), "message": note.message}


def finding_entry(finding: Finding) -> Json:
    fixed = {"level": finding.level, "code": finding.code, **_place(finding.location), "message": finding.message}
    entry = fixed | _present(finding, _FINDING_FIELDS)
    if finding.change:
        entry["change"] = asdict(finding.change)
    if finding.impact:
        entry["impact"] = impact_entry(finding.impact)
    return entry


def impact_entry(impact: RuleImpact) -> Json:
    entry = asdict(impact) | _place(impact.location)
    del entry["location"]
    return entry


def read(report: Json) -> Run:
    """The run that a report describes. The report must fit its schema."""
    shard = Shard(*map(int, report["shard"].split("/"))) if report.get("shard") else None
    findings = list(map(_read_finding, report.get("findings", ())))
    run = Run(list(map(_read_suite, report["suites"])), findings, report.get("base"), shard)
    if report.get("touched") is not None:
        run.touched = tuple(report["touched"])
    return run


def _given(entry: Json, names: dict[str, str]) -> Json:
    return {ours: entry[name] for name, ours in names.items() if name in entry}


def _read_place(entry: Json) -> Location:
    return Location(entry["file"], entry["line"], entry.get("column", 1))


def _read_suite(entry: Json) -> Suite:
    targets = entry.get("coverage", {}).get("targets", ())
    return Suite(
        entry["kind"],
        entry["name"],
        entry["file"],
        upstreams=tuple(entry.get("upstreams", ())),
        cases=list(map(_read_case, entry["cases"])),
        findings=list(map(_read_finding, entry["findings"])),
        coverage=[Target(t["kind"], t["name"], _read_place(t), t["reached"]) for t in targets],
        graph=[GraphNode(node["id"], tuple(node["requires"]), node["state"]) for node in entry.get("graph", ())],
        **_given(entry, _SUITE_FIELDS),
    )


def _read_case(entry: Json) -> Case:
    return Case(
        entry["name"],
        _read_place(entry),
        entry["status"],
        entry["seconds"],
        entry["message"],
        cause=_read_note(entry["cause"]) if "cause" in entry else None,
        notes=tuple(map(_read_note, entry.get("notes", ()))),
        also_failed=tuple(map(_read_note, entry.get("alsoFailed", ()))),
        runs=_read_runs(entry["runs"]) if "runs" in entry else None,
        reviews=tuple(map(_read_review, entry.get("reviews", ()))),
        **_given(entry, _CASE_FIELDS),
    )


def _read_runs(entry: Json) -> Runs:
    return Runs(entry["passed"], entry["total"], entry["threshold"])


def _read_review(entry: Json) -> Review:
    return Review(entry["judge"], entry["verdict"], entry["feedback"], entry["run"])


def _read_note(entry: Json) -> Note:
    return Note(entry["message"], _read_place(entry) if entry["file"] else None)


def _read_finding(entry: Json) -> Finding:
    note = _read_note(entry)
    change = _read_change(entry["change"]) if "change" in entry else None
    given = _given(entry, _FINDING_FIELDS)
    if "impact" in entry:
        given["impact"] = _read_impact(entry["impact"])
    return Finding(entry["level"], entry["code"], note.message, note.location, change=change, **given)


def _read_impact(entry: Json) -> RuleImpact:
    examples = tuple(Example(example["action"], example["calls"], example["case"]) for example in entry["examples"])
    plain = {name: entry[name] for name in ("decision", "effect", "rule", "pattern", "side", "calls")}
    return RuleImpact(location=_read_place(entry), examples=examples, **plain)


def _read_change(entry: Json) -> Change:
    return Change(**{field.name: entry[field.name] for field in fields(Change)})
