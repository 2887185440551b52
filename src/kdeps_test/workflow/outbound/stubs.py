"""The stubs in a suite's settings, and what they demand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from kdeps_test.documents.nodes import Node
from kdeps_test.frozen import frozen
from kdeps_test.plurals import plural
from kdeps_test.results import Finding, Location, Note
from kdeps_test.workflow.outbound.calls import Call
from kdeps_test.workflow.outbound.exchanges import CannedExchange, choose, take_turn
from kdeps_test.workflow.outbound.matching import Scrub, differences
from kdeps_test.workflow.outbound.sent import Sent


@frozen
class UnmetDemand:
    """Something that a stub demanded of a case and did not get."""

    message: str
    location: Location
    cause: Note | None


class Stubs:
    """The stubs of a suite and of each of its cases."""

    def __init__(self, of_suite: Iterable[Node] = (), by_case: Mapping[str, Iterable[Node]] | None = None) -> None:
        """Raises `InputError` for a faulty stub."""
        self._of_suite = _read(of_suite)
        self._by_case = {name: _read(nodes) for name, nodes in (by_case or {}).items()}
        self._of_case: list[CannedExchange] = []
        self._requests: list[tuple[Sent, CannedExchange | None, Location | None]] = []  # of the running case
        self._overused: list[CannedExchange] = []  # the suite's stubs for resources, by the running case
        self.has_any = any(self)

    def __iter__(self) -> Iterator[CannedExchange]:
        yield from self._of_suite
        for stubs in self._by_case.values():
            yield from stubs

    @property
    def in_force(self) -> list[CannedExchange]:
        """Those of the running case, and those of the suite."""
        return [*self._of_case, *self._of_suite]

    def start_case(self, name: str) -> None:
        self._of_case = self._by_case.get(name, [])
        self._requests = []
        self._overused = []
        for stub in self._of_case:  # two cases may have one name
            stub.uses = 0

    def add(self, nodes: Iterable[Node]) -> None:
        """Put more stubs in front for the rest of the case. Raises `InputError`."""
        self._of_case = _read(nodes) + self._of_case
        self.has_any = self.has_any or bool(self._of_case)

    def find(self, call: Call, sent: Sent) -> CannedExchange | None:
        stub = choose(self._of_case, sent) or choose(self._of_suite, sent)
        self._requests.append((sent, stub, call.location))
        return stub

    def for_resource(self, name: str) -> CannedExchange | None:
        """Use the stub that stands in for the resource of this name, if there is one."""
        of_case = take_turn(stub for stub in self._of_case if stub.resource == name)
        stub = of_case or take_turn(stub for stub in self._of_suite if stub.resource == name)
        if stub and not of_case and stub.times is not None and stub.uses > stub.times:
            self._overused.append(stub)
        return stub

    def unmet_demands(self, scrub: Scrub) -> Iterator[UnmetDemand]:
        """At the end of a case: each `expect` and `times` that it did not meet."""
        for sent, stub, origin in self._requests:
            if stub is None:
                continue
            cause = Note("the request was sent from here", origin)
            for difference in differences(stub.written.get("expect", {}), sent):
                yield UnmetDemand(
                    f"stub: {difference.describe(scrub)}", stub.node.nearest(["expect"]).entry_location, cause
                )
            if stub.times is not None and stub.uses > stub.times and stub in self._of_suite:
                yield UnmetDemand(*_miscount(stub), cause)
        for stub in self._overused[:1]:
            yield UnmetDemand(*_miscount(stub), None)
        for stub in _miscounted(self._of_case):
            yield UnmetDemand(*_miscount(stub), self._near_miss(stub, scrub))

    def _near_miss(self, stub: CannedExchange, scrub: Scrub) -> Note | None:
        misses = [(list(stub.differences(sent)), origin) for sent, by, origin in self._requests if by is not stub]
        if stub.uses or stub.resource or not misses:
            return None
        found, origin = min(misses, key=lambda miss: len(miss[0]))
        if not found:
            return Note("an earlier stub answered this request; give that one `times`", origin)
        return Note(f"in the nearest request, {found[0].describe(scrub)}", origin)

    def unused(self) -> Iterator[Finding]:
        """After a whole run: the suite's stubs that answered too few requests."""
        for stub in _miscounted(self._of_suite):
            if stub.uses < (stub.times or 1) and stub.times != 0:
                advice = "correct the stub's `request` or `times`, or remove the stub"
                yield Finding("error", "unused-stub", *_miscount(stub), advice)


def _read(nodes: Iterable[Node]) -> list[CannedExchange]:
    return [CannedExchange(node) for node in nodes]


def _miscounted(stubs: Sequence[CannedExchange]) -> Iterable[CannedExchange]:
    return (stub for stub in stubs if (stub.uses == 0 if stub.times is None else stub.uses != stub.times))


def _miscount(stub: CannedExchange) -> tuple[str, Location]:
    if stub.times is None:
        unused = f'the resource "{stub.resource}" never ran' if stub.resource else "no request matched it"
        return f"stub: {unused}", stub.node.location
    expected = f'{plural(stub.times, "run")} of "{stub.resource}"' if stub.resource else plural(stub.times, "request")
    return f"stub: expected {expected}, got {stub.uses}", stub.node.nearest(["times"]).entry_location
