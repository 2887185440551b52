"""The outline of a workflow that only the user's kdeps can load: its cases, its routes, and its resources' lines.

Nothing here judges the workflow, since kdeps does. The cases are ours to run, so they are checked in full.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.workflow.loading import cases
from kdeps_test.workflow.loading.decoding import decode
from kdeps_test.workflow.loading.files import ProjectFiles, list_folder
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.loading.manifest import manifest_names
from kdeps_test.workflow.loading.resources import build_resource
from kdeps_test.workflow.loading.shapes import CASE, EVAL
from kdeps_test.workflow.model import Fields, Resource
from kdeps_test.workflow.model.shapes import ListOf, Section

_CASE_SHAPES = {"tests": CASE, "evals": EVAL}
_RESOURCE_KEYS = ("actionId", "name", "requires", "flow", "validations")


def read_manifest(root: Node, written_in: Format) -> Fields:
    fields = _readable_part(root, written_in.manifest.shape)
    fields.setdefault("metadata", Fields(root))
    return fields


def read_cases(root: Node, written_in: Format) -> tuple[Fields, ...]:
    """Raises `InputError`. A key that we do not know would be an assertion that nothing checks."""
    found: list[Fields] = []
    for key, shape in _CASE_SHAPES.items():
        listed = decode(root, Section({key: ListOf(shape)})).entries(key)
        cases.check_cases(listed, written_in.keys, with_details=True)
        cases.refuse_silent_passes(listed, replace(written_in, closes_cases=False), shape)
        found += listed
    return tuple(found)


def read_resources(manifest: Path, files: ProjectFiles, written_in: Format) -> list[Resource]:
    """The workflow's own resources and those of its components, each without its action."""
    found: dict[str, Resource] = {}
    for component, holder in [(None, manifest), *_components(manifest, files)]:
        for node in _resource_nodes(holder, files):
            fields = _readable_part(node, written_in.resource.shape)
            for key in fields.keys() - set(_RESOURCE_KEYS):
                del fields[key]
            resource = build_resource(fields, written_in, component)
            found.setdefault(resource.id, resource)
    found.pop("", None)
    return [_requiring_only(resource, found) for resource in found.values()]


def _requiring_only(resource: Resource, known: dict[str, Resource]) -> Resource:
    """It may require a resource in a file that we could not read."""
    return resource._replace(requires=tuple(required for required in resource.requires if required in known))


def _components(manifest: Path, files: ProjectFiles) -> Iterator[tuple[str, Path]]:
    """The name and the manifest of each that is installed or in the project."""
    for parent in (files.around.kdeps_path("KDEPS_COMPONENT_DIR", "components"), manifest.parent / "components"):
        with suppress(InputError):
            for entry in list_folder(parent):
                candidates = [Path(entry.path, name) for name in manifest_names("component")]
                if found := next(filter(files.exists, candidates), None):
                    yield entry.name, found


def _resource_nodes(manifest: Path, files: ProjectFiles) -> Iterator[Node]:
    with suppress(InputError):
        if inline := files.parse(manifest, "workflow").get("resources"):
            yield from (node for _, node in inline.children())
    with suppress(InputError):
        for path in files.resource_paths(manifest):
            with suppress(InputError):
                yield files.parse(path, "resource")


def _readable_part(node: Node, shape: Section) -> Fields:
    """The keys that we know and that have the type which we expect, at any depth."""
    fields = Fields(node)
    for key, child in node.children():
        inner = shape.keys.get(str(key))
        if isinstance(inner, Section) and isinstance(child.value, dict):
            fields[str(key)] = _readable_part(child, inner)
        elif inner:
            with suppress(InputError):
                fields.update(decode(node, Section({str(key): inner})))
    return fields
