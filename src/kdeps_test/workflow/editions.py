"""How the editions of kdeps behave at run time, so that no other module compares versions.

What an edition accepts when it loads a workflow is in `loading/formats.py`.
"""

from __future__ import annotations

from dataclasses import replace

from kdeps_test.frozen import frozen_unique


@frozen_unique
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
    # `secret(name)` reads the vault.
    vault: bool = False
    # Expressions have the object `telephony`.
    telephony: bool = True
    # A response's `meta` names the model and backend of the last chat, though the response does not set them.
    responses_name_the_chat: bool = True
    # `KDEPS_PERMISSION_MODE` can refuse actions.
    permission_modes: bool = False
    # The model of a chat that names none, on the backend `file`.
    default_model: str = "llama3.2:1b"
    # A cloud backend without its key fails before any request, and a local one gets a key that it ignores.
    always_sends_key: bool = False
    # The further attempts of a chat after a transient failure, and its rounds of tool calls, unless it sets them.
    chat_retries: int = 0
    tool_rounds: int = 5
    # Tools may be built in or be called in a reply's text, no call runs twice, and a request without tools closes.
    later_tool_loop: bool = False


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
    vault=True,
    telephony=False,
    responses_name_the_chat=False,
    permission_modes=True,
    default_model="pybot",
    always_sends_key=True,
    chat_retries=3,
    tool_rounds=25,
    later_tool_loop=True,
)

EDITIONS = {edition.name: edition for edition in (V2_15, V2, V3)}
