"""How the editions of kdeps differ: one table, so that no other module compares versions."""

from __future__ import annotations

from typing import NamedTuple


class Edition(NamedTuple):
    name: str
    # A workflow's own resources may use `exec:`, `python:`, `httpClient:` and their kin. Components always may.
    native_actions: bool
    # `exec`, `python`, `http_request`, `sql` and others exist as components without an install.
    shipped_components: bool
    # A call has its own scope, `with` keeps lists and maps and takes the declared types, the inner `skip` and
    # `check` count, and `interface.output` sets the result. Otherwise inputs are text in the shared memory.
    scoped_component_calls: bool
    # `{{ a }} {{ b }}` is two blocks. Otherwise a string that opens and closes with braces is taken for one.
    several_blocks: bool
    # An `apiResponse` with headers reaches the HTTP layer whole, so that its headers and `success` count.
    response_headers: bool
    # `input` is always the function. Otherwise it is the body map in conditions, responses and commands.
    input_is_function: bool
    # `env(name, fallback)`, `fileExists`, `hmacSHA256`, `htmlText`, `htmlFind` and `request.rawBody` exist.
    later_functions: bool
    # A chat is one OpenAI-style request with the sampling settings, and all backends give the same output.
    uniform_chat: bool
    # A case's `timeout` and `jsonPath` entries are checked when the workflow loads, even if no case is to run.
    checks_case_details: bool


_NAMES = ("v2.15", "v2")
_BEHAVIOURS = {
    "native_actions": (True, False),
    "shipped_components": (False, True),
    "scoped_component_calls": (False, True),
    "several_blocks": (False, True),
    "response_headers": (False, True),
    "input_is_function": (False, True),
    "later_functions": (False, True),
    "uniform_chat": (False, True),
    "checks_case_details": (False, True),
}

EDITIONS = {
    name: Edition(name, **{behaviour: row[column] for behaviour, row in _BEHAVIOURS.items()})
    for column, name in enumerate(_NAMES)
}
