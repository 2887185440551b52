"""Reading the YAML files of one project: rendered, parsed, checked against the schema, and decoded."""

from __future__ import annotations

import os
from collections.abc import Iterator
from copy import copy
from pathlib import Path

from kdeps_test.documents import schema
from kdeps_test.documents.nodes import Node
from kdeps_test.documents.reader import KDEPS, parse
from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Location
from kdeps_test.workflow.loading import shapes
from kdeps_test.workflow.loading.decoding import check_encodable, decode
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.sources import TEMPLATE_SUFFIX, Source, has_tags, read_source, rendered
from kdeps_test.workflow.model import Fields
from kdeps_test.workflow.surroundings import Surroundings

_SHAPES = {"workflow": shapes.WORKFLOW, "resource": shapes.RESOURCE, "component": shapes.COMPONENT}
_CHECKED_INLINE = ("actionId", "name", "description", "requires", "items")


class ProjectFiles:
    """A `kind` is workflow, resource or component."""

    def __init__(self, outputs: dict[Path, Source], around: Surroundings, findings: list[Finding]) -> None:
        self.outputs = outputs  # of templates: their lines point into the template, and they need not be on disk
        self.around = around
        self.findings = findings

    def read(self, path: Path, kind: str) -> Fields:
        return checked(self.parse(path, kind), kind)

    def parse(self, path: Path, kind: str) -> Node:
        with prefixed("[5] failed to read file: "):
            source = self.outputs.get(path) or read_source(path)
        if has_tags(source.text):
            with prefixed(f"[5] failed to preprocess {kind} Jinja2 template: "):
                source = rendered(source, self.around, self.findings)
        with prefixed("[5] failed to parse YAML: "):
            document = parse(source.text, source.file, KDEPS, source.written_line)
        if document.ignored:
            message = "kdeps reads only the first YAML document of a file, so all from here on is ignored"
            advice = "move it to a file of its own under resources/, or remove the `---`"
            self.findings.append(Finding("warning", "second-document", message, document.ignored, advice))
        return document.root

    def exists(self, path: Path) -> bool:
        return path in self.outputs or os.path.exists(path)

    def resources_beside(self, manifest: Path) -> Iterator[Fields]:
        folder = manifest.parent / "resources"
        names = {entry.name for entry in list_folder(folder) if not entry.is_dir(follow_symlinks=False)}
        for name in sorted(names.union(output.name for output in self.outputs if output.parent == folder)):
            if self._is_resource_file(folder / name):
                with prefixed(f"[5] failed to parse resource file {name}: "):
                    fields = self.read(folder / name, "resource")
                yield fields

    def _is_resource_file(self, path: Path) -> bool:
        if path.suffix == TEMPLATE_SUFFIX:
            return not self.exists(Path(str(path).removesuffix(TEMPLATE_SUFFIX)))
        return path.name.endswith((".yaml", ".yml"))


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


def checked(root: Node, kind: str) -> Fields:
    with prefixed(f"[3] {kind} schema validation failed: "):
        check_encodable(root)
        for fault in _manifest_faults(root) if kind == "workflow" else schema.faults(kind, root):
            raise fault.error()
    with prefixed(f"[5] failed to parse {kind}: "):
        return decode(root, _SHAPES[kind])


def _manifest_faults(manifest: Node) -> Iterator[schema.Fault]:
    """jsonschema is slow, so it sees no cases, which have checks of their own, and one resource of each outline."""
    sample, positions = copy(manifest), []
    if isinstance(manifest.value, dict):
        sample.value = {key: copy(node) for key, node in manifest.value.items() if key != "tests"}
    if (resources := sample.get("resources")) and isinstance(resources.value, list):
        firsts: dict[object, int] = {}
        for position, resource in enumerate(resources.value):
            firsts.setdefault(_outline(resource), position)
        positions = list(firsts.values())
        resources.value = [resources.value[position] for position in positions]
    for fault in schema.faults("workflow", sample):
        match fault.path:
            case ("resources", int(index), *_):
                seen, real = f"resources[{index}]", f"resources[{positions[index]}]"
                fault = fault._replace(message=fault.message.replace(seen, real), help=fault.help.replace(seen, real))
        yield fault


def _outline(resource: Node) -> frozenset[object]:
    """All that the schema's verdict on an inline resource depends on."""
    outline: list[object] = [type(resource.value)]
    for key, node in resource.children():
        if key in ("apiVersion", "kind"):
            outline.append((key, node.text))
        elif key in _CHECKED_INLINE:
            item_types = frozenset(type(item.value) for _, item in node.children())
            outline.append((key, type(node.value), bool(node.text), item_types))
    return frozenset(outline)
