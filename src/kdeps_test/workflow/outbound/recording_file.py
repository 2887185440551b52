"""The recordings file: reading it, and writing its text."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import field
from pathlib import Path
from typing import Any

import yaml

from kdeps_test.documents import reader
from kdeps_test.documents.nodes import Node
from kdeps_test.documents.scalars import cyberboar_scalar
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.secrets.known import REDACTED
from kdeps_test.workflow.host.surroundings import is_valid_variable

RECORDINGS = "kdeps-test.recordings.yaml"
RECORD_AGAIN = "record again with `--recordings record`"
VERSION = 2
LARGE_TEXT = 100_000  # characters; nobody reads more in a diff, so it is written as one quoted line
_HEADING = "# Written by `kdeps-test run --recordings record`, with credentials removed.\n"

Entry = dict[str, Any]  # one exchange, as plain data


@frozen
class RecordingFile:
    """A workflow's recordings. Without a file there are none."""

    path: Path
    exists: bool = False
    version: int = VERSION
    variables: Mapping[str, str] = field(default_factory=dict)  # stand-ins for the variables that held credentials
    cases: Mapping[str, list[Node]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> RecordingFile:
        """Raises `InputError`."""
        if not path.exists():
            return cls(path)
        return cls._of(path, reader.load(path, reader.OUR_FILES).root)

    @classmethod
    def parse(cls, path: Path, data: bytes) -> RecordingFile:
        """Read what is about to be written there, under the same limits. Raises `InputError`."""
        if len(data) > reader.OUR_FILES.max_bytes:
            message = f"the file is over the limit of {reader.OUR_FILES.max_bytes:,} bytes"
            raise InputError(message, Location(str(path)))
        return cls._of(path, reader.parse(data.decode(), str(path), reader.OUR_FILES).root)

    @classmethod
    def _of(cls, path: Path, root: Node) -> RecordingFile:
        # For a quick start, since most runs have no recordings.
        from kdeps_test.documents.schema import faults  # noqa: PLC0415

        for fault in faults("recordings", root):
            raise InputError(fault.message, fault.location, fault.help or RECORD_AGAIN, "schema")
        variables: dict[str, Node] = root.value["variables"].value if root.get("variables") else {}
        for name, node in variables.items():
            if not is_valid_variable(name, node.text):
                raise InputError(f"`{name}` cannot be an environment variable", node.entry_location, RECORD_AGAIN)
        return cls(
            path,
            exists=True,
            version=root.value["version"].value,
            variables={name: node.text for name, node in variables.items()},
            cases={name: exchanges.value for name, exchanges in root.value["cases"].value.items()},
        )

    def entries(self) -> dict[str, list[Entry]]:
        """Each case's exchanges, as today's version writes them."""
        return {name: [self._entry(node) for node in nodes] for name, nodes in self.cases.items()}

    def _entry(self, node: Node) -> Entry:
        entry: Entry = node.plain()
        if self.version == 1 and REDACTED in json.dumps(entry.get("request")):
            entry["keyless"] = True  # version 1 did not note where a credential came from
        return entry


def dump(variables: Mapping[str, str], cases: Mapping[str, list[Entry]]) -> bytes:
    """The bytes of a file that holds these."""
    content: dict[str, Any] = {"version": VERSION}
    if variables:
        content["variables"] = dict(sorted(variables.items()))
    content["cases"] = {name: entries for name, entries in cases.items() if entries}
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=float("inf"))
    return (_HEADING + text).encode()


class _Dumper(yaml.SafeDumper):
    """Indents lists, which the dumper in C cannot, and leaves large texts to that one."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Lines stay lines, and text that our reader would take for a number, or YAML would fold, is quoted."""
        style = "|" if "\n" in text else None
        if (
            len(text) > LARGE_TEXT
            or not isinstance(cyberboar_scalar(text), str)
            or re.search("[\x85\u2028\u2029]", text)
        ):
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style)

    def analyze_scalar(self, scalar: str) -> Any:
        if len(scalar) <= LARGE_TEXT:
            return super().analyze_scalar(scalar)
        analysis = super().analyze_scalar("\0")  # a text that only double quotes can hold
        analysis.scalar = scalar
        return analysis

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        if len(text) <= LARGE_TEXT:
            super().write_double_quoted(text, split)
            return
        quoted = yaml.dump(text, Dumper=yaml.CSafeDumper, default_style='"', allow_unicode=True, width=2**31 - 1)
        self.write_indicator(quoted.rstrip("\n"), True)


_Dumper.add_multi_representer(str, _Dumper.represent_text)
_Dumper.add_representer(str, _Dumper.represent_text)
