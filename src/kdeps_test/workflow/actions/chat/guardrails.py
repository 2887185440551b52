"""A chat's judges, which review its answer and have it written again. They never fail the resource."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.workflow.actions.chat.conversation import converse
from kdeps_test.workflow.actions.chat.messages import Message
from kdeps_test.workflow.actions.chat.question import Question
from kdeps_test.workflow.actions.chat.reviews import for_json
from kdeps_test.workflow.actions.chat.spec import Chat
from kdeps_test.workflow.actions.chat.values import text_at
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.judging import graders
from kdeps_test.workflow.judging.review_texts import REPLY_KEYS, read_review, review_prompt
from kdeps_test.workflow.model import Action, Judge

MAX_REVIEWS = 2  # the answer after that many rejections is the output, unreviewed
_DIRECTIVE = "Your last answer was rejected in review. Answer again, and deal with this feedback:"

Answer = Callable[[Sequence[Message]], Any]  # asks the chat's own question, with these messages after it


def reviewed_answer(
    answer: Answer, question: Question, prompt: str, action: Action[Chat], context: ActionContext
) -> Any:
    output = answer([])
    for _ in range(MAX_REVIEWS):
        text = text_at(output, "message", "content")
        objections = []
        for judge in question.chat.judges:
            feedback = _objection(judge, text, question, prompt, action, context)
            if feedback is not None:
                objections.append(f"- {judge.name}: {feedback}")
        if not objections:
            break
        output = answer([{"role": "user", "content": "\n".join([_DIRECTIVE, *objections])}])
    return output


def _objection(
    judge: Judge, text: str, question: Question, prompt: str, action: Action[Chat], context: ActionContext
) -> str | None:
    """The judge's feedback, or None if it approves. A review that fails, or cannot be read, approves."""
    if feedback := graders.first_failure(judge.graders, text, question.runtime.now):
        return feedback
    if not judge.criteria.strip():
        return None
    allowed = [tool for tool in question.tools if tool.name in judge.allowed_tools]
    asked = for_json(replace(question, tools=allowed), review_prompt(judge, prompt, text), REPLY_KEYS)
    asked = replace(asked, chat=replace(asked.chat, max_tool_rounds=judge.max_rounds))
    try:
        reply = text_at(converse(asked, action, context), "message", "content")
    except ResourceError as error:
        context.pass_over(
            ResourceError(f'the judge "{judge.name}" approves, as its review failed: {error.message}', judge.location)
        )
        return None
    review = read_review(judge, reply)
    if review.verdict == "unreadable":
        context.pass_over(
            ResourceError(f'the judge "{judge.name}" approves, as its reply is no verdict', judge.location)
        )
    return review.feedback if review.verdict == "rejected" else None
