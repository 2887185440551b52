"""A module per resource type, imported when a workflow uses it.

Each has `run(action, context) -> output`, which raises `ResourceError` or `CannotRun`. It may have
`prepare(workflow, runtime)`, which is called once before the first case and raises `InputError`.
"""

from __future__ import annotations

import importlib
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, Any

from kdeps_test.workflow.actions.fields import not_built

if TYPE_CHECKING:
    from collections.abc import Iterable

    from kdeps_test.workflow.actions.context import ActionContext
    from kdeps_test.workflow.model import Action, Workflow
    from kdeps_test.workflow.runtime.runtime import Runtime

# `apiResponse` and `component` are the engine's own.
MODULES = {
    "agent": "agent",
    "chat": "chat",
    "embedding": "embedding",
    "exec": "exec",
    "file": "file",
    "git": "git",
    "httpClient": "http_client",
    "loader": "loader",
    "python": "python",
    "scraper": "scraper",
    "searchLocal": "search_local",
    "sql": "sql",
}


def run(action: Action, context: ActionContext) -> Any:
    if action.kind not in MODULES:
        raise not_built(f"{action.kind} resources", action.location)
    return _module(action.kind).run(action, context)


def prepare(kinds: Iterable[str], workflow: Workflow, runtime: Runtime) -> None:
    """Do the slow set-up of these kinds of action, so that it counts against no case's timeout."""
    for kind in sorted(MODULES.keys() & kinds):
        if prepare_kind := getattr(_module(kind), "prepare", None):
            prepare_kind(workflow, runtime)


@cache
def _module(kind: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{MODULES[kind]}")
