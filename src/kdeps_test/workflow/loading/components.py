"""Finding and reading a workflow's components."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.actions.registry import shipped_component
from kdeps_test.workflow.actions.shipped.calling import input_types
from kdeps_test.workflow.editions import Edition
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.files import ProjectFiles, list_folder
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.loading.manifest import manifest_names
from kdeps_test.workflow.loading.resources import build_resource
from kdeps_test.workflow.model import Component, ComponentInput, Fields, Resource, Text


def load_components(
    manifest: Path, files: ProjectFiles, written_in: Format, scratch: Path
) -> Iterator[tuple[Component, list[Resource]]]:
    """The installed components and then the project's, each with all the resources that it adds to the workflow."""
    installed = files.around.kdeps_path("KDEPS_COMPONENT_DIR", "components")
    for parent in filter(os.path.isdir, (installed, manifest.parent / "components")):
        for entry in list_folder(parent):
            with prefixed(f"failed to process component {entry.name}: "):
                folder = _component_folder(entry, scratch)
                if folder is None:
                    continue
                candidates = [folder / name for name in manifest_names("component")]
                manifests = [path for path in candidates if files.exists(path)]
                if manifests:
                    yield _load_component(manifests[0], files, written_in)


def shipped_components(callers: Iterable[Resource]) -> dict[str, Component]:
    """Those that the resources call. Each has no version, so any pin is accepted, and stands at a call."""
    calls = (action for caller in callers for action in caller.actions() if isinstance(action.spec, ComponentCall))
    components = {}
    for name, call in {call.spec.name: call for call in calls}.items():
        if found := shipped_component(name):
            where = call.location
            components[name] = Component(
                name=name,
                version=Text("", where),
                inputs=tuple(
                    ComponentInput(Text(key, where), Text(kind, where), key in found.required, None)
                    for key, kind in input_types(found).items()
                ),
                output=None,
                resources=(),
                setup_commands=(),
                teardown_commands=(),
                python_packages=(),
                os_packages=(),
                folder=Path(os.devnull),
                shipped=True,
                location=where,
                node=call.node,
            )
    return components


def _component_folder(entry: os.DirEntry[str], scratch: Path) -> Path | None:
    if entry.is_dir(follow_symlinks=False):
        return Path(entry.path)
    if not entry.name.endswith(".komponent"):
        return None
    # tarfile is slow to import, and seldom needed.
    from kdeps_test.workflow.loading.archives import unpack  # noqa: PLC0415

    return unpack(Path(entry.path), scratch)


def _load_component(path: Path, files: ProjectFiles, written_in: Format) -> tuple[Component, list[Resource]]:
    with prefixed("failed to parse component: "):
        fields = files.read(path, written_in.component)
        if not written_in.edition.scoped_component_calls:
            _refuse_later_interface(fields.section("interface"), written_in.edition)
    component = _build_component(fields, path.parent, written_in)
    decoded = files.resources_beside(path, written_in.resource)
    in_files = [build_resource(resource, written_in, component.name) for resource in decoded]
    return component, [*component.resources, *in_files]


def _refuse_later_interface(interface: Fields, edition: Edition) -> None:
    prefix = f"[3] component schema validation failed: the edition {edition.name} has no"
    advice = "remove it, or use the edition v2, in which `exec:` and similar types are allowed only inside components"
    if output := interface.node.get("output"):
        raise InputError(f"{prefix} `interface.output`", output.entry_location, advice)
    for declared in interface.entries("inputs"):
        if (kind := declared.text("type")) in ("array", "object"):
            raise InputError(f"{prefix} inputs of type {kind}", kind.location, advice)


def _build_component(fields: Fields, folder: Path, written_in: Format) -> Component:
    metadata, interface, setup = map(fields.section, ("metadata", "interface", "setup"))
    name = metadata.text("name")
    return Component(
        name=name,
        version=metadata.text("version"),
        inputs=tuple(
            ComponentInput(item.text("name"), item.text("type"), item.get("required", False), item.get("default"))
            for item in interface.entries("inputs")
        ),
        output=interface.get("output"),
        resources=tuple(build_resource(resource, written_in, name) for resource in fields.entries("resources")),
        setup_commands=setup.entries("commands"),
        teardown_commands=fields.section("teardown").entries("commands"),
        python_packages=fields.entries("pythonPackages") + setup.entries("pythonPackages"),
        os_packages=setup.entries("osPackages"),
        folder=folder,
        shipped=False,
        location=name.location,
        node=fields.node,
    )
