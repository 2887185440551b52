"""Which edition of kdeps a workflow is written for, since `apiVersion` is the same in all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.results import Finding
from kdeps_test.workflow.editions import V2, V2_15, Edition
from kdeps_test.workflow.model import Action, Resource

PINNING_ADVICE = "pin the edition with `--edition`, or `edition:` in kdeps-test.yaml"
_ALWAYS_NATIVE = ("chat", "agent", "component", "apiResponse")
_REPLACING_COMPONENTS = {
    **{kind: kind for kind in ("exec", "python", "sql", "embedding", "file", "git")},
    "httpClient": "http_request",
    "searchLocal": "search_local",
    "loader": "load_document",
    "vectorStore": "vector_store",
    "transcribe": "transcribe_audio",
}


def refuse_v3(manifest: Node) -> None:
    for key in ("deploy", "evals"):
        if node := manifest.get(key):
            message = f"`{key}:` makes this a manifest for kdeps v3, which kdeps-test does not run yet"
            advice = "run it with kdeps itself; a v2 manifest has `settings:` and `tests:`"
            raise InputError(message, node.entry_location, advice, "unsupported")


def guess_edition(own_resources: Iterable[Resource], findings: list[Finding]) -> Edition:
    """The latest edition that can load these resources."""
    native = next((action for resource in own_resources for action, _ in _native_actions(resource)), None)
    edition = V2_15 if native else V2
    if native:
        message = f"`{native.kind}:` is a native action, which later kdeps refuses, so this runs as {edition.name}"
        findings.append(Finding("warning", "native-action", message, native.location, PINNING_ADVICE))
    return edition


def refuse_native_actions(resource: Resource) -> None:
    for action, place in _native_actions(resource):
        name = _REPLACING_COMPONENTS.get(action.kind)
        remedy = f"call the {name} component instead: component: {{name: {name}}}" if name else "this edition has none"
        message = f"resource '{resource.id}' uses {action.kind}{place} directly; {remedy}"
        raise InputError(message, action.location, "or run it as the edition v2.15, which has native actions")


def _native_actions(resource: Resource) -> Iterator[tuple[Action, str]]:
    places = [
        (resource.action, ""),
        *((step.action, " in a before: step") for step in resource.before),
        *((step.action, " in an after: step") for step in resource.after),
    ]
    return ((action, place) for action, place in places if action and action.kind not in _ALWAYS_NATIVE)
