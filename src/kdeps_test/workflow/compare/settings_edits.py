"""How an edit of one workflow's settings asks less of its run."""

from __future__ import annotations

import json
from collections.abc import Iterator

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Change, Finding, Location
from kdeps_test.suites import Found, Revisions
from kdeps_test.workflow.settings import SuiteSettings


def of_settings(revisions: Revisions, earlier: Found, suite: Found, name: str) -> Iterator[Finding]:
    """`earlier` is the suite in the base, and `name` is its workflow's."""
    entry = revisions.now.settings.entry(suite.kind, suite.file)
    old = SuiteSettings.read(revisions.then.settings.entry(earlier.kind, earlier.file))
    new = SuiteSettings.read(entry)

    def line_of(key: str) -> Location:
        return entry.nearest([key]).entry_location if entry else Location(str(suite.file))

    def lowered(part: str, before: str, after: str, message: str, where: Location) -> Finding:
        change = Change("loosens", "workflow", name, part, before, after)
        return Finding("error", "lowered-gate", message, where, change=change)

    if new.allow_unreachable and not old.allow_unreachable:
        yield lowered(
            "allow-unreachable", "false", "true", "allow-unreachable is newly on", line_of("allow-unreachable")
        )

    known = set(map(_as_text, old.vary))
    for part in new.vary:
        text = _as_text(part)
        if text in known:
            continue
        if _keeps_its_recordings(revisions, suite):
            message = f"vary newly holds {text}, so the same recordings now answer other requests"
            yield lowered("vary", "", text, message, part.location)
        else:
            change = Change("informs", "workflow", name, "vary", "", text)
            yield Finding("notice", "changed", f"vary newly holds {text}", part.location, change=change)


def _keeps_its_recordings(revisions: Revisions, suite: Found) -> bool:
    from kdeps_test.workflow.outbound.recording_file import RECORDINGS  # noqa: PLC0415 - slow to import

    recordings = suite.file.with_name(RECORDINGS)
    return recordings.is_file() and recordings not in revisions.touched_files()


def _as_text(part: Node) -> str:
    return json.dumps(part.plain(), ensure_ascii=False)
