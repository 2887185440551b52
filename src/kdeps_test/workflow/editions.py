"""How the editions of kdeps behave at run time, so that no other module compares versions.

What an edition accepts when it loads a workflow is in `loading/formats.py`.
"""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Edition:
    """Each behaviour defaults to that of v2.15. A later edition names what it changes in the one before it."""

    name: str
    # `exec`, `python`, `http_request`, `sql` and others exist as components without an install.
    shipped_components: bool = False
    # A call has its own scope, `with` keeps lists and maps and takes the declared types, the inner `skip` and
    # `check` count, and `interface.output` sets the result. Otherwise inputs are text in the shared memory.
    scoped_component_calls: bool = False
    # `{{ a }} {{ b }}` is two blocks. Otherwise a string that opens and closes with braces is taken for one.
    several_blocks: bool = False
    # An `apiResponse` with headers reaches the HTTP layer whole, so that its headers and `success` count.
    response_headers: bool = False
    # `input` is always the function. Otherwise it is the body map in conditions, responses and commands.
    input_is_function: bool = False
    # `env(name, fallback)`, `fileExists`, `hmacSHA256`, `htmlText`, `htmlFind` and `request.rawBody` exist.
    later_functions: bool = False
    # A chat is one OpenAI-style request with the sampling settings, and all backends give the same output.
    uniform_chat: bool = False
    # Resources run depth first from the target, in the order of each `requires` list. Otherwise kdeps' order is random.
    fixed_order: bool = False
    # A comparison with the literal `''` reads nil as empty text.
    nil_equals_empty: bool = False


V2_15 = Edition("v2.15")
V2 = replace(
    V2_15,
    name="v2",
    shipped_components=True,
    scoped_component_calls=True,
    several_blocks=True,
    response_headers=True,
    input_is_function=True,
    later_functions=True,
    uniform_chat=True,
)
V3 = replace(
    V2,
    name="v3",
    fixed_order=True,
    nil_equals_empty=True,
)

EDITIONS = {edition.name: edition for edition in (V2_15, V2, V3)}
