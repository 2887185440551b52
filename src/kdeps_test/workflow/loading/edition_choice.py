"""Which edition of kdeps a workflow is written for, told from its keys since `apiVersion` is the same in all."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.results import Finding
from kdeps_test.workflow.actions.registry import TYPES
from kdeps_test.workflow.loading.demands import first_fault
from kdeps_test.workflow.loading.files import ProjectFiles, check_and_decode
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.loading.v2 import V2, V2_15
from kdeps_test.workflow.loading.v3 import V3
from kdeps_test.workflow.model import Fields

FORMATS = {each.edition.name: each for each in (V2_15, V2, V3)}
PINNING_ADVICE = "pin the edition with `--edition`, or `edition:` in kdeps-test.yaml"


def choose_format(manifest: Path, files: ProjectFiles, pinned: str | None, runs_cases: bool) -> Format:
    """The pinned format, or else the one that the files' keys show, before any of them is decoded.

    A manifest that is half moved to v3 is read as v3, which refuses it: a v2 would ignore its `evals`.
    """
    root = files.parse(manifest, "workflow")
    if pinned:
        is_half_moved = root.get("settings") and (root.get("deploy") or root.get("evals"))
        return V3 if is_half_moved and runs_cases else FORMATS[pinned]
    if not root.get("settings") or any(root.get(key) for key in ("deploy", "evals", "session", "repl")):
        return V3
    inline = root.get("resources")
    resources = [node for _, node in inline.children()] if inline else []
    try:
        resources += [files.parse(path, "resource") for path in files.resource_paths(manifest)]
    except InputError:
        return V2_15  # the more lenient one, so that the next error is this one again
    for resource in resources:
        for key, action in _earlier_types(resource):
            message = f"later kdeps has no `{key}:` in a workflow's own resources, so this runs as v2.15"
            files.findings.append(Finding("warning", "native-action", message, action.entry_location, PINNING_ADVICE))
            return V2_15
    return V2


def decode_manifest(root: Node, written_in: Format) -> Fields:
    """If the manifest is refused, and another edition's schema would accept it, the advice says so."""
    try:
        return check_and_decode(root, written_in.manifest)
    except InputError as error:
        if written_in is not V3 and not root.get("settings") and not first_fault(root, V3.manifest.schema):
            advice = "add it, or pin the edition v3, which has no `settings`"
        elif written_in is V2 and _only_v2_refuses(root):
            advice = f"{error.help}; if you deploy kdeps v2.15, which allows this, {PINNING_ADVICE}"
        else:
            raise
        raise InputError(error.message, error.location, advice, error.code) from None


def _only_v2_refuses(root: Node) -> bool:
    fault = first_fault(root, V2.manifest.schema)
    if fault is None or (fault.path[:1] == ("tests",) and fault.message.startswith("unknown key")):
        return False  # we refuse an unknown key of a case in v2.15 too
    return first_fault(root, V2_15.manifest.schema) is None


def _earlier_types(resource: Node) -> Iterator[tuple[str, Node]]:
    """The actions of a resource and of its steps that only v2.15 allows outside a component."""
    holders = [resource]
    for key in ("before", "after"):
        if steps := resource.get(key):
            holders.extend(step for _, step in steps.children())
    for holder in holders:
        for written, action in holder.children():
            if written in TYPES and not TYPES[str(written)].in_every_edition and action.value is not None:
                yield str(written), action
