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
from kdeps_test.policy.model import ACTION_KINDS, DECISIONS, PLACES, ActionKind, Decision, Places
from kdeps_test.policy.platforms.drives import has_drive
from kdeps_test.policy.platforms.interface import SHELLS, ShellName
from kdeps_test.results import Location
from kdeps_test.typos import suggest

MAX_CASES = 1000
MAX_NAME_BYTES = 200

_Fields = dict[str, Node]


class PolicyCase(NamedTuple):
    name: str
    kind: ActionKind
    text: str
    shell: ShellName
    places: Places
    expect: Decision
    location: Location
    expect_location: Location


class CasesFile(NamedTuple):
    cases: list[PolicyCase]
    ignored: Location | None  # a second YAML document


def load_cases(path: os.PathLike[str] | str) -> CasesFile:
    file = os.fspath(path)
    try:
        text = reader.read_text(path, reader.POLICY_CASES.max_bytes)
    except InputError as error:
        if error.code == "syntax":
            raise _invalid_yaml(error) from None
        raise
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
    case_keys = shapes["$defs"]["case"]["properties"]
    action_keys = shapes["$defs"]["action"]["properties"]
    read = [_case_fields(item, f"tests[{index}]", case_keys, action_keys) for index, item in enumerate(items)]
    if not 0 < len(items) <= MAX_CASES:
        message = f"the file has {len(items):,} cases, but must have from 1 to the limit of {MAX_CASES}"
        advice = "split the file" if items else "list the cases under `tests:`"
        raise InputError(message, (tests or document.root).entry_location, advice, "cases")
    cases = [_CaseReader(index, items[index], fields).case() for index, fields in enumerate(read)]
    return CasesFile(cases, document.ignored)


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
        name = key.casefold()
        if name not in known:
            full_key = f"{path}.{key}" if path else key
            message = f"invalid cases: unknown key `{full_key}`"
            raise InputError(message, child.entry_location, suggest(key, known), "schema")
        if child.value is not None:
            fields[name] = child
    return fields


def _case_fields(item: Node, path: str, case_keys: Collection[str], action_keys: Collection[str]) -> _Fields:
    """The keys of the case and of its action, together."""
    own = _fields(item, path, case_keys)
    inner = _fields(own["action"], f"{path}.action", action_keys) if "action" in own else {}
    fields = own | inner
    for name, node in fields.items():
        if name != "action" and not isinstance(node.value, str):
            parent = f"{path}.action" if name in inner else path
            raise _wrong_type(f"{parent}.{name}", node, "text", "put it in quotes")
    return fields


class _CaseReader:
    """Checks the meaning of one case's fields, in the order in which CyberBoar does."""

    def __init__(self, index: int, item: Node, fields: _Fields) -> None:
        self._index = index
        self._item = item
        self._fields = fields

    def case(self) -> PolicyCase:
        name = self._name()
        expect = self._expect()
        kind = self._kind()
        shell = self._shell(kind)
        text = self._text(kind)
        if kind == "mcp" and not is_call(text):
            message = f'mcp is "{text}", which is not server/tool'
            raise self._invalid("mcp", message, "write it like github/create_issue")
        return PolicyCase(name, kind, text, shell, self._places(), expect, self._item.location, self._line("expect"))

    def _name(self) -> str:
        name = self._text("name")
        if not name.strip() or "\r" in name or "\n" in name:
            raise self._invalid("name", "a case needs a name of one line", "write `name:` and what the case shows")
        if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
            raise self._invalid("name", f"the name is over the limit of {MAX_NAME_BYTES} bytes", "shorten it")
        return name

    def _expect(self) -> Decision:
        written = self._text("expect")
        for decision in DECISIONS:
            if decision == written:
                return decision
        message = f'expect is "{written}", which is not a decision' if written else "expect is missing"
        raise self._invalid("expect", message, "use allow, ask or deny")

    def _kind(self) -> ActionKind:
        kinds = [kind for kind in ACTION_KINDS if self._text(kind)]
        if len(kinds) != 1:
            message = f"the action has {' and '.join(kinds) or 'nothing to do'}"
            raise self._invalid("action", message, f"give exactly one of {', '.join(ACTION_KINDS)}")
        return kinds[0]

    def _shell(self, kind: ActionKind) -> ShellName:
        written = self._text("shell")
        if not written:
            return "bash"
        if kind != "command":
            raise self._invalid("shell", f"`shell` is only for a command, but this action is a {kind}", "remove it")
        for shell in SHELLS:
            if shell == written:
                return shell
        message = f'shell is "{written}", which is neither bash nor powershell'
        raise self._invalid("shell", message, "remove it for Bash")

    def _places(self) -> Places:
        paths = {key: self._text(key) for key in PLACES}
        for key, path in paths.items():
            if path and not path.startswith("/") and not has_drive(path):
                message = f'{key} is "{path}", which is not an absolute path'
                raise self._invalid(key, message, "start it with `/`, or for Windows with a drive such as `C:\\`")
        return Places(**paths)

    def _text(self, key: str) -> str:
        return str(self._fields[key].value) if key in self._fields else ""

    def _line(self, key: str) -> Location:
        return self._fields[key].entry_location if key in self._fields else self._item.location

    def _invalid(self, key: str, message: str, help: str) -> InputError:
        return InputError(f"tests[{self._index}]: {message}", self._line(key), help, "cases")
