"""kdeps' config file, and how it, the environment and `agentSettings.env` override each other."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from kdeps_test.documents.reader import KDEPS, parse
from kdeps_test.errors import InputError
from kdeps_test.golang.json import encode
from kdeps_test.golang.values import Struct
from kdeps_test.results import Finding
from kdeps_test.secrets.known import Secrets
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.loading.config_keys import CONFIG, CONNECTION_VARIABLES, VARIABLES
from kdeps_test.workflow.loading.config_references import ReferenceExpander
from kdeps_test.workflow.loading.decoding import decode
from kdeps_test.workflow.loading.sources import Source, read_source
from kdeps_test.workflow.model import Config, Fields, Workflow
from kdeps_test.workflow.model.shapes import Section

_TOKEN = "KDEPS_API_AUTH_TOKEN"
_ROUTER = "KDEPS_LLM_ROUTER"
_NEVER_OVERRIDDEN = "KDEPS_CTX_SIZE"
_ROUTER_KEYS = (
    "model",
    "backend",
    "base_url",
    "min_tokens",
    "max_tokens",
    "cost_per_input_token",
    "cost_per_output_token",
    "priority",
    "default",
)


def api_token(environ: Mapping[str, str]) -> str:
    return environ.get(_TOKEN, "").strip()


def export_agent_environment(workflow: Workflow, environ: dict[str, str]) -> None:
    """Only variables that do not exist at all are set."""
    for name, value in workflow.agent_settings.env.items():
        if not name or "=" in name or "\0" in name + value:
            message = f"environment setup failed: {str(name)!r} cannot be set as a variable"
            raise InputError(
                message,
                value.location,
                "remove any `=` from the name, and any NUL character from the name and the value",
            )
        environ.setdefault(name, value)


def has_references(around: Surroundings) -> bool:
    """Whether the file may read differently once `${...}` is expanded."""
    try:
        return "${" in _read_file(around).text
    except InputError:
        return False


def _read_file(around: Surroundings) -> Source:
    path = around.kdeps_path("KDEPS_CONFIG_PATH", "config.yaml")
    return read_source(path) if os.path.isfile(path) else Source("", str(path))


def read_config(around: Surroundings, findings: list[Finding], expander: ReferenceExpander | None) -> Fields | None:
    """Empty if the file is missing; None if it is malformed, which kdeps passes over too."""
    try:
        source = _read_file(around)
        root = parse(source.text, source.file, KDEPS).root
        if expander:
            expander.expand(root)
        return decode(root, CONFIG)
    except InputError as error:
        message = "kdeps' config file is malformed here, so none of it applies"
        findings.append(Finding("warning", "config-ignored", message, error.location, error.help))
        return None


def fill_environment(file: Fields | None, environ: dict[str, str]) -> None:
    """Before the workflow is read, the file only fills variables that are unset or empty."""
    for name, value in _variables(file or {}).items():
        if not environ.get(name):
            environ[name] = value


def apply_profile(
    file: Fields | None, workflow_name: str, declared_env: Mapping[str, str], environ: dict[str, str]
) -> Config:
    """Afterwards it overrides the environment, with the workflow's profile merged over it."""
    if file is None:
        return Config({}, {}, {}, secrets_in({}, environ, declared_env))
    data = _copied(file)
    _overlay_connections(data, environ)
    profile = _copied(data.get("agents", {}).get(workflow_name, {}))
    profile.get("llm", {}).pop("ctx_size", None)  # the one key that kdeps does not take from a profile
    _merge(data, profile, CONFIG)
    secrets = secrets_in(data, environ, declared_env)
    for name in (*VARIABLES.values(), _ROUTER):
        if not environ.get(name, "").strip():
            environ.pop(name, None)
    environ.update({name: value for name, value in _variables(data).items() if name != _NEVER_OVERRIDDEN})
    sql = {name: each.get("connection", "") for name, each in data.get("sql_connections", {}).items()}
    return Config(data, sql, data.get("http_connections", {}), secrets)


def secrets_in(data: Mapping[str, Any], *environments: Mapping[str, str]) -> tuple[str, ...]:
    """The secrets in the config's data and in these variables."""
    found: list[str] = []
    secrets = Secrets(announce=found.append)
    for variables in environments:
        secrets.add_variables(variables)
    for key, text in _texts_in(data):
        if key == "value":  # of an API key, whose `key` only names its header
            secrets.add(text)
        elif key != "key":
            secrets.add_variables({key: text})
    return tuple(found)


def _texts_in(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text at any depth, with the key that holds it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for inner_key, item in value.items():
            yield from _texts_in(item, inner_key)
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item, key)


def _copied(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _copied(value) if isinstance(value, dict) else value for key, value in data.items()}


def _merge(base: dict[str, Any], profile: Mapping[str, Any], shape: Section) -> None:
    """Sections merge by key, and a connection is replaced whole. A zero value counts as not set."""
    for key, value in profile.items():
        inner = shape.keys[key]
        if isinstance(inner, Section) and inner.always_present:
            _merge(base.setdefault(key, {}), value, inner)
        elif isinstance(value, dict) and not isinstance(inner, Section):
            base.setdefault(key, {}).update(value)
        elif value or inner == "optional number":
            base[key] = value


def _overlay_connections(data: dict[str, Any], environ: Mapping[str, str]) -> None:
    for variable, value in environ.items():
        match = re.fullmatch(r"KDEPS_([A-Z]+)_CONNECTIONS_(.*)", variable)
        if not (match and value.strip()):
            continue
        for suffix, path in CONNECTION_VARIABLES.get(match[1], {}).items():
            if match[2].endswith(f"_{suffix}"):
                name = match[2].removesuffix(f"_{suffix}").lower()
                holder, key = data, path[-1]
                for parent in (f"{match[1].lower()}_connections", name, *path[:-1]):
                    holder = holder.setdefault(parent, {})
                holder[key] = _connection_value(key, value)


def _connection_value(key: str, value: str) -> object:
    if key == "port":
        return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else 0
    return value.strip().lower() in ("1", "true", "yes", "on") if key in ("tls", "insecureSkipVerify") else value


def _variables(data: Mapping[str, Any]) -> dict[str, str]:
    variables = {_ROUTER: _router(data.get("llm", {}))}
    for path, name in VARIABLES.items():
        value: Any = data
        for key in path.split("."):
            value = (value or {}).get(key)
        variables[name] = _variable_text(value)
    return {name: value for name, value in variables.items() if value and "\0" not in value}


def _variable_text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(entry.get("model", "") for entry in value)
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    if isinstance(value, int):
        return str(value).lower() if value > 0 else ""
    return str(value or "")


def _router(llm: Mapping[str, Any]) -> str:
    models = llm.get("models", [])
    if not (llm.get("strategy") or any(entry.get("backend") or entry.get("base_url") for entry in models)):
        return ""
    strategy = {"strategy": llm["strategy"]} if llm.get("strategy") else {}
    entries = [Struct((key, entry[key]) for key in _ROUTER_KEYS if entry.get(key)) for entry in models]
    return encode(Struct(strategy, models=entries or None))
