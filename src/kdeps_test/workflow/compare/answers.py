"""How the answers and the outgoing requests differ, with one finding for all the cases that show the same."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kdeps_test.results import Finding
from kdeps_test.secrets.known import MASK
from kdeps_test.secrets.names import Hint, hint_of_field, is_credential_header, is_random
from kdeps_test.workflow.cases.comparison import NOTHING, Difference, compare
from kdeps_test.workflow.cases.observation import Observation
from kdeps_test.workflow.compare.edit import Edit, route_of
from kdeps_test.workflow.compare.records import Tried, WrittenRequest
from kdeps_test.workflow.compare.refusals import is_let_through
from kdeps_test.workflow.outbound.sent import changes_every_time

MOST_SHOWN = 50  # for one workflow


def of_answers(edit: Edit, tried: Sequence[Tried]) -> Iterator[Finding]:
    found: dict[tuple[str, bool], Finding] = {}
    for each in tried:
        for request, before, after in zip(each.case.steps, each.then.answered, each.now.answered, strict=False):
            if _is_told_otherwise(edit, request, before, after):
                break  # and the later steps differ only because of it
            route = route_of(request, edit.now)
            title = f"{request.method} {route.path}" if route else request.title
            for difference in _differences(before, after):
                subject = re.sub(r"\[\d+\]", "[*]", difference.subject.removeprefix("the "))
                part = f"{title}: {subject.removeprefix('body at ')}"
                key = difference.subject.rpartition(".")[2]
                old, new = (_shown(key, side) for side in (difference.first, difference.second))
                if old == new or (_is_generated(old) and _is_generated(new)):
                    continue
                where = edit.changed_line(key) or each.case.location
                found.setdefault((part, bool(old)), edit.informs(part, old, new, where, request.text))
    # What was added comes first, since that is how a leak looks.
    findings = sorted(found.values(), key=lambda finding: bool(finding.change and finding.change.old))
    yield from findings[:MOST_SHOWN]
    if rest := findings[MOST_SHOWN:]:
        assert rest[0].location
        yield edit.informs("answers", "", f"{len(rest)} more differences", rest[0].location)


def _is_told_otherwise(edit: Edit, request: WrittenRequest, before: Observation, after: Observation) -> bool:
    """A route that came or went and a refusal that went have findings of their own."""
    if not (before.answer and after.answer):
        return True
    if bool(route_of(request, edit.then)) != bool(route_of(request, edit.now)):
        return True
    return is_let_through(before.answer.status, after.answer.status)


def _differences(before: Observation, after: Observation) -> Iterator[Difference]:
    assert before.answer
    assert after.answer
    if before.answer.status != after.answer.status:
        yield Difference("status", str(before.answer.status), str(after.answer.status))
        return
    yield from compare(_without_chats(before), _without_chats(after))
    old, new = before.answer.headers, after.answer.headers
    for name in {**old, **new}:
        always_differs = name == "content-length" or changes_every_time(name) or is_credential_header(name)
        if old.get(name) != new.get(name) and not (always_differs and name in old and name in new):
            yield Difference(f"header {name}", old.get(name, NOTHING), new.get(name, NOTHING))


def _without_chats(observation: Observation) -> Observation:
    """Prompts and models have findings of their own."""
    return replace(observation, calls=[outgoing for outgoing in observation.calls if not outgoing.call.chat])


def _is_generated(value: str) -> bool:
    """Whether it is an id or a token, of which each run makes another."""
    return re.fullmatch(r'"[\w.=+/-]{16,}"', value) is not None and is_random(value.strip('"'))


def _shown(key: str, value: str) -> str:
    """Apart from its document, a value that its key gives away as a secret would not be masked."""
    if value == NOTHING:
        return ""
    return MASK if hint_of_field(key) is Hint.CERTAIN else value
