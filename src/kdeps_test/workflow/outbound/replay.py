"""Answer calls from a workflow's recordings. Nothing here goes live."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

from kdeps_test.errors import CannotRun
from kdeps_test.frozen import frozen
from kdeps_test.results import Case, Finding, Location
from kdeps_test.secrets.known import REDACTED, Secrets
from kdeps_test.workflow.outbound.calls import Call
from kdeps_test.workflow.outbound.exchanges import CannedExchange, take_turn
from kdeps_test.workflow.outbound.index import Index
from kdeps_test.workflow.outbound.matching import UnmatchedPart
from kdeps_test.workflow.outbound.recording_file import RECORD_AGAIN, RecordingFile
from kdeps_test.workflow.outbound.sent import Sent
from kdeps_test.workflow.outbound.varying import Varying

IF_IT_VARIES = "name a part that changes with each run under `vary` in the settings, or stub the call"
_DIFFERENCES_SHOWN = 3
_COMPARED_FOR_NEAREST = 20  # of each kind of candidate


@frozen
class Miss:
    """A request that no recording answers. `diff` holds the lines in which it differs from the nearest."""

    title: str
    location: Location | None
    diff: tuple[str, ...]


class Replay:
    def __init__(self, file: RecordingFile, varying: Varying) -> None:
        """Raises `InputError` for a faulty recording."""
        self.file = file
        self.first_misses: dict[str, Miss] = {}  # by case
        self._varying = varying
        self._by_case = {
            name: [CannedExchange(node, version=file.version) for node in nodes] for name, nodes in file.cases.items()
        }
        for exchange in self._exchanges():
            exchange.request = varying.in_recording(exchange.request)
        self._case = ""
        self._of_case = Index(())

    def start_case(self, name: str) -> None:
        self._case = name
        self._of_case = Index(self._by_case.get(name, ()))

    def find(self, call: Call, secrets: Secrets) -> CannedExchange:
        """The recording that answers the call. A miss raises `CannotRun`.

        Another case's recording serves too: a case may be renamed, or run without the one that filled a cache.
        """
        found = self.find_in_case(call, secrets) or self._find_in(self._of_all, call, secrets)
        if found is None:
            raise self._miss(call, secrets)
        return found

    def find_in_case(self, call: Call, secrets: Secrets) -> CannedExchange | None:
        return self._find_in(self._of_case, call, secrets)

    def unused(self, cases: Sequence[Case]) -> Iterator[Finding]:
        """Warnings after a whole run. A case that did not pass may have stopped short of its calls."""
        stopped_short = {case.name for case in cases if case.status != "passed"}
        for name, exchanges in self._by_case.items():
            for exchange in exchanges:
                if not exchange.uses and name not in stopped_short:
                    message = f'this recording of the case "{name}" was not used'
                    yield Finding("warning", "unused-recording", message, exchange.node.location, RECORD_AGAIN)

    @cached_property
    def _of_all(self) -> Index:
        return Index(self._exchanges())

    def _exchanges(self) -> Iterator[CannedExchange]:
        for exchanges in self._by_case.values():
            yield from exchanges

    def _find_in(self, index: Index, call: Call, secrets: Secrets) -> CannedExchange | None:
        if not index.groups:
            return None
        for sent in self._forms(call):
            if found := _answering(index, sent):
                return found
            # A secret of several words fits the mark in a recording only once it is a mark itself.
            cleaned = sent.without_secrets(secrets)
            if cleaned != sent and (found := _answering(index, cleaned)):
                return found
        return None

    def _forms(self, call: Call) -> Iterator[Sent]:
        """The request as it is recorded; then with the engine's system message, which version 1 kept."""
        sent = Sent.of(call)
        guidance = call.chat.guidance if call.chat else ""
        yield self._varying.in_request(sent.without_guidance(guidance))
        if guidance:
            yield self._varying.in_request(sent)

    def _miss(self, call: Call, secrets: Secrets) -> CannotRun:
        scrub = partial(secrets.remove, mark=REDACTED)
        forms = [sent.without_secrets(secrets) for sent in self._forms(call)]
        title, name = forms[0].title, self.file.path.name
        if not self._of_all.groups:
            self.first_misses.setdefault(self._case, Miss(title, call.location, ()))
            message = f"there is no recording of {title}: {name} is missing or empty"
            return CannotRun(message, call.location, RECORD_AGAIN)
        nearest, found = self._nearest(forms)
        diff = [line for difference in found[:_DIFFERENCES_SHOWN] for line in difference.labelled_lines(scrub)]
        if len(found) > _DIFFERENCES_SHOWN:
            diff.append(f"and {len(found) - _DIFFERENCES_SHOWN} more")
        self.first_misses.setdefault(self._case, Miss(title, call.location, tuple(diff)))
        heading = f"there is no recording of {title}; the nearest, {name}:{nearest.node.line}, differs in:"
        advice = f"if the change is meant, {RECORD_AGAIN}; {IF_IT_VARIES}"
        return CannotRun("\n".join([heading, *diff]), call.location, advice)

    def _nearest(self, forms: Sequence[Sent]) -> tuple[CannedExchange, list[UnmatchedPart]]:
        """The same kind of call, then one that this case has yet to use, then the fewest and smallest changes."""
        own = (exchange for exchange in self._by_case.get(self._case, ()) if not exchange.uses)
        awaited = list(islice(own, _COMPARED_FOR_NEAREST))
        similar = self._of_all.candidates(forms[0])[:_COMPARED_FOR_NEAREST]
        others = [group[0] for group in (*similar, *self._of_all.groups[:_COMPARED_FOR_NEAREST])]
        is_chat = forms[0].is_chat
        choices = (
            [exchange for exchange in awaited if exchange.is_for_model == is_chat]
            or [exchange for exchange in others if exchange.is_for_model == is_chat]
            or others
        )
        compared = [(exchange, list(exchange.differences(sent))) for exchange in choices for sent in forms]
        return min(compared, key=lambda pair: _size(pair[1]))


def _answering(index: Index, sent: Sent) -> CannedExchange | None:
    fitting = [group for group in index.candidates(sent) if not any(group[0].differences(sent))]
    if len(fitting) == 1:
        return take_turn(fitting[0])
    return take_turn(sorted((exchange for group in fitting for exchange in group), key=lambda each: each.node.line))


def _size(found: Sequence[UnmatchedPart]) -> tuple[int, int]:
    changed_words = sum(len(set(str(one.wanted).split()) ^ set(str(one.sent).split())) for one in found)
    return len(found), changed_words
