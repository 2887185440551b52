"""The data that expressions reach under `workflow`, `resource`, `component` and `config`."""

from __future__ import annotations

from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.golang.values import NilList, NilMap
from kdeps_test.workflow.loading import shapes
from kdeps_test.workflow.loading.config_keys import CONFIG
from kdeps_test.workflow.loading.decoding import decode
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.shapes import ListOf, MapOf, Section, Shape

_ZEROS = {"text": "", "integer": 0, "number": 0.0, "boolean": False}


def namespace(workflow: Workflow, name: str) -> dict[str, Any]:
    """A fresh copy, which the caller may change. A known key that was not written has Go's zero value."""
    if name == "config":
        return _section(workflow.config.data, CONFIG)
    if name == "component":
        written = (component for component in workflow.components.values() if not component.shipped)
        return {component.name: _decoded(component.node, shapes.COMPONENT) for component in written}
    resources = {key: _resource(each) for key, each in workflow.resources.items()}
    if name == "resource":
        return resources
    components_first = sorted(workflow.resources.values(), key=lambda resource: resource.component is None)
    return _decoded(workflow.node, shapes.WORKFLOW) | {"resources": [resources[each.id] for each in components_first]}


def _resource(resource: Resource) -> dict[str, Any]:
    """kdeps keeps only the rules that win, as a list, and only the winning bounds."""
    data = _decoded(resource.node, shapes.RESOURCE)
    if gates := data["validations"]:
        properties, fields = gates.pop("properties"), gates.pop("fields")
        if by_name := properties or fields:
            gates["rules"] = list(by_name.values())
        for entry, rule in zip(gates["rules"], resource.validations.rules, strict=True):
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
    return _ZEROS.get(shape) if value is None else value
