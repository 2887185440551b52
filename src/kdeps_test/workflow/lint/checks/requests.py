"""Traps in how a workflow matches and reads a request."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kdeps_test.results import Finding
from kdeps_test.workflow.engine.files import looks_like_file
from kdeps_test.workflow.engine.lookups import FILE_INPUT
from kdeps_test.workflow.engine.namespaces import PREFIXES
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.lint.expressions import Expression, named_read
from kdeps_test.workflow.lint.facts import Facts, warning

_PARAMETER = re.compile(r"(?<=/)(?::[^/]+|\{[^/{}]+\})(?![^/])")
_INPUT_SOURCES = ("param", "query", "header", "body", "data", *FILE_INPUT)
_METADATA = {
    "name": "the workflow's name",
    "version": "the workflow's version",
    "description": "the workflow's description",
    "path": "the request's path",
    "method": "the request's method",
    **dict.fromkeys(("timestamp", "current_time"), "the current time"),
    **dict.fromkeys(("session_id", "sessionId"), "the id of kdeps' own session"),
    **dict.fromkeys(("request_id", "ID"), "kdeps' id for the request"),
    **dict.fromkeys(("files", "filenames", "filetypes", "filecount"), "a description of the uploads"),
    "IP": "the caller's address",
}
# Any other is taken for a field only if a validation or a case has it.
_SELDOM_MEANT_AS_METADATA = ("name", "version", "description", "path")


def route_parameters(facts: Facts) -> Iterator[Finding]:
    advice = "write `*` in its place, and take the value from `split(request.path, '/')`"
    for route in facts.workflow.routes:
        if found := _PARAMETER.search(route.path):
            effect = "matches any segment but captures nothing" if found[0][0] == ":" else "matches only itself"
            yield warning("route-parameter", route.location, f"in a route, `{found[0]}` {effect}", advice)
    for resource in facts.resources:
        for path in resource.validations.routes:
            if found := _PARAMETER.search(path):
                message = f"under `validations.routes`, `{found[0]}` matches only that literal text, never a real value"
                yield warning("route-parameter", path.location, message, advice)


def integer_rules(facts: Facts) -> Iterator[Finding]:
    for rule in (rule for resource in facts.resources for rule in resource.validations.rules):
        if rule.type == "integer":
            message = (
                f"`type: integer` refuses every value of `{rule.field}`, because kdeps reads JSON numbers as floats"
            )
            value = f"get('{rule.field}')"
            advice = f"use `type: number`; to refuse fractions, add `{value} == floor({value})` under `expr`"
            yield warning("integer-rule", rule.type.location, message, advice)


def metadata_names(facts: Facts) -> Iterator[Finding]:
    for read in facts.reads:
        name, reader = read.name, read.expression.site.resource
        allowed = reader.validations.params
        if read.source or name not in _METADATA or reader.component or (allowed and name not in allowed):
            continue
        is_field = name in _SELDOM_MEANT_AS_METADATA or name in facts.request_fields
        if is_field and not facts.is_stored(name) and not facts.is_required(name, reader):
            message = f"when a request has no `{name}`, this gives {_METADATA[name]}, and not nil or a default"
            advice = f"write `get('{name}', 'param')` for the request's field, or `info('{name}')` for the other"
            yield warning("metadata-name", read.location, message, advice)


def hopeless_reads(facts: Facts) -> Iterator[Finding]:
    for read in facts.reads:
        root, _, rest = read.name.partition(".")
        if read.source == "query":
            message = "kdeps accepts the source `query`, but never finds anything there"
            yield warning("always-nil", read.location, message, f"write `get('{read.name}', 'param')`")
        elif rest and not (read.source or read.expression.is_lookup) and _is_meant_as_path(facts, read.name):
            message = f"`get()` does not follow dots: this looks for one key named `{read.name}`"
            yield warning("always-nil", read.location, message, f"write `get('{root}')?.{rest}`")


def _is_meant_as_path(facts: Facts, name: str) -> bool:
    """Whether its first part names a value while the whole names none: no key, file or input of a component."""
    root = name.partition(".")[0]
    resource = facts.workflow.resources.get(root)
    calls_component = resource and resource.action and resource.action.kind == "component"
    if name.startswith((*PREFIXES, "loop.", "request.")) or root in facts.workflow.components or calls_component:
        return False
    has_root, has_whole = (facts.is_stored(each) or each in facts.request_fields for each in (root, name))
    return has_root and not (has_whole or looks_like_file(name))


def input_defaults(facts: Facts) -> Iterator[Finding]:
    if not facts.workflow.edition.input_is_function:
        return
    for expression in facts.expressions:
        if "input" not in expression.source:
            continue
        for node in expression.nodes():
            match node:
                case Node("call", _, [Node("name", "input"), _, Node("literal", str(source))]):
                    if source not in _INPUT_SOURCES:
                        message = (
                            "the second argument of `input()` names a source, "
                            f"not a default, and `{source}` is not a source"
                        )
                        advice = f"for a default, write `input(...) ?? '{source}'`"
                        yield warning("always-nil", expression.locate(node.offset), message, advice)


def empty_comparisons(facts: Facts) -> Iterator[Finding]:
    if facts.workflow.edition.nil_equals_empty:
        return
    guarded = {
        (expression.site.resource.id, name)
        for expression in facts.expressions
        for name, _ in _compared_with(expression, None)
    }
    for expression in facts.expressions:
        reader = expression.site.resource
        for name, node in _compared_with(expression, ""):
            never_missing = facts.is_stored(name) or facts.is_required(name, reader) or reader.component
            if not never_missing and (reader.id, name) not in guarded:
                outcome = "true" if node.value == "!=" else "false"
                message = f"a missing `{name}` is nil and not empty text, so `{node.value} ''` is {outcome} without it"
                advice = "wrap the value in `default(..., '')`, or list the field under `validations.required`"
                yield warning("empty-comparison", expression.locate(node.offset), message, advice)


def _compared_with(expression: Expression, constant: str | None) -> Iterator[tuple[str, Node]]:
    """Each request field that is compared with the constant, and the comparison."""
    for node in expression.nodes():
        if node.kind == "binary" and node.value in ("==", "!="):
            for operand, other in (node.children, reversed(node.children)):
                is_constant = other.kind == "literal" and other.value == constant
                name = _field_or_nil(operand) if is_constant else None
                if name:
                    yield name, node


def _field_or_nil(node: Node) -> str | None:
    match node, named_read(node):
        case Node("call", _, [_, _]), (name, "") if name not in _METADATA and "." not in name:
            return str(name)
        case _, (name, "param" | "body" | "data" | "header"):
            return str(name)
        case Node("member", _, [Node("member", _, [Node("name", "request"), Node("literal", "body")]), key]), _:
            return str(key.value) if key.kind == "literal" else None
    return None


CHECKS = (
    route_parameters,
    integer_rules,
    metadata_names,
    hopeless_reads,
    input_defaults,
    empty_comparisons,
)
