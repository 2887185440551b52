"""Answer calls from a workflow's recordings. Nothing here goes live."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from kdeps_test.documents import reader
from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun, InputError
from kdeps_test.results import Case, Finding
from kdeps_test.workflow.outbound.calls import Call
from kdeps_test.workflow.outbound.exchanges import Exchange, choose
from kdeps_test.workflow.outbound.matching import Sent

RECORDINGS = "kdeps-test.recordings.yaml"
RECORD_AGAIN = "record again with `--recordings record`"
_DIFFERENCES_SHOWN = 3


def read_recordings(path: Path) -> dict[str, Node]:
    """Each case's list of exchanges; none if there is no file. Raises `InputError`."""
    from kdeps_test.documents.schema import faults

    if not path.exists():
        return {}
    root = reader.load(path, reader.OUR_FILES).root
    if found := faults("recordings", root):
        raise InputError(found[0].message, found[0].location, found[0].help or RECORD_AGAIN, "schema")
    return dict(root.value["cases"].value)


class Replay:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.has_file = path.exists()
        self._by_case = {
            name: [Exchange(node, recorded=True) for node in exchanges.value]
            for name, exchanges in read_recordings(path).items()
        }
        self._all = [exchange for exchanges in self._by_case.values() for exchange in exchanges]
        self._of_case: list[Exchange] = []

    def start_case(self, name: str) -> None:
        self._of_case = self._by_case.get(name, [])

    def find(self, call: Call, scrub: Callable[[Any], Any]) -> Exchange:
        """The recording that answers the call. A miss raises `CannotRun`."""
        sent = Sent.of(call)
        # The second try is for a secret of several words, which the mark in a recording does not stand for.
        if recording := self._find(sent) or self._find(Sent(*scrub(list(sent)))):
            return recording
        raise self.miss(call, sent, scrub)

    def _find(self, sent: Sent) -> Exchange | None:
        """Another case's recording serves too: a case may be renamed, or run without the one that filled a cache."""
        return choose(self._of_case, sent) or choose(self._all, sent)

    def miss(self, call: Call, sent: Sent, scrub: Callable[[Any], Any]) -> CannotRun:
        message = f"there is no recording of {scrub(sent.title)}"
        if not self._all:
            return CannotRun(f"{message}: {self._path.name} is missing or empty", call.location, RECORD_AGAIN)
        nearest = min(self._all, key=lambda exchange: self._distance(exchange, sent))
        found = [difference.describe(scrub) for difference in nearest.differences(sent)]
        if len(found) > _DIFFERENCES_SHOWN:
            found[_DIFFERENCES_SHOWN:] = [f"and {len(found) - _DIFFERENCES_SHOWN} more"]
        message += f"; against the nearest, {self._path.name}:{nearest.node.line}, {'; '.join(found)}"
        return CannotRun(message, call.location, f"if the change is meant, {RECORD_AGAIN}")

    def _distance(self, exchange: Exchange, sent: Sent) -> tuple[bool, bool, int, int]:
        """The same kind of call, then one that this case has yet to use, then the fewest and smallest changes."""
        found = list(exchange.differences(sent))
        changed_words = sum(len(set(str(one.wanted).split()) ^ set(str(one.sent).split())) for one in found)
        other_kind = exchange.is_for_model != isinstance(sent.model, str)
        return other_kind, exchange.uses > 0 or exchange not in self._of_case, len(found), changed_words

    def unused(self, cases: Sequence[Case]) -> Iterator[Finding]:
        """After a whole run. A case that did not pass may have stopped short of its calls."""
        stopped_short = {case.name for case in cases if case.status != "passed"}
        for name, exchanges in self._by_case.items():
            for exchange in exchanges:
                if not exchange.uses and name not in stopped_short:
                    message = f'this recording of the case "{name}" was not used'
                    yield Finding("warning", "unused-recording", message, exchange.node.location, RECORD_AGAIN)
