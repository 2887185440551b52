"""A cases file to its cases.

CyberBoar reads it more loosely than a policy: keys match in any letter case, and a null or an empty text is the
same as no key. It checks the keys and types of the whole file before the meaning of any case.
"""

import json
import os
from collections.abc import Collection
from typing import NamedTuple

from kdeps_test.documents import reader, schema
from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.policy.engine.mcp import is_call
from kdeps_test.policy.globs.paths import has_drive
from kdeps_test.policy.model import ACTION_KINDS, DECISIONS, Action, ActionKind, Decision
from kdeps_test.results import Location

MAX_CASES = 1000
MAX_NAME_BYTES = 200
PLACES = ("cwd", "home", "workspace")
SHELLS = ("bash", "powershell")

_Fields = dict[str, Node]


class Places(NamedTuple):
    """Where an action happens. An empty text is one that was not given."""

    cwd: str = ""
    home: str = ""
    workspace: str = ""

    def over(self, defaults: "Places") -> "Places":
        return Places(self.cwd or defaults.cwd, self.home or defaults.home, self.workspace or defaults.workspace)


class PolicyCase(NamedTuple):
    name: str
    kind: ActionKind
    text: str
    shell: str
    places: Places
    expect: Decision
    location: Location
    expect_location: Location
    cwd_location: Location

    def action(self, defaults: Places) -> Action:
        return Action(self.kind, self.text, *self.places.over(defaults))


class CasesFile(NamedTuple):
    cases: list[PolicyCase]
    ignored: Location | None  # a second YAML document


def load_cases(path: os.PathLike[str] | str) -> CasesFile:
    file = os.fspath(path)
    try:
        text = reader.read_text(path, reader.POLICY_CASES.max_bytes)
    except InputError as error:
        raise _invalid_yaml(error) if error.code == "syntax" else error from None
    return parse_cases(text, file)


def parse_cases(text: str, file: str) -> CasesFile:
    try:
        document = reader.parse(text, file, reader.POLICY_CASES)
    except InputError as error:
        raise _invalid_yaml(error) from None
    shapes = json.loads(schema.schema_text("cases"))
    tests = _fields(document.root, "", shapes["properties"]).get("tests")
    if tests and not isinstance(tests.value, list):
        raise _wrong_type("tests", tests, "a list", "start each case with `- name:`")
    items: list[Node] = tests.value if tests else []
    keys = shapes["$defs"]["case"]["properties"], shapes["$defs"]["action"]["properties"]
    read = [_case_fields(item, f"tests[{index}]", *keys) for index, item in enumerate(items)]
    if not 0 < len(items) <= MAX_CASES:
        message = f"the file has {len(items):,} cases, but must have from 1 to the limit of {MAX_CASES}"
        advice = "split the file" if items else "list the cases under `tests:`"
        raise InputError(message, (tests or document.root).entry_location, advice, "cases")
    return CasesFile([_case(index, items[index], fields) for index, fields in enumerate(read)], document.ignored)


def _invalid_yaml(error: InputError) -> InputError:
    return InputError(f"invalid YAML: {error.message}", error.location, error.help, error.code)


def _wrong_type(path: str, node: Node, wanted: str, help: str) -> InputError:
    return InputError(f"invalid cases: {path} must be {wanted}", node.entry_location, help, "schema")


def _fields(node: Node, path: str, known: Collection[str]) -> _Fields:
    if node.value is None:
        return {}
    if not isinstance(node.value, dict):
        raise _wrong_type(path or "the file", node, "a map", f"its keys are {', '.join(known)}")
    fields = {}
    for key, child in node.value.items():
        if (name := key.casefold()) not in known:
            message = f"invalid cases: unknown key `{f'{path}.' if path else ''}{key}`"
            raise InputError(message, child.entry_location, schema.suggest(key, known), "schema")
        if child.value is not None:
            fields[name] = child
    return fields


def _case_fields(item: Node, path: str, case_keys: Collection[str], action_keys: Collection[str]) -> _Fields:
    """The keys of the case and of its action, together."""
    own = _fields(item, path, case_keys)
    inner = _fields(own["action"], f"{path}.action", action_keys) if "action" in own else {}
    for name, node in (fields := own | inner).items():
        if name != "action" and not isinstance(node.value, str):
            raise _wrong_type(f"{path}{'.action' if name in inner else ''}.{name}", node, "text", "put it in quotes")
    return fields


def _case(index: int, item: Node, fields: _Fields) -> PolicyCase:
    def text(key: str) -> str:
        return str(fields[key].value) if key in fields else ""

    def place(key: str) -> Location:
        return fields[key].entry_location if key in fields else item.location

    def invalid(key: str, message: str, help: str) -> InputError:
        return InputError(f"tests[{index}]: {message}", place(key), help, "cases")

    name, shell = text("name"), text("shell")
    if not name.strip() or "\r" in name or "\n" in name:
        raise invalid("name", "a case needs a name of one line", "write `name:` and what the case shows")
    if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        raise invalid("name", f"the name is over the limit of {MAX_NAME_BYTES} bytes", "shorten it")
    if not (expect := next((decision for decision in DECISIONS if decision == text("expect")), None)):
        message = f'expect is "{text("expect")}", which is not a decision' if text("expect") else "expect is missing"
        raise invalid("expect", message, "use allow, ask or deny")
    if len(kinds := [kind for kind in ACTION_KINDS if text(kind)]) != 1:
        message = f"the action has {' and '.join(kinds) or 'nothing to do'}"
        raise invalid("action", message, f"give exactly one of {', '.join(ACTION_KINDS)}")
    if shell and kinds != ["command"]:
        raise invalid("shell", f"shell stands beside {kinds[0]}, but is only for a command", "remove it")
    if shell and shell not in SHELLS:
        raise invalid("shell", f'shell is "{shell}", which is neither bash nor powershell', "remove it for Bash")
    if kinds == ["mcp"] and not is_call(text("mcp")):
        raise invalid("mcp", f'mcp is "{text("mcp")}", which is not server/tool', "write it like github/create_issue")
    places = Places(*map(text, PLACES))
    for key, path in zip(PLACES, places, strict=True):
        if path and not path.startswith("/") and not has_drive(path):
            raise invalid(key, f'{key} is "{path}", which is not an absolute path', "start it with `/`")
    return PolicyCase(
        name, kinds[0], text(kinds[0]), shell, places, expect, item.location, place("expect"), place("cwd")
    )
