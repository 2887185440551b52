"""The checks under a step's `assert:`: those of a kdeps case, and `notContains`, `matches` and `schema`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from kdeps_test.documents.nodes import Node, dotted
from kdeps_test.errors import InputError
from kdeps_test.golang import regex
from kdeps_test.golang.json import encode
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.results import Location
from kdeps_test.workflow.cases import values as json_values
from kdeps_test.workflow.cases.accidents import ASK_FOR_SOMETHING, is_found_in_any_text
from kdeps_test.workflow.cases.assertions import check_body_contains, check_body_equals, check_header, check_status
from kdeps_test.workflow.cases.checks import Check, Mismatch
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.values import ABSENT, Shown, shown
from kdeps_test.workflow.model import Text
from kdeps_test.workflow.scenarios.json_schemas import Schema
from kdeps_test.workflow.scenarios.placeholders import Values, as_literal, as_text, fill, fill_pattern, fill_text
from kdeps_test.workflow.scenarios.schema import fill_checked
from kdeps_test.workflow.scenarios.selection import JsonPath, NotJson, Selected, document_of, parse_json

CheckBuilder = Callable[[Values], Check]  # raises `InputError`
ValueCheck = Callable[[Selected], Mismatch | None]


def check_builders(expected: Node | None) -> Iterator[CheckBuilder]:
    """One for each assertion, so that those which use no captured value can be built before anything runs."""
    if expected is None:
        return
    if status := expected.get("status"):
        yield partial(_status_check, status)
    for name, wanted in expected.entries("headers"):
        yield partial(_header_check, name, wanted)
    for word, wanted in expected.entries("body"):
        if word != "jsonPath":
            yield partial(_body_check, word, wanted)
    for _, entry in expected.entries("body", "jsonPath"):
        words = [word for word in entry.value if word != "path"]
        if not words:
            advice = "add one of: equals, contains, notContains, matches, schema, exists"
            raise InputError("this jsonPath entry checks nothing", entry.location, advice)
        yield from (partial(_path_check, entry, word) for word in words)


def _status_check(node: Node, values: Values) -> Check:
    return partial(check_status, fill_checked(node, values, "status").value, node.entry_location)


def _header_check(name: str, node: Node, values: Values) -> Check:
    filled_name = fill_text(Node(name, node.file, node.line, node.column), values)
    return partial(check_header, filled_name, _not_empty(fill_text(node, values)))


def _not_empty(text: Text) -> Text:
    if not text:
        raise InputError("this assertion has no value, so it checks nothing", text.location, "give it a text")
    return text


def _body_check(word: str, node: Node, values: Values) -> Check:
    """Texts are searched for in the raw body. `schema`, and `equals` with anything but a text, need it to be JSON."""
    if word == "contains":
        escaped = fill_text(node, values, lambda value, _: encode(as_text(value))[1:-1])
        return partial(_body_contains, _not_empty(fill_text(node, values)), escaped)
    if word == "notContains":
        return partial(_body_lacks, _not_empty(fill_text(node, values)))
    if word == "matches":
        return partial(_body_matches, _pattern(node, values))
    if word == "equals" and isinstance(fill(node, values).value, str):
        return partial(_body_equals, fill_text(node, values))
    return partial(_whole_document, _value_check(word, node, values), node.entry_location)


def _body_contains(wanted: Text, with_escapes: Text, answer: Answer) -> Mismatch | None:
    """A value that was filled in may stand in the body with JSON's escapes."""
    if with_escapes in answer.text or encode(wanted)[1:-1] in answer.text:
        return None
    return check_body_contains(wanted, answer)


def _body_lacks(unwanted: Text, answer: Answer) -> Mismatch | None:
    """An escape, such as kdeps' `\\u003c` for `<`, does not hide the text."""
    texts = [answer.text]
    with suppress(NotJson):
        texts += _searched_texts(document_of(answer))
    if not any(unwanted in text for text in texts):
        return None
    return Mismatch(f"response body contains {quote(unwanted)}", unwanted.location)


def _body_matches(pattern: Text, answer: Answer) -> Mismatch | None:
    if regex.matches(pattern, answer.text):
        return None
    return Mismatch(f"response body does not match {pattern}", pattern.location)


def _body_equals(wanted: Text, answer: Answer) -> Mismatch | None:
    with suppress(NotJson):
        if json_values.first_difference(parse_json(wanted), document_of(answer)) is None:
            return None
    return check_body_equals(wanted, answer)


def _whole_document(check: ValueCheck, location: Location, answer: Answer) -> Mismatch | None:
    try:
        mismatch = check(Selected((), document_of(answer)))
    except NotJson as error:
        return Mismatch(str(error), location)
    return replace(mismatch, message=f"response body: {mismatch.message}") if mismatch else None


