"""What a workflow's cases will need, and this machine or its settings lack."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kdeps_test.results import Finding
from kdeps_test.workflow.model import Action, Workflow


def missing_connections(workflow: Workflow, variables: set[str]) -> Iterator[Finding]:
    """A warning for each named connection that kdeps' config lacks. `variables` are those that the settings give."""
    configured = {"sql": set(workflow.config.sql_connections), "http": set(workflow.config.http_connections)}
    missing: dict[tuple[str, str], Action] = {}
    for action in workflow.actions():
        kind, name = _connection_of(action)
        if kind and name and "{{" not in name and name not in configured[kind]:
            missing.setdefault((kind, name), action)
    for (kind, name), action in missing.items():
        prefix = f"KDEPS_{kind}_CONNECTIONS_{re.sub(r'[^A-Za-z0-9]', '_', name)}_".upper()
        if not any(variable.startswith(prefix) for variable in variables):
            advice = f"add it under `{kind}_connections` in ~/.kdeps/config.yaml"
            if kind == "sql":
                advice += f", or set {prefix}CONNECTION under `env` in kdeps-test.yaml"
            message = f'the {kind.upper()} connection "{name}" is not configured'
            yield Finding("warning", "missing-need", message, action.location, advice)


def _connection_of(action: Action) -> tuple[str | None, str]:
    """Whether the action uses an `sql` or an `http` connection, and the connection's name."""
    kind, fields = action.kind, action.fields
    if kind == "component":
        kind, fields = fields.get("name", ""), fields.get("with") or {}
    connection = {"sql": "sql", "httpClient": "http", "http_request": "http"}.get(kind)
    return connection, str(fields.get("connectionName") or "")
