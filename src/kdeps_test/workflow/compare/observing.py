"""Runs a case to its end whatever its answers are, and notes which of its expectations they meet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun
from kdeps_test.workflow.cases.comparison import without_ids_and_times
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.observation import Inside, Observation
from kdeps_test.workflow.cases.running import CaseRunner
from kdeps_test.workflow.cases.script import CaseStep, Script
from kdeps_test.workflow.cases.verdict import Attempt
from kdeps_test.workflow.compare.records import Expectation, ObservedCase, Position, WrittenCase
from kdeps_test.workflow.compare.written_cases import demands
from kdeps_test.workflow.outbound.calls import Outgoing
from kdeps_test.workflow.outbound.exchanges import CannedExchange
from kdeps_test.workflow.outbound.matching import differences
from kdeps_test.workflow.outbound.sent import Sent
from kdeps_test.workflow.settings import SuiteSettings


class CaseObserver(CaseRunner):
    _attempts: list[Attempt]
    _unmet: list[set[Position]]  # for each attempt

    def observe(self, position: int, script: Script, case: WrittenCase, settings: SuiteSettings) -> ObservedCase:
        """`case` describes the script, and `settings` are those of the revision that it comes from."""
        self._attempts, self._unmet = [], []
        result = self.run(position, script)
        answered = [self._portable(each) for each in self._attempts[0].observations] if self._attempts else []
        stopped = result.case.message if result.case.status == "error" else ""
        failed = [bool(unmet or attempt.mismatches) for attempt, unmet in zip(self._attempts, self._unmet, strict=True)]
        fails = bool(failed) and failed.count(False) / len(failed) < script.threshold
        unmet: set[Position] = set().union(*self._unmet) if fails else set()
        if not stopped:
            unmet.update(self._unmet_demands(script, case, settings, result.observations))
        return ObservedCase(position, answered, frozenset(unmet), fails, stopped.partition("\n")[0])

    def _unmet_demands(
        self, script: Script, case: WrittenCase, settings: SuiteSettings, observations: Sequence[Observation]
    ) -> Iterator[Position]:
        asked = list(demands(script, settings))
        sent = [Sent.of(outgoing.call) for each in observations for outgoing in each.calls]
        reported = {demand.location for demand in self._runtime.outbound.unmet_demands()}
        for index, (demand, stub) in enumerate(asked, len(case.steps[-1].expectations) - len(asked)):
            if demand.location in reported or (stub in settings.stubs and not _is_met(demand, stub, sent)):
                yield len(case.steps) - 1, index

    def _attempt(self, position: int, script: Script) -> Attempt:
        self._unmet.append(set())
        self._attempts.append(super()._attempt(position, script))
        return self._attempts[-1]

    def _check(self, position: int, script: Script, step: CaseStep, answer: Answer, attempt: Attempt) -> None:
        """Only a value that cannot be captured ends the attempt, since later steps need it."""
        attempt.mismatches += filter(None, [capture(answer) for capture in step.captures])
        self._runtime.secrets.learn_exchange(headers=answer.headers, body=answer.body)
        number = len(attempt.observations) - 1
        self._unmet[-1].update((number, index) for index, is_met in enumerate(self._met(step, answer)) if not is_met)

    def _met(self, step: CaseStep, answer: Answer) -> Iterator[bool]:
        """In the order in which `written_cases` lists a step's expectations."""
        yield from (check(answer) is None for check in step.checks)
        for judge in step.judges:
            yield from (check(answer) is None for check in self._judges.grader_checks(replace(step, judges=[judge])))
            if judge.criteria:
                rejected = False
                with suppress(CannotRun):  # a live judge is not asked, and so is not known to object
                    rejected = self._judges.rule(judge._replace(graders=()), step, answer).mismatch is not None
                yield not rejected

    def _portable(self, observation: Observation) -> Observation:
        """The observation without what cannot leave this process, and without the paths of this trial."""
        answer = observation.answer
        if answer:
            body = answer.body.replace(bytes(self._runtime.scratch), b"(scratch)")
            headers = {name: without_ids_and_times(value) for name, value in answer.headers.items()}
            answer = Answer(answer.status, headers, body)
        return Observation(observation.request, answer, Inside(), list(map(_portable_call, observation.calls)), 0.0)


def _portable_call(outgoing: Outgoing) -> Outgoing:
    call = outgoing.call
    chat = call.chat and call.chat._replace(answer=_unavailable, connect=_unavailable)
    return Outgoing(call._replace(chat=chat, environ=None), outgoing.source)


def _unavailable(*_: object) -> str:
    raise CannotRun("a call that was only observed cannot be made")


def _is_met(demand: Expectation, written: Node, sent: Sequence[Sent]) -> bool:
    """For a stub of the whole suite, in whose place that of the other revision may have answered."""
    stub = CannedExchange(written)
    matching = [request for request in sent if not any(stub.differences(request))]
    if demand.operator == "times":  # which is 0, since no other count belongs to one case
        return not matching
    return not any(any(differences(demand.value, request)) for request in matching)
