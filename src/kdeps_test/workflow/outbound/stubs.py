"""The stubs in a suite's settings, and what they demand."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Case, Finding, Location, Note
from kdeps_test.workflow.outbound.calls import Call
from kdeps_test.workflow.outbound.exchanges import Exchange, choose
from kdeps_test.workflow.outbound.matching import Sent, differences

Scrub = Callable[[Any], Any]


class Stubs:
    def __init__(self, settings: Node | None) -> None:
        self._of_suite = _read(settings) if settings else []
        cases = settings.get("cases") if settings else None
        self._by_case = {name: _read(entry) for name, entry in cases.children()} if cases else {}
        self._of_case: list[Exchange] = []
        self._requests: list[tuple[Sent, Exchange | None, Location | None]] = []  # of the running case

    def __iter__(self) -> Iterator[Exchange]:
        yield from self._of_suite
        for stubs in self._by_case.values():
            yield from stubs

    def start_case(self, name: str) -> None:
        self._of_case = self._by_case.get(name, [])
        self._requests = []
        for stub in self._of_case:  # two cases may have one name
            stub.uses = 0

    def find(self, call: Call, sent: Sent) -> Exchange | None:
        stub = choose(self._of_case, sent) or choose(self._of_suite, sent)
        self._requests.append((sent, stub, call.location))
        return stub

    def judge(self, case: Case, scrub: Scrub) -> None:
        """The first unmet demand fails a case that passed. Others become notes, since they may explain a failure."""
        for message, location, cause in self._unmet(scrub):
            if case.status == "passed":
                case.status, case.message, case.location, case.cause = "failed", message, location, cause
            else:
                case.notes += (Note(message, location),)

    def _unmet(self, scrub: Scrub) -> Iterator[tuple[str, Location, Note | None]]:
        for sent, stub, origin in self._requests:
            if stub is None:
                continue
            cause = Note("the request was sent from here", origin)
            for difference in differences(stub.written.get("expect", {}), sent):
                yield f"stub: {difference.describe(scrub)}", stub.node.nearest(["expect"]).entry_location, cause
            if stub.times is not None and stub.uses > stub.times and stub in self._of_suite:
                yield *_miscount(stub), cause
        for stub in _miscounted(self._of_case):
            yield *_miscount(stub), self._near_miss(stub, scrub)

    def _near_miss(self, stub: Exchange, scrub: Scrub) -> Note | None:
        misses = [(list(stub.differences(sent)), origin) for sent, by, origin in self._requests if by is not stub]
        if stub.uses or not misses:
            return None
        found, origin = min(misses, key=lambda miss: len(miss[0]))
        if not found:
            return Note("an earlier stub answered this request; give that one `times`", origin)
        return Note(f"in the nearest request, {found[0].describe(scrub)}", origin)

    def unused(self) -> Iterator[Finding]:
        """After a whole run: the suite's stubs that answered too few requests."""
        for stub in _miscounted(self._of_suite):
            if stub.uses < (stub.times or 1) and stub.times != 0:
                advice = "correct its `request` or `times`, or remove it"
                yield Finding("error", "unused-stub", *_miscount(stub), advice)


def _read(entry: Node) -> list[Exchange]:
    stubs = entry.get("stubs")
    return [Exchange(node) for _, node in stubs.children()] if stubs else []


def _miscounted(stubs: Sequence[Exchange]) -> Iterable[Exchange]:
    return (stub for stub in stubs if (stub.uses == 0 if stub.times is None else stub.uses != stub.times))


def _miscount(stub: Exchange) -> tuple[str, Location]:
    if stub.times is None:
        return "stub: no request matched it", stub.node.location
    return f"stub: expected {stub.times} request(s), got {stub.uses}", stub.node.nearest(["times"]).entry_location
