"""How two runs of one request differ in status, body and outgoing requests, with ids and times set aside."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.observation import Observation
from kdeps_test.workflow.outbound.calls import Outgoing
from kdeps_test.workflow.outbound.sent import ABSENT, Sent, compact_json, json_of
from kdeps_test.workflow.outbound.varying import Varying

NOTHING = "(nothing)"

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d| [+-]\d{4} \w+(?: m=[+-][\d.]+)?)?")
# A clock reading in seconds or a finer unit, from the years 2023 to 2033.
_UNIX_TIME = re.compile(r"(?<![\d.])1[7-9]\d{8}(?:\d{3}){0,3}(?:\.\d+)?(?!\d)")
_UPLOAD = re.compile(r"(?:/[\w.-]{1,255}){1,20}/[0-9a-f]{16}_")  # the temporary place of an uploaded file
# An HTTP library adds these by itself.
_TRANSPORT_HEADERS = ("Accept-Encoding", "Connection", "Content-Length", "Host")


@frozen
class Difference:
    """One thing that the two runs did differently. Each side is text to show, or `NOTHING`."""

    subject: str  # `the status`, `the body at $.data.total`, `the request POST https://...`
    first: str
    second: str


def compare(first: Observation, second: Observation, varying: Varying | None = None) -> list[Difference]:
    """All the differences, those of the answer first. `varying` names further parts of requests to set aside."""
    varying = varying or Varying()
    return [
        *_in_answers(first.answer, second.answer),
        *_in_calls(_requests(first.calls, varying), _requests(second.calls, varying)),
    ]


def without_ids_and_times(text: str) -> str:
    for pattern, mark in ((_UPLOAD, "(upload)"), (_UUID, "(id)"), (_TIME, "(time)"), (_UNIX_TIME, "(time)")):
        text = pattern.sub(mark, text)
    return text


def _in_answers(first: Answer | None, second: Answer | None) -> Iterator[Difference]:
    if first is None or second is None:
        if first or second:
            yield Difference("the answer", _whole_answer(first), _whole_answer(second))
        return
    if first.status != second.status:
        yield Difference("the status", _whole_answer(first), _whole_answer(second))
        return
    in_data = list(_in_data("the body", _data_or_text(first.text), _data_or_text(second.text)))
    if in_data:
        yield from in_data
    elif without_ids_and_times(first.text) != without_ids_and_times(second.text):
        # The same data, written differently: an assertion on the text would notice.
        yield Difference("the text of the body", first.text, second.text)


def _whole_answer(answer: Answer | None) -> str:
    return f"{answer.status} {answer.text.strip()}" if answer else NOTHING


def _data_or_text(text: str) -> Any:
    data = json_of(text)
    return text if data is ABSENT else data


def _in_data(subject: str, first: Any, second: Any) -> Iterator[Difference]:
    """A difference for each innermost value, in the order of the document."""
    pending = [("$", first, second)]
    while pending:
        path, one, other = pending.pop()
        if isinstance(one, dict) and isinstance(other, dict):
            inner = [(f"{path}.{key}", one.get(key, ABSENT), other.get(key, ABSENT)) for key in one | other]
            pending += reversed(inner)
        elif isinstance(one, list) and isinstance(other, list):
            pairs = zip_longest(one, other, fillvalue=ABSENT)
            pending += reversed([(f"{path}[{index}]", *pair) for index, pair in enumerate(pairs)])
        elif without_ids_and_times(_shown(one)) != without_ids_and_times(_shown(other)):
            yield Difference(subject if path == "$" else f"{subject} at {path}", _shown(one), _shown(other))


def _shown(value: Any) -> str:
    return NOTHING if value is ABSENT else compact_json(value)


@frozen
class _Request:
    title: str
    parts: dict[str, Any]


def _requests(calls: Sequence[Outgoing], varying: Varying) -> list[_Request]:
    """A model's address and headers are left out, and so is the system message that an engine words itself."""
    requests = []
    for outgoing in calls:
        chat = outgoing.call.chat
        sent = varying.in_request(Sent.of(outgoing.call).without_guidance(chat.guidance if chat else ""))
        parts: dict[str, Any] = {"body": _data_or_text(sent.body)}
        if not chat:
            headers = sent.steady_headers.items()
            parts["headers"] = {name: value for name, value in headers if name not in _TRANSPORT_HEADERS}
        requests.append(_Request(without_ids_and_times(sent.title), parts))
    return requests


def _in_calls(first: Sequence[_Request], second: Sequence[_Request]) -> Iterator[Difference]:
    """Order does not count, since kdeps may run independent resources in any order."""
    only_first, only_second = _without(first, second), _without(second, first)
    for title in dict.fromkeys(request.title for request in (*only_first, *only_second)):
        ones = [request for request in only_first if request.title == title]
        others = [request for request in only_second if request.title == title]
        for one, other in zip_longest(ones, others):
            if one and other:
                for part in one.parts:
                    yield from _in_data(f"the {part} sent in {title}", one.parts[part], other.parts[part])
            else:
                yield Difference("the outgoing requests", title if one else NOTHING, title if other else NOTHING)


def _without(requests: Sequence[_Request], others: Sequence[_Request]) -> list[_Request]:
    """The requests that are left when each of the others has cancelled one like it."""
    counts = Counter(map(_identity, others))
    left = []
    for request in requests:
        counts[_identity(request)] -= 1
        if counts[_identity(request)] < 0:
            left.append(request)
    return left


def _identity(request: _Request) -> str:
    return without_ids_and_times(json.dumps([request.title, request.parts], sort_keys=True))
