"""Builds the steps of one run through a scenario, each with the values that the earlier ones captured."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun, InputError
from kdeps_test.frozen import frozen
from kdeps_test.golang.durations import parse_duration
from kdeps_test.secrets.known import Secrets
from kdeps_test.workflow.cases.accidents import empty_assertion
from kdeps_test.workflow.cases.checks import Check
from kdeps_test.workflow.cases.script import CaseStep
from kdeps_test.workflow.model import Text
from kdeps_test.workflow.model.judges import Grader, Judge, JudgeModel
from kdeps_test.workflow.outbound.exchanges import CannedExchange
from kdeps_test.workflow.scenarios.assertions import check_builders
from kdeps_test.workflow.scenarios.captures import Cookies, Keep, build_capture
from kdeps_test.workflow.scenarios.placeholders import (
    PENDING,
    NotCapturedYet,
    Values,
    as_literal,
    as_text,
    check_names,
    fill,
    fill_pattern,
    fill_text,
    written_value,
)
from kdeps_test.workflow.scenarios.requests import build_request
from kdeps_test.workflow.scenarios.schema import fill_checked

_DEFAULT_TIMEOUT = 30 * 10**9


@frozen
class WrittenStep:
    """A step of the file, with what it takes from around it."""

    node: Node
    given: Node | None  # the `with` of the `use` that brought it in
    judges: Sequence[Node]
    judge_model: Node | None
    timeout: Node | None


@frozen
class WrittenScenario:
    """A scenario of the file, with one of its rows."""

    steps: Sequence[WrittenStep]
    row: dict[str, Any]


def check_steps(steps: Sequence[WrittenStep], row: dict[str, Any]) -> None:
    """Refuse what is wrong whatever the answers will be. Raises `InputError`."""
    outer = Values(row)
    for step in steps:
        if step.given:
            check_names(step.given, outer.names())
        values = _with_given(step, outer)
        for node in (step.node, *step.judges, *filter(None, (step.judge_model, step.timeout))):
            check_names(node, values.names())
        builders: list[Callable[[Values], object]] = [
            partial(build_request, step.node.value["request"], token=""),
            *check_builders(step.node.get("assert")),
            partial(_captures, step, keep=lambda *_: None),
            partial(build_stubs, step.node),
            partial(_judges, step),
            partial(_timeout, step.timeout),
        ]
        for build in builders:
            try:
                with suppress(NotCapturedYet):
                    build(values)
            except CannotRun as error:
                raise InputError(error.message, error.location, error.help) from None
        capture = step.node.get("capture")
        outer.captured.update(dict.fromkeys(capture.value if capture else (), PENDING))


def run_through(steps: Sequence[WrittenStep], row: dict[str, Any], secrets: Secrets, token: str) -> Iterator[CaseStep]:
    """`secrets` is shown each captured value under both its names."""
    outer, cookies = Values(row), Cookies()

    def keep(name: str, key: str, value: Any) -> None:
        secrets.learn(as_text({name: value, key: value}))
        outer.captured[name] = value

    for number, step in enumerate(steps, 1):
        values = _with_given(step, outer)
        written, request = build_request(step.node.value["request"], values, token)
        judges = _judges(step, values)
        yield CaseStep(
            location=step.node.location,
            written=written,
            request=cookies.added_to(request),
            checks=[build(values) for build in check_builders(step.node.get("assert"))],
            timeout=_timeout(step.timeout, values),
            judges=judges,
            judge_model=_judge_model(step.judge_model, values),
            accident=empty_assertion((), judges),
            captures=[partial(cookies.keep, request), *_captures(step, values, keep)],
            stubs=build_stubs(step.node, values),
            title=_title(number, step, values) if len(steps) > 1 else "",
        )


def build_stubs(holder: Node, values: Values) -> list[Node]:
    """The `stubs` of a scenario or a step. Raises `InputError`."""
    written = holder.get("stubs")
    if not written:
        return []
    stubs = [fill_checked(node, values, "exchange") for node in written.value]
    for stub in stubs:
        CannedExchange(stub)  # refuses a stub that contradicts itself
    return stubs


def _with_given(step: WrittenStep, outer: Values) -> Values:
    given, from_captures = {}, set()
    entries = step.given.children() if step.given else []
    for name, node in entries:
        if outer.is_captured(node):
            from_captures.add(str(name))
        try:
            given[str(name)] = written_value(fill(node, outer))
        except NotCapturedYet:
            given[str(name)] = PENDING
    return replace(outer, given=given, from_captures=frozenset(from_captures))


def _title(number: int, step: WrittenStep, values: Values) -> str:
    name = _text(step.node, "name", values)
    return f"step {number} ({name})" if name else f"step {number}"


def _captures(step: WrittenStep, values: Values, keep: Keep) -> list[Check]:
    capture = step.node.get("capture")
    entries = capture.value if capture else {}
    return [build_capture(name, node, values, keep) for name, node in entries.items()]


def _timeout(node: Node | None, values: Values) -> int:
    if node is None:
        return _DEFAULT_TIMEOUT
    text = fill_text(node, values)
    with suppress(ValueError):
        nanoseconds = int(parse_duration(text))
        if nanoseconds > 0:
            return nanoseconds
    raise InputError(f'invalid timeout "{text}"', text.location, "use a positive duration, such as 500ms or 30s")


def _judges(step: WrittenStep, values: Values) -> list[Judge]:
    judges = []
    for node in step.judges:
        name, graders = _text(node, "name", values), node.get("graders")
        if not (node.get("criteria") or graders):
            raise InputError(f'judge "{name}" needs criteria or graders', node.location, "add one of them")
        if node.get("criteria") and not step.judge_model:
            advice = "add `judgeModel: {name: ...}` beside `judges`"
            raise InputError(f'judge "{name}" has criteria: set judgeModel.name', node.location, advice)
        written = graders.value if graders else ()
        built = tuple(_grader(grader, values) for grader in written)
        criteria = _text(node, "criteria", values)
        judges.append(Judge(name, criteria, built, allowed_tools=(), max_rounds=0, location=node.location))
    return judges


def _grader(node: Node, values: Values) -> Grader:
    kind, written = _text(node, "kind", values), node.get("pattern")
    if written is None:
        pattern = Text("", node.location)
    elif kind == "regex":
        pattern = fill_pattern(written, values)
    else:
        pattern = fill_text(written, values, as_literal if kind in ("json", "expr") else as_text)
    return Grader(kind, pattern, node.location)


def _judge_model(node: Node | None, values: Values) -> JudgeModel | None:
    return JudgeModel(_text(node, "name", values), _text(node, "backend", values), node.location) if node else None


def _text(holder: Node, key: str, values: Values) -> Text:
    node = holder.get(key)
    return fill_text(node, values) if node else Text("", holder.location)
