"""The functions and objects through which an expression reaches its request."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from kdeps_test.golang.numbers import truncate
from kdeps_test.golang.values import NilMap, StringList, StringMap, to_text
from kdeps_test.workflow.engine import files, lookups
from kdeps_test.workflow.engine.lookups import or_nil
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.scope import ANY, STRING, Function, Signature
from kdeps_test.workflow.host.vault import VaultError

Members = dict[str, tuple[Signature, Callable[..., Any]]]  # each callable takes the state first

_NOTHING = Signature()
_NAME = Signature((STRING,))
_NAME_AND_OPTIONS = Signature((STRING,), STRING)
_TELEPHONY_TEXTS = ("callId", "from", "to", "status", "utterance", "digits", "speech", "twiml")


def bind(members: Members, state: State) -> dict[str, Any]:
    return {name: Function(signature, partial(call, state)) for name, (signature, call) in members.items()}


def basic_request(state: State) -> dict[str, Any]:
    request = state.request
    return {
        "method": request.method,
        "path": request.path,
        "headers": StringMap(request.headers),
        "query": StringMap(request.query),
        "body": NilMap() if request.body is None else request.body,
    }


def full_request(state: State) -> dict[str, Any]:
    fields = {"IP": state.request.ip, "ID": state.id}
    if state.shared.workflow.edition.later_functions:
        fields["rawBody"] = to_text(state.request.raw_body)
    return basic_request(state) | fields | bind(_REQUEST, state)


def body(state: State) -> dict[str, Any]:
    return {} if state.request.body is None else state.request.body


def values_function(state: State) -> Function:
    """`item.values(id)`: the items that a resource went through."""
    item_values = state.item_values
    return Function(_NAME, lambda resource_id: item_values.get(resource_id, []))


def _file(state: State, pattern: str, *selectors: str) -> Any:
    try:
        return files.read(state.shared.runtime.folder, pattern, selectors)
    except files.Unreadable as error:
        raise Fault(str(error), f"{error}; file() looks below the working directory") from None


def _secret(state: State, name: str) -> str:
    try:
        value = state.shared.vault.secret(name)
    except VaultError as error:
        raise Fault(str(error), f"{error}; {error.advice}") from None
    state.shared.runtime.secret(value)
    return value


def _environment_or(state: State, name: str, *fallback: str) -> str:
    return lookups.environment(state, name) or (fallback[0] if fallback else "")


def _field(state: State, resource_id: str, *keys: str) -> Any:
    value = state.outputs.get(resource_id)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text_field(key: str) -> Callable[[State, str], str]:
    return lambda state, resource_id: text if isinstance(text := _field(state, resource_id, key), str) else ""


def _exit_code(state: State, resource_id: str) -> int:
    code = _field(state, resource_id, "exitCode")
    if type(code) is float:
        return truncate(code)
    return code if type(code) is int else 0


def _python_stdout(state: State, resource_id: str) -> str:
    output = _field(state, resource_id)
    return output if isinstance(output, str) else _text_field("stdout")(state, resource_id)


def _llm_response(state: State, resource_id: str) -> Any:
    for keys in (["response"], ["message", "content"]):
        if isinstance(text := _field(state, resource_id, *keys), str):
            return text
    output = _field(state, resource_id)
    return output.get("data", output) if isinstance(output, dict) else output


def _response_body(state: State, resource_id: str) -> Any:
    output = _field(state, resource_id)
    return output["data"] if isinstance(output, dict) and "data" in output else _text_field("body")(state, resource_id)


def _response_header(state: State, resource_id: str, name: str) -> str | None:
    value = _field(state, resource_id, "headers", name)
    return value if isinstance(value, str) else None


def _uploads_of_type(state: State, content_type: str) -> list[str]:
    return StringList(upload.path for upload in state.request.uploads if upload.content_type == content_type)


def _found(find: lookups.Finder, name: str) -> Callable[[State], Any]:
    return lambda state: or_nil(find(state, name))


def _of_upload(part: str) -> Callable[[State, str], Any]:
    return lambda state, name: or_nil(lookups.upload_part(part)(state, name))


def _constant(result: str, value: Any) -> tuple[Signature, Callable[..., Any]]:
    return Signature(result=result), lambda state: value


FUNCTIONS: Members = {
    "get": (_NAME_AND_OPTIONS, lookups.get),
    "set": (Signature((STRING, ANY), STRING), lookups.store),
    "file": (Signature((STRING,), STRING, can_fail=True), _file),
    "info": (_NAME, lookups.info),
    "input": (_NAME_AND_OPTIONS, lookups.request_input),
    "output": (_NAME, _field),
    "session": (_NOTHING, lookups.session_values),
    "env": (_NAME, lookups.environment),
}
LATER_FUNCTIONS: Members = {
    "env": (_NAME_AND_OPTIONS, _environment_or),
    "fileExists": (_NAME, lambda state, path: os.path.exists(state.shared.runtime.path(path))),
}

VAULT_FUNCTIONS: Members = {"secret": (Signature((STRING,), can_fail=True), _secret)}

_REQUEST: Members = {
    "header": (_NAME, lambda state, name: state.request.headers.get(name)),
    "params": (_NAME, lambda state, name: state.request.query.get(name)),
    "data": (_NOTHING, body),
    "file": (_NAME, _of_upload("content")),
    "filepath": (_NAME, _of_upload("path")),
    "filetype": (_NAME, _of_upload("content_type")),
    "filesByType": (_NAME, _uploads_of_type),
    **{name: (_NOTHING, _found(lookups.info, name)) for name in ("files", "filecount", "filetypes")},
}
_PROCESS: Members = {
    "stdout": (_NAME, _text_field("stdout")),
    "stderr": (_NAME, _text_field("stderr")),
    "exitCode": (_NAME, _exit_code),
}
_LLM: Members = {"response": (_NAME, _llm_response), "prompt": (_NAME, lambda state, resource_id: None)}
_HTTP: Members = {
    "responseBody": (_NAME, _response_body),
    "responseHeader": (Signature((STRING, STRING)), _response_header),
}
ITEM: Members = {
    **{name: (_NOTHING, _found(lookups.in_item, name)) for name in ("current", "prev", "next", "index", "count")},
    "values": (_NOTHING, _found(lookups.in_item, "all")),
}
LOOP: Members = {name: (_NOTHING, _found(lookups.in_loop, name)) for name in ("index", "count", "results")}
ACCESSORS: dict[str, Members] = {
    "exec": _PROCESS,
    "python": _PROCESS | {"stdout": (_NAME, _python_stdout)},
    "llm": _LLM,
    "http": _HTTP,
    # As they are outside a call, since no telephony resource runs here.
    "telephony": {
        **{name: _constant(STRING, "") for name in _TELEPHONY_TEXTS},
        "confidence": _constant("float64", 0.0),
        "match": _constant("bool", False),
    },
}
