"""The data that expressions reach under `workflow`, `resource`, `component` and `config`."""

from __future__ import annotations

import re
from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.golang.values import NilList, NilMap
from kdeps_test.workflow.loading.config_keys import CONFIG
from kdeps_test.workflow.loading.decoding import decode
from kdeps_test.workflow.loading.edition_choice import FORMATS
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.model.shapes import ListOf, MapOf, Section, Shape, present

NAMESPACES = ("config", "workflow", "resource", "component")

# Stands for a key that v3 has moved or added. Whether an expression reads it by its old or its new name is not known.
UNSETTLED = present(Section({}))
_UNSETTLED_IN_MANIFEST = ("settings", "tests", "deploy", "evals", "session", "repl")
_UNSETTLED_IN_RESOURCE = ("requires", "items", "loop", "onError", "flow", "chat", "apiResponse")

ZEROS = {"text": "", "integer": 0, "number": 0.0, "boolean": False}
# The fields whose change only shows when they are read again. Any other would alter how the workflow runs.
_INERT = (
    r"config\.(?!\w+_connections\.).*|(workflow|component\.[^.]+)\.metadata\.(name|version|description)"
    r"|workflow\.(kind|apiVersion|settings\.(agentSettings\..*|apiServer\.(portNum|hostIp)))"
    r"|resource\.[^.]+\.(name|description|category)"
)
_PYTHON_SETTING = r"workflow\.settings\.agentSettings\.(python|requirements|pyproject|lock)"


def namespace_shape(workflow: Workflow, name: str) -> Shape:
    written_in = FORMATS[workflow.edition.name]
    if name == "config":
        return CONFIG
    if name == "component":
        return MapOf(written_in.component.shape)
    shape = written_in.manifest.shape if name == "workflow" else written_in.resource.shape
    if shape.moved:
        unsettled = _UNSETTLED_IN_MANIFEST if name == "workflow" else _UNSETTLED_IN_RESOURCE
        shape = Section(shape.keys | dict.fromkeys(unsettled, UNSETTLED))
    return shape if name == "workflow" else MapOf(shape)


def namespace(workflow: Workflow, name: str) -> dict[str, Any]:
    """A fresh copy, which the caller may change. A known key that was not written has Go's zero value."""
    written_in = FORMATS[workflow.edition.name]
    if name == "config":
        return _section(workflow.config.data, CONFIG)
    if name == "component":
        written = (component for component in workflow.components.values() if not component.shipped)
        return {component.name: _decoded(component.node, written_in.component.shape) for component in written}
    resources = {key: _resource(each, written_in.resource.shape) for key, each in workflow.resources.items()}
    if name == "resource":
        return resources
    components_first = sorted(workflow.resources.values(), key=lambda resource: resource.component is None)
    manifest = _decoded(workflow.node, written_in.manifest.shape)
    return manifest | {"resources": [resources[each.id] for each in components_first]}


def bears_on_the_run(workflow: Workflow, path: str) -> bool:
    """Whether a `set()` of this path would change what the workflow does."""
    if re.match(_PYTHON_SETTING, path):
        return "python" in {*workflow.components, *(action.kind for action in workflow.actions())}
    return not re.fullmatch(_INERT, path)


def _resource(resource: Resource, shape: Section) -> dict[str, Any]:
    """kdeps keeps only the rules that win, as a list, and only the winning bounds."""
    data = _decoded(resource.node, shape)
    if validations := data["validations"]:
        properties, fields = validations.pop("properties"), validations.pop("fields")
        if by_name := properties or fields:
            validations["rules"] = list(by_name.values())
        for entry, rule in zip(validations["rules"], resource.validations.rules, strict=True):
            entry.update(field=rule.field, min=rule.minimum, max=rule.maximum, minimum=None, maximum=None)
    return data


def _decoded(node: Node, shape: Section) -> dict[str, Any]:
    return _section(decode(node, shape), shape)


def _section(fields: dict[str, Any], shape: Section) -> dict[str, Any]:
    return {key: _filled(fields.get(key), inner) for key, inner in shape.keys.items()}


def _filled(value: Any, shape: Shape) -> Any:
    if isinstance(shape, ListOf):
        return NilList() if value is None else [_filled(item, shape.item) for item in value]
    if isinstance(shape, MapOf):
        return NilMap() if value is None else {key: _filled(item, shape.value) for key, item in value.items()}
    if isinstance(shape, Section):
        return _section(value or {}, shape) if value is not None or shape.always_present else None
    return ZEROS.get(shape) if value is None else value
