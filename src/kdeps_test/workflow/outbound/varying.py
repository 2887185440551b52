"""The parts of a request that the settings allow to differ from its recording."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote_plus

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.workflow.outbound.calls import canonical_name
from kdeps_test.workflow.outbound.sent import ABSENT, Sent, compact_json, json_of, with_texts_changed

VARIES = "_VARIES_"


class Varying:
    """Puts one mark in place of each such part, in requests and recordings alike, so that the two are equal."""

    def __init__(self, entries: Iterable[Node] = ()) -> None:
        """The entries of `vary` have passed the schema. Raises `InputError`."""
        named: dict[str, list[Node]] = {"query": [], "header": [], "json": [], "text": []}
        for entry in entries:
            for kind, node in entry.children():
                named[str(kind)].append(node)
        self._is_empty = not any(named.values())
        self._parameters = {node.text for node in named["query"]}
        self._headers = {canonical_name(node.text) for node in named["header"]}
        self._paths = [_json_path(node) for node in named["json"]]
        self._patterns = [_pattern(node) for node in named["text"]]

    def in_request(self, sent: Sent) -> Sent:
        if self._is_empty:
            return sent
        sent = replace(sent, url=self._in_url(sent.url), headers=self._in_headers(sent.headers))
        if sent.json is ABSENT:
            return replace(sent, body=self._in_body(sent.body))
        return sent.with_json(self._in_json(sent.json))

    def in_recording(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """The same for a recording's `request`, which may be older than the settings."""
        changes = {"url": self._in_url, "headers": self._in_headers, "json": self._in_json, "body": self._in_body}
        marked = dict(request)
        if not self._is_empty:
            for key in changes.keys() & request.keys():
                marked[key] = changes[key](request[key])  # type: ignore[operator]
        return marked

    def _in_url(self, url: str) -> str:
        address, mark, query = url.partition("?")
        return self._in_text(address + mark + self._in_parameters(query))

    def _in_parameters(self, query: str) -> str:
        pairs = []
        for pair in query.split("&"):
            name, equals, _ = pair.partition("=")
            pairs.append(f"{name}={VARIES}" if equals and unquote_plus(name) in self._parameters else pair)
        return "&".join(pairs)

    def _in_headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {
            name: VARIES if canonical_name(name) in self._headers else self._in_text(value)
            for name, value in headers.items()
        }

    def _in_body(self, body: str) -> str:
        data = json_of(body)
        return self._in_text(self._in_parameters(body)) if data is ABSENT else compact_json(self._in_json(data))

    def _in_json(self, data: Any) -> Any:
        root = [with_texts_changed(data, self._in_text)]  # in a list, so that `$` can be replaced like any other value
        for path in self._paths:
            places = [(0, *found.location) for found in path.find(root[0])]
            for *parents, last in sorted(places, key=len, reverse=True):  # a value before the one that holds it
                holder = root
                for step in parents:
                    holder = holder[step]
                holder[last] = VARIES
        return root[0]

    def _in_text(self, text: str) -> str:
        if not text.isascii() and re.search("[\ud800-\udfff]", text):  # bytes that are no text
            return text
        for pattern in self._patterns:
            text = VARIES.join(pattern.sub(VARIES, piece) for piece in text.split(VARIES))
        return text


def _json_path(node: Node) -> Any:
    import jsonpath_rfc9535  # noqa: PLC0415 - only `vary` needs it

    try:
        return jsonpath_rfc9535.compile(node.text)
    except jsonpath_rfc9535.JSONPathError as error:
        raise InputError(f"this is not a JSONPath: {error}", node.location, "write it like `$.meta.sent_at`") from None


def _pattern(node: Node) -> Any:
    import re2  # noqa: PLC0415 - only `vary` needs it

    options = re2.Options()
    options.log_errors = False
    try:
        pattern = re2.compile(node.text, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        advice = "write a regular expression as in Go, in single quotes"
        raise InputError(f"this is not a regular expression: {reason}", node.location, advice) from None
    if pattern.search(""):
        raise InputError("this pattern matches empty text", node.location, "use `+` in place of `*`")
    return pattern
