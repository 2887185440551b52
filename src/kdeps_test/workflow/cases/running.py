"""Makes the attempts at one case: sends each step within its time, and checks what was observed."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun, InputError, TimedOut, crash
from kdeps_test.frozen import frozen
from kdeps_test.golang.durations import Duration
from kdeps_test.results import Case, Finding
from kdeps_test.suites import Starting
from kdeps_test.system import processes
from kdeps_test.workflow.cases.accidents import hidden_by_escapes, unexpected_error
from kdeps_test.workflow.cases.checks import Mismatch
from kdeps_test.workflow.cases.judges import Judges
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.observation import Inside, Observation, Sender
from kdeps_test.workflow.cases.script import CaseStep, Script
from kdeps_test.workflow.cases.transcript import transcript
from kdeps_test.workflow.cases.verdict import Attempt, verdict
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

MAX_REPEAT = 1000


@frozen
class CaseRun:
    """A case's result, and all that was observed on the way to it."""

    case: Case
    observations: Sequence[Observation]  # one for each request, in order


class CaseRunner:
    """For the main thread of a process of its own, since a timeout is a signal."""

    def __init__(
        self,
        workflow: Workflow,
        runtime: Runtime,
        sender: Sender,
        token: str,
        traps: Callable[[], Sequence[Finding]],
        verbose: bool = False,
    ) -> None:
        self._runtime = runtime
        self._sender = sender
        self._token = token
        self._traps = traps
        self._verbose = verbose
        self._judges = Judges(workflow, runtime)
        runtime.secrets.add_stock_passwords(_variables_read(workflow, runtime.environ))

    def run(self, position: int, script: Script) -> CaseRun:
        """`position` is the case's place in the suite's plan."""
        outbound = self._runtime.outbound
        outbound.start_case(script.name)
        if script.repeat > MAX_REPEAT:
            error = CannotRun(f"`repeat` is over the limit of {MAX_REPEAT:,} runs", help="lower it")
            return CaseRun(verdict(script, [Attempt(error=error)], (), self._traps), ())
        self._add_stubs(script.stubs)
        with self._sender.turn():
            attempts = [self._attempt(position, script) for _ in range(script.repeat)]
        # A stub's `times` counts over all the attempts, so its demands are checked once.
        demands = [Mismatch(each.message, each.location, cause=each.cause) for each in outbound.unmet_demands()]
        observations = [observation for attempt in attempts for observation in attempt.observations]
        case = verdict(script, attempts, demands, self._traps)
        if self._verbose:
            case.transcript = transcript(observations, self._runtime.secrets)
        return CaseRun(case, observations)

    def _add_stubs(self, stubs: Sequence[Node]) -> None:
        if stubs and self._sender.sees_calls:
            self._runtime.outbound.add_stubs(stubs)

    def _attempt(self, position: int, script: Script) -> Attempt:
        attempt = Attempt()
        try:
            if script.is_scenario:
                self._sender.forget()
            for step in script.steps(self._token):
                attempt.step, attempt.step_title = step, step.title
                self._add_stubs(step.stubs)
                self._runtime.secrets.learn_exchange(step.request.target, step.request.headers, step.request.body)
                answer = self._send(position, step, attempt)
                if answer:
                    self._check(position, script, step, answer, attempt)
                if attempt.mismatches or attempt.accident:
                    break
                attempt.step_title = ""
        except (CannotRun, InputError) as error:
            attempt.error = error
        except Exception as error:
            attempt.error = crash(error)
        return attempt

    def _send(self, position: int, step: CaseStep, attempt: Attempt) -> Answer | None:
        """Adds an observation to the attempt however the request ends. None stands for a timeout."""
        starting = Starting(position, step.timeout / 1e9, _timeout_message(step.timeout))
        inside, answer, timer = Inside(Trace(keeps_outputs=self._verbose)), None, None
        self._runtime.outbound.take_calls()  # an earlier judge's are no part of this request
        with processes.scope(f"case-{position}") as tag:
            try:
                with self._runtime.time_limit(starting) as timer:
                    answer = self._sender.send(step.request, inside)
            except TimedOut:
                processes.stop(tag)
                answer = None
                attempt.mismatches.append(Mismatch(starting.timeout_message, step.location))
            finally:
                calls = self._runtime.outbound.take_calls()
                seconds = timer.seconds if timer else 0.0  # the time may be up before the block is entered
                attempt.observations.append(Observation(step.request, answer, inside, calls, seconds))
        return answer

    def _check(self, position: int, script: Script, step: CaseStep, answer: Answer, attempt: Attempt) -> None:
        """As in kdeps, the judges are asked only if the assertions pass, and then all of them."""
        # Captures come first, so that a captured credential is masked even in the report of a failure.
        missing = [capture(answer) for capture in step.captures]
        mismatches = list(filter(None, (check(answer) for check in step.checks)))
        if mismatches:  # a message may show a value apart from the name that gives it away
            told = " ".join(mismatch.message for mismatch in mismatches).lower()
            shown = {name: value for name, value in answer.headers.items() if name in told}
            self._runtime.secrets.learn_exchange(headers=shown, body=answer.body)
        unexpected = None
        if not mismatches:
            unexpected = unexpected_error(answer, [*step.checks, *self._judges.grader_checks(step)], step.location)
            # After an error answer, that a value is missing from it is no news.
            mismatches = [] if unexpected else list(filter(None, missing))
        attempt.mismatches += mismatches if script.is_scenario else mismatches[:1]
        if mismatches:
            return
        attempt.accident = step.accident or unexpected or hidden_by_escapes(answer, step.judges)
        if any(judge.criteria for judge in step.judges):
            self._runtime.emit(Starting(position, math.inf, ""))  # judges are outside the timeout
            self._runtime.secrets.learn_exchange(body=answer.body)  # their feedback may quote it
        for judge in step.judges:
            ruling = self._judges.rule(judge, step, answer)
            attempt.reviews.append(ruling.review)
            attempt.accident = attempt.accident or ruling.accident
            if ruling.mismatch:
                attempt.mismatches.append(ruling.mismatch)


@cache
def _timeout_message(nanoseconds: int) -> str:
    return f"timed out after {Duration(nanoseconds)}"


def _variables_read(workflow: Workflow, environ: Mapping[str, str]) -> dict[str, str]:
    """The variables that the workflow's resources name, in an expression, a command or a script."""
    texts = [text for resource in workflow.all_resources() for text in resource.node.texts()]
    words = set(re.findall(r"\w+", " ".join(texts)))
    return {name: value for name, value in environ.items() if name in words}
