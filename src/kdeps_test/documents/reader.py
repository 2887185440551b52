"""YAML text to nodes.

Values are built from the C parser's events, because PyYAML's composer overflows the stack on deep
nesting and hides anchors. An `InputError` from here has one of the codes `unreadable`, `tooLarge`,
`tooDeep`, `syntax`, `multipleDocuments` and `yamlFeature`.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import yaml

from kdeps_test.documents import go_yaml
from kdeps_test.documents.nodes import Node
from kdeps_test.documents.scalars import cyberboar_scalar, kdeps_scalar
from kdeps_test.documents.watching import open_input
from kdeps_test.errors import InputError
from kdeps_test.results import Location

MEBIBYTE = 1024 * 1024
MAX_VALUES = 500_000
MAX_ALIASED_VALUES = 200_000
MAX_ALIASED_BYTES = 32 * MEBIBYTE
_TAG = "tag:yaml.org,2002:"


class Dialect(NamedTuple):
    scalar: Callable[[str], object]
    max_bytes: int
    max_depth: int
    strict: bool = False  # one document, and no anchors, aliases, merge keys or tags
    go_yaml: bool = False  # follow yaml.v3 where its syntax differs


KDEPS = Dialect(kdeps_scalar, 8 * MEBIBYTE, 200, go_yaml=True)
POLICY = Dialect(cyberboar_scalar, MEBIBYTE, 64, strict=True)
POLICY_CASES = Dialect(cyberboar_scalar, MEBIBYTE, 200)
OUR_FILES = Dialect(cyberboar_scalar, 32 * MEBIBYTE, 200)


class Document(NamedTuple):
    root: Node  # its value is None when the file has no content
    ignored: Location | None  # where a later document starts, which the real tools never read


def load(path: os.PathLike[str] | str, dialect: Dialect) -> Document:
    return parse(read_text(path, dialect.max_bytes), os.fspath(path), dialect)


def read_text(path: os.PathLike[str] | str, max_bytes: int) -> str:
    start = Location(os.fspath(path))
    try:
        with open_input(path) as stream:
            data = stream.read(max_bytes + 1)
    except OSError as error:
        reason = (error.strerror or "cannot be read").lower()
        raise InputError(f"open {start.file}: {reason}", start, "check the path", "unreadable") from None
    if len(data) > max_bytes:
        raise InputError(f"the file is over the limit of {max_bytes:,} bytes", start, "split it", "tooLarge")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"the file is not UTF-8 text (byte 0x{error.object[error.start]:02x}), but perhaps UTF-16 or Latin-1",
            start._replace(line=error.object.count(b"\n", 0, error.start) + 1),
            "save it as UTF-8",
            "syntax",
        ) from None


def parse(text: str, file: str, dialect: Dialect, source_line: Callable[[int], int] = lambda line: line) -> Document:
    """Read YAML text into nodes.

    `source_line` takes a line of the text to its line in the file, for text that a template made.
    """
    return _Builder(text, file, dialect, source_line).document()


class _Builder:
    def __init__(self, text: str, file: str, dialect: Dialect, source_line: Callable[[int], int]) -> None:
        self.text = go_yaml.mark_escapes(text) if dialect.go_yaml else text
        self.file = file
        self.dialect = dialect
        self.source_line = source_line
        self.next_event: Callable[[], Any] = yaml.CSafeLoader(self.text.encode(errors="replace")).get_event
        self.anchors: dict[str, tuple[Node, int, int, int]] = {}  # the node, its values, bytes and height
        self.values = self.bytes = self.deepest = self.aliased_values = self.aliased_bytes = 0
        self.refused_feature: InputError | None = None
        self.in_flow = False

    def document(self) -> Document:
        try:
            self.next_event()
            root = self.next_root() or Node(None, self.file, 1, 1)
            if not self.dialect.strict:
                return Document(root, self.ignored_document())
            second = self.next_root()
        except yaml.YAMLError as error:
            raise self.syntax_error(error) from None
        if second:
            raise InputError("a second YAML document starts here", second.location, "keep one", "multipleDocuments")
        if self.refused_feature:
            raise self.refused_feature
        return Document(root, None)

    def next_root(self) -> Node | None:
        """The next document; the strict dialect does not count empty ones."""
        while isinstance(start := self.next_event(), yaml.DocumentStartEvent):
            if self.dialect.go_yaml and start.version not in (None, (1, 1)):
                message = "kdeps' YAML reader accepts only `%YAML` version 1.1"
                raise InputError(message, self.at(start.start_mark), "remove the line", "syntax")
            root = self.node(self.next_event(), 0)
            self.next_event()
            if not (self.dialect.strict and _is_empty(root)):
                return root
        return None

    def ignored_document(self) -> Location | None:
        try:
            while isinstance(start := self.next_event(), yaml.DocumentStartEvent):
                if getattr(self.next_event(), "value", None) != "":
                    return self.at(start.start_mark)
                self.next_event()
        except yaml.YAMLError as error:
            return self.syntax_error(error).location
        return None

    def at(self, mark: Any) -> Location:
        return Location(self.file, self.source_line(mark.line + 1), mark.column + 1)

    def node(self, event: Any, depth: int) -> Node:
        kind, mark = type(event), event.start_mark
        node = Node(None, self.file, self.source_line(mark.line + 1), mark.column + 1)
        if kind is yaml.AliasEvent:
            return self.alias(event.anchor, node, depth)
        if event.anchor or event.tag:
            self.refuse("an anchor" if event.anchor else "a tag", node)
        values, size, deepest, self.deepest = self.values, self.bytes, self.deepest, depth
        self.values += 1
        if self.values > MAX_VALUES:
            message = f"the file is over the limit of {MAX_VALUES:,} keys and values"
            raise InputError(message, node.location, "split it", "tooLarge")
        if kind is yaml.ScalarEvent:
            node.text, node.style = event.value, event.style or ""
            if self.dialect.go_yaml:
                node.text = go_yaml.scalar_text(node, event.tag, self.in_flow)
            self.bytes += len(node.text)
            if event.tag:
                node.value = self.tagged(node, event.tag)
            elif node.style:  # quoted, or a block
                node.value = node.text
            else:
                node.value = self.dialect.scalar(node.text)
        else:
            self.descend(depth + 1, node)
            node.style = "flow" if event.flow_style else ""
            outer_is_flow, self.in_flow = self.in_flow, bool(event.flow_style)
            node.value = self.mapping(node, depth + 1) if kind is yaml.MappingStartEvent else self.sequence(depth + 1)
            self.in_flow = outer_is_flow
        if event.anchor:
            self.anchors[event.anchor] = (node, self.values - values, self.bytes - size, self.deepest - depth)
        if deepest > self.deepest:
            self.deepest = deepest
        return node

    def tagged(self, node: Node, tag: str) -> object:
        name = tag.removeprefix(_TAG)
        if name not in ("int", "float", "bool", "null", "timestamp"):
            return node.text if node.style or name != "!" else self.dialect.scalar(node.text)
        value = self.dialect.scalar(node.text)
        if name == "float" and type(value) is int:
            return float(value)
        if type(value).__name__.lower().replace("nonetype", "null") != name and not self.dialect.strict:
            raise InputError(f"`{node.text}` is no !!{name}", node.location, "remove the tag", "syntax")
        return value

    def sequence(self, depth: int) -> list[Node]:
        items = []
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            items.append(self.node(event, depth))
        return items

    def mapping(self, node: Node, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        while type(event := self.next_event()) is not yaml.MappingEndEvent:
            key = self.node(event, depth)
            if isinstance(key.value, (dict, list)):
                advice = "quote a value that starts with `{{` or `[`"
                raise InputError("a key must be text, not a map or list", key.location, advice, "syntax")
            value = self.node(self.next_event(), depth)
            value.key = key
            if key.text in entries:
                first = entries[key.text].entry_location.line
                message = f'the key "{key.text}" is already defined at line {first}'
                raise InputError(message, key.location, "remove or rename one of them", "syntax")
            entries[key.text] = value
            if key.text == "<<" and not key.style:
                merged = self.merge(value, key)
                node.merge_key = key
        if "<<" in entries and not (entries["<<"].key or entries["<<"]).style:
            del entries["<<"]
            entries.update({name: value for name, value in merged.items() if name not in entries})
        return entries

    def merge(self, value: Node, key: Node) -> dict[str, Node]:
        self.refuse("a merge key", key)
        merged: dict[str, Node] = {}
        sources = value.value if isinstance(value.value, list) else [value]
        for source in sources:
            if isinstance(source.value, dict):
                merged = source.value | merged
            elif not self.dialect.strict:
                raise InputError("`<<` takes a map or a list of maps", key.location, "write `<<: *name`", "syntax")
        return merged

    def alias(self, name: str, node: Node, depth: int) -> Node:
        if self.dialect.strict:
            self.refuse("an alias", node, "if this is a pattern, put it in quotes")
            node.text = node.value = f"*{name}"
            return node
        if name not in self.anchors:
            advice = f"define `&{name}` above it, or quote text that starts with `*`"
            raise InputError(f"the alias *{name} has no anchor", node.location, advice, "syntax")
        anchored, values, size, height = self.anchors[name]
        self.values += values
        self.bytes += size
        self.aliased_values += values
        self.aliased_bytes += size
        if self.aliased_values > MAX_ALIASED_VALUES or self.aliased_bytes > MAX_ALIASED_BYTES:
            message = f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values or {MAX_ALIASED_BYTES:,} bytes"
            raise InputError(
                message, node.location, ("write out some of the values that hold aliases themselves"), "tooLarge"
            )
        self.descend(depth + height, node)
        node.value, node.text, node.style = anchored.value, anchored.text, anchored.style
        node.is_alias = True
        return node

    def descend(self, depth: int, node: Node) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > self.dialect.max_depth:
            message = f"the nesting is over the limit of {self.dialect.max_depth} levels"
            raise InputError(message, node.location, "flatten this value", "tooDeep")

    def refuse(self, feature: str, node: Node, advice: str = "write the value out in full") -> None:
        """Note a feature that the strict dialect forbids. It is raised last, since a syntax error comes first."""
        if self.dialect.strict and not self.refused_feature:
            message = f"line {node.line} has {feature}, which a policy may not use"
            self.refused_feature = InputError(message, node.location, advice, "yamlFeature")

    def syntax_error(self, error: yaml.YAMLError) -> InputError:
        if isinstance(error, yaml.reader.ReaderError):
            line = self.source_line(self.text.encode(errors="replace").count(b"\n", 0, error.position) + 1)
            message = f"YAML does not allow the character U+{error.character:04X}"
            return InputError(message, Location(self.file, line), "remove it, and save the file as UTF-8", "syntax")
        assert isinstance(error, yaml.MarkedYAMLError)
        context, problem = error.context or "", error.problem or "broken YAML"
        unfinished = any(part in context for part in ("quoted scalar", "flow", "simple key"))
        mark: Any = error.context_mark if unfinished else error.problem_mark
        lines = self.text.splitlines()
        written = lines[mark.line] if mark.line < len(lines) else ""
        location = self.at(mark)._replace(line=self.source_line(min(mark.line + 1, len(lines) or 1)))
        if "an alias" in context:
            message = f"line {location.line} has an unquoted `*`, which YAML reads as an alias"
            code = "yamlFeature" if self.dialect.strict else "syntax"
            return InputError(message, location, "put the text in quotes", code)
        if "\t" in written[: mark.column + 1]:
            return InputError("a tab stands where YAML needs spaces", location, "indent with spaces", "syntax")
        if ":\xa0" in "".join(lines[max(mark.line - 1, 0) : mark.line + 1]):
            line = location.line if ":\xa0" in written else self.source_line(mark.line)
            message = "a no-break space (U+00A0) follows a key, where YAML needs a plain one"
            return InputError(message, Location(self.file, line), "type the space again", "syntax")
        if "while parsing a quoted scalar" in context:  # as opposed to scanning one, this is about an escape
            advice = "in double quotes a backslash starts an escape; use single quotes, as in 'C:\\Users'"
            return InputError(f"{problem} {context}", location, advice, "syntax")
        if written.startswith("```"):
            return InputError("a Markdown code fence is not YAML", location, "remove both lines of backticks", "syntax")
        advice = "check the indentation and brackets here, and quote text that holds `: ` or starts with punctuation"
        return InputError(f"{problem} {context}".strip(), location, advice, "syntax")


def _is_empty(node: Node) -> bool:
    return node.value is None and not node.text
