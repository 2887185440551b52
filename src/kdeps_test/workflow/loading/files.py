"""Reading the YAML files of one project: rendered, parsed, checked against the schema, and decoded."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kdeps_test.documents import schema
from kdeps_test.documents.nodes import Node
from kdeps_test.documents.reader import KDEPS, parse
from kdeps_test.results import Finding, InputError, Location
from kdeps_test.workflow.loading import shapes
from kdeps_test.workflow.loading.decoding import Fields, check_encodable, decode
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.sources import TEMPLATE_SUFFIX, Source, has_tags, read_source, rendered

_SHAPES = {"workflow": shapes.WORKFLOW, "resource": shapes.RESOURCE, "component": shapes.COMPONENT}


class ProjectFiles:
    """A `kind` is workflow, resource or component."""

    def __init__(self, outputs: dict[Path, Source], findings: list[Finding]) -> None:
        self.outputs = outputs  # of templates, so that their lines point into the template
        self.findings = findings

    def read(self, path: Path, kind: str) -> Fields:
        return checked(self.parse(path, kind), kind)

    def parse(self, path: Path, kind: str) -> Node:
        with prefixed("[5] failed to read file: "):
            source = self.outputs.get(path) or read_source(path)
        if has_tags(source.text):
            with prefixed(f"[5] failed to preprocess {kind} Jinja2 template: "):
                source = rendered(source, self.findings)
        with prefixed("[5] failed to parse YAML: "):
            document = parse(source.text, source.file, KDEPS, source.written_line)
        if document.ignored:
            message = "kdeps reads only the first YAML document of a file, so all from here on is ignored"
            advice = "move it to a file of its own under resources/, or remove the `---`"
            self.findings.append(Finding("warning", "second-document", message, document.ignored, advice))
        return document.root

    def resources_beside(self, manifest: Path) -> Iterator[Fields]:
        for entry in list_folder(manifest.parent / "resources"):
            if not entry.is_dir(follow_symlinks=False) and _is_resource_file(entry.path):
                with prefixed(f"[5] failed to parse resource file {entry.name}: "):
                    fields = self.read(Path(entry.path), "resource")
                yield fields


def list_folder(folder: Path) -> list[os.DirEntry[str]]:
    """In name order; a missing folder is empty."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except FileNotFoundError:
        return []
    except OSError as error:
        message = f"[5] failed to read {folder.name} directory: {(error.strerror or '').lower()}"
        raise InputError(message, Location(str(folder)), "make it a readable folder, or remove it") from None


def _is_resource_file(path: str) -> bool:
    if path.endswith(TEMPLATE_SUFFIX):
        return not os.path.exists(path.removesuffix(TEMPLATE_SUFFIX))
    return path.endswith((".yaml", ".yml"))


def checked(root: Node, kind: str) -> Fields:
    with prefixed(f"[3] {kind} schema validation failed: "):
        check_encodable(root)
        if kind != "workflow" or schema.faults(kind, root, _for_schema(root, distinct_only=True)):
            data = _for_schema(root, distinct_only=False) if kind == "workflow" else root.plain()
            for fault in schema.faults(kind, root, data):
                raise fault.error()
    with prefixed(f"[5] failed to parse {kind}: "):
        return decode(root, _SHAPES[kind])


_CHECKED_INLINE = ("apiVersion", "kind", "actionId", "name", "description", "requires", "items")


def _for_schema(manifest: Node, distinct_only: bool) -> Any:
    """jsonschema is slow, so it sees no cases, which have checks of their own, and one resource of each outline."""
    if not isinstance(manifest.value, dict):
        return manifest.plain()
    resources = manifest.get("resources")
    data = {key: node.plain() for key, node in manifest.value.items() if key not in ("tests", "resources")}
    if resources and distinct_only and isinstance(resources.value, list):
        data["resources"] = [node.plain() for node in {_outline(node): node for node in resources.value}.values()]
    elif resources:
        data["resources"] = resources.plain()
    return data


def _outline(resource: Node) -> tuple[object, ...]:
    """All that the schema's verdict on an inline resource depends on."""
    outline: list[object] = [type(resource.value)]
    for key, node in resource.children():
        if key in ("apiVersion", "kind"):
            outline.append((key, node.text))
        elif key in _CHECKED_INLINE:
            item_types = frozenset(type(item.value) for _, item in node.children())
            outline.append((key, type(node.value), bool(node.text), item_types))
    return tuple(outline)
