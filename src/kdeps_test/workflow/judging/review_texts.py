"""What a judge's model is asked, and how its reply is read."""

from __future__ import annotations

from typing import Any

from kdeps_test.golang.json import JsonError, decode
from kdeps_test.results import Review
from kdeps_test.workflow.model.judges import Judge

REPLY_KEYS = ("approved", "feedback")

_TRUE_TO_GO = ("1", "t", "T", "TRUE", "true", "True")
# Stubs that were written for kdeps recognise a review by the words "reply with JSON only".
_PROMPT = """\
You are the judge "{name}". Decide whether the candidate output meets these criteria:
{criteria}
Then reply with JSON only: {{"approved": true or false, "feedback": "your reason, briefly"}}

Original request:
{request}

Candidate output to review:
{output}"""


def review_prompt(judge: Judge, request: str, output: str) -> str:
    return _PROMPT.format(name=judge.name, criteria=judge.criteria.strip(), request=request, output=output)


def read_review(judge: Judge, reply: str) -> Review:
    """The verdict in a model's reply. kdeps approves where it is `unreadable`; the feedback is then the whole reply."""
    name = str(judge.name)
    try:
        data = decode(reply)
    except JsonError:
        return Review(name, "unreadable", reply)
    if data is None:
        return Review(name, "rejected", "the reply is null")
    if not isinstance(data, dict):
        return Review(name, "unreadable", reply)
    feedback = data["feedback"].strip() if isinstance(data.get("feedback"), str) else ""
    if data.get("approved") is not None:
        return Review(name, "approved" if _approves(data["approved"]) else "rejected", feedback)
    if feedback:
        return Review(name, "rejected", feedback)
    return Review(name, "unreadable", reply)


def _approves(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip() in _TRUE_TO_GO or value.strip().lower() == "yes"
    return value is True
