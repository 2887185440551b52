"""A case's judges: each runs its graders on the raw body, and then asks a model if it has criteria."""

from __future__ import annotations

import re
from functools import partial

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.json import encode
from kdeps_test.results import Review
from kdeps_test.workflow.cases.checks import Accident, Check, Mismatch
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.script import CaseStep
from kdeps_test.workflow.judging import graders
from kdeps_test.workflow.judging.review_texts import REPLY_KEYS, read_review, review_prompt
from kdeps_test.workflow.model import CaseRequest, Workflow
from kdeps_test.workflow.model.judges import Grader, Judge
from kdeps_test.workflow.runtime.runtime import Runtime

# An envelope's id and time differ in every run. Left in a prompt, they would keep its recording from ever replaying.
_ID_AND_TIME = re.compile(r'"requestID":"[^"]*","timestamp":"[^"]*"')
_FIXED_ID_AND_TIME = '"requestID":"(id)","timestamp":"(time)"'
_ASK_FOR_A_VERDICT = (
    'the reply must be a bare JSON object such as {"approved": true}, with no code fence; '
    "choose a judgeModel that follows this, or put a stub with such a `reply` first, "
    "with `request: {prompt: reply with JSON only}`"
)


@frozen
class Ruling:
    """One judge's review, and what it means for the case."""

    review: Review
    mismatch: Mismatch | None = None
    accident: Accident | None = None


class Judges:
    def __init__(self, workflow: Workflow, runtime: Runtime) -> None:
        self._workflow = workflow
        self._runtime = runtime

    def rule(self, judge: Judge, step: CaseStep, answer: Answer) -> Ruling:
        """Raises `CannotRun` if the model cannot be had."""
        for grader in judge.graders:
            if mismatch := self._grade(grader, answer):
                rejection = Review(str(judge.name), "rejected", mismatch.message)
                return Ruling(rejection, Mismatch(f"judge {judge.name}: {mismatch.message}", grader.location))
        review = self._ask(judge, step, answer) if judge.criteria else Review(str(judge.name), "approved", "")
        if review.verdict == "rejected":
            return Ruling(review, Mismatch(f"judge {judge.name}: {review.feedback or 'rejected'}", judge.location))
        if review.verdict == "unreadable":
            message = f"judge {judge.name}: the model's reply holds no verdict, which kdeps would take for approval"
            return Ruling(review, accident=Accident(message, judge.location, _ASK_FOR_A_VERDICT))
        return Ruling(review)

    def grader_checks(self, step: CaseStep) -> list[Check]:
        return [partial(self._grade, grader) for judge in step.judges for grader in judge.graders]

    def _grade(self, grader: Grader, answer: Answer) -> Mismatch | None:
        feedback = graders.grade(grader, answer.text, self._runtime.now)
        return Mismatch(feedback, grader.location) if feedback else None

    def _ask(self, judge: Judge, step: CaseStep, answer: Answer) -> Review:
        # A workflow without judges or chats never needs the protocols.
        from kdeps_test.workflow.actions.chat.reviews import ask_for_json  # noqa: PLC0415

        assert step.judge_model, "loading refuses criteria without a judgeModel"
        output = _ID_AND_TIME.sub(_FIXED_ID_AND_TIME, answer.text)
        try:
            reply = ask_for_json(
                self._workflow,
                self._runtime,
                model=step.judge_model.name,
                backend=step.judge_model.backend,
                prompt=review_prompt(judge, _as_json(step.written), output),
                keys=REPLY_KEYS,
                location=judge.location,
            )
        except ResourceError as error:
            return Review(str(judge.name), "rejected", f"review failed: {error.message}")
        return read_review(judge, reply)


def _as_json(request: CaseRequest) -> str:
    query = request.query or None
    return encode({"body": request.body, "method": request.method, "path": request.path, "query": query})