def _path_check(entry: Node, word: str, values: Values) -> Check:
    node = entry.value[word]
    path = JsonPath(fill_text(entry.value["path"], values, as_literal))
    if word == "exists":
        look = partial(_exists, fill_checked(node, values, "flag").value, path, node.entry_location)
    else:
        list_may_pass = word == "equals" and path.selects_several
        look = partial(_every_value, _value_check(word, node, values), list_may_pass, path, node.entry_location)

    def check(answer: Answer) -> Mismatch | None:
        try:
            mismatch = look(answer)
        except NotJson as error:
            return Mismatch(str(error), node.entry_location)
        return replace(mismatch, message=f"jsonPath {quote(path.text)}: {mismatch.message}") if mismatch else None

    return check


def _exists(wanted: bool, path: JsonPath, location: Location, answer: Answer) -> Mismatch | None:
    found = path.select(answer)
    if bool(found) == wanted:
        return None
    message = f"expected exists={plain_print(wanted)}, found={plain_print(not wanted)}"
    if wanted:
        return replace(not_found(path, location, answer), message=message)
    return Mismatch(message, location, ABSENT, shown(found[0].value), json_path=found[0].steps)


def _every_value(
    check: ValueCheck, list_may_pass: bool, path: JsonPath, location: Location, answer: Answer
) -> Mismatch | None:
    """Each value that the path selects must pass. `equals` may instead give the list of them all."""
    found = path.select(answer)
    if not found:
        return not_found(path, location, answer)
    if list_may_pass and check(Selected((), [each.value for each in found])) is None:
        return None
    for each in found:
        if mismatch := check(each):
            place = f"at {dotted(('$', *each.steps))}, " if path.selects_several else ""
            return replace(mismatch, message=place + mismatch.message, actual=shown(each.value), json_path=each.steps)
    return None


def not_found(path: JsonPath, location: Location, answer: Answer) -> Mismatch:
    steps, remark = path.dead_end(answer)
    return Mismatch("path not found", location, remark=remark, json_path=steps)


def _value_check(word: str, node: Node, values: Values) -> ValueCheck:
    if word == "contains":
        return partial(_contains, _not_empty(fill_text(node, values)))
    if word == "notContains":
        return partial(_lacks, _not_empty(fill_text(node, values)))
    if word == "matches":
        return partial(_matches, _pattern(node, values))
    if word == "schema":
        return partial(_fits, Schema(fill(node, values)), node.entry_location)
    return partial(_equals, _json_value(fill(node, values)), node.entry_location)


def _pattern(node: Node, values: Values) -> Text:
    pattern = _not_empty(fill_pattern(node, values))
    try:
        regex.compile_regex(pattern)
    except regex.RegexError as error:
        raise InputError(str(error), pattern.location, "`matches` takes RE2, which has no lookaround") from None
    if is_found_in_any_text(pattern):
        raise InputError("this pattern matches every text, so it checks nothing", pattern.location, ASK_FOR_SOMETHING)
    return pattern


def _json_value(node: Node) -> Any:
    """The value as an answer would give it, so that 1.0 is 1."""
    if isinstance(node.value, str):
        return node.value
    try:
        return parse_json(as_text(node.plain()))
    except NotJson:
        raise InputError("JSON has no infinity and no NaN", node.entry_location, "put it in quotes") from None


def _equals(wanted: Any, location: Location, found: Selected) -> Mismatch | None:
    difference = json_values.first_difference(wanted, found.value)
    if difference is None:
        return None
    message = f"expected {as_literal(wanted, '')}, got {as_literal(found.value, '')}"
    return Mismatch(message, location, shown(wanted), remark=difference.describe(found.steps, as_in_go=False))


def _contains(wanted: Text, found: Selected) -> Mismatch | None:
    """The value as Go prints it counts too, as it does in a kdeps case."""
    if any(wanted in text for text in (*_searched_texts(found.value), plain_print(found.value))):
        return None
    message = f"{as_text(found.value)} does not contain {quote(wanted)}"
    return Mismatch(message, wanted.location, Shown(wanted, "substring"))


def _lacks(unwanted: Text, found: Selected) -> Mismatch | None:
    if not any(unwanted in text for text in _searched_texts(found.value)):
        return None
    return Mismatch(f"{as_text(found.value)} contains {quote(unwanted)}", unwanted.location)


def _matches(pattern: Text, found: Selected) -> Mismatch | None:
    text = as_text(found.value)
    if found.value is None:  # or a missing value would pass for a word
        return Mismatch(
            f"null is not a text, so it does not match {pattern}", pattern.location, Shown(pattern, "pattern")
        )
    if regex.matches(pattern, text):
        return None
    return Mismatch(f"{text} does not match {pattern}", pattern.location, Shown(pattern, "pattern"))


def _fits(schema: Schema, location: Location, found: Selected) -> Mismatch | None:
    complaint = schema.complaint(found.value)
    return Mismatch(complaint, location) if complaint else None


def _searched_texts(value: Any) -> list[str]:
    """The value as text or JSON, and each key and text inside it without JSON's escapes."""
    texts, pending = [as_text(value)], [value]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, dict):
            pending += [*part, *part.values()]
        elif isinstance(part, list):
            pending += part
    return texts
