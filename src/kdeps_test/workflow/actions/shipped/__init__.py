"""The components that come with later kdeps. Each that we run is a thin adapter over one of the native actions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from kdeps_test.results import Location
    from kdeps_test.workflow.actions.context import ActionContext


class Input(NamedTuple):
    type: str  # string, integer, boolean, array, object or any
    required: bool = False
    default: Any = None


class Shipped(NamedTuple):
    kind: str  # the native action that does the work; empty if we do not run the component
    inputs: dict[str, Input]
    version: str = ""  # empty where it is not known, so that any pin is accepted


def _inputs(required: str = "", **names_by_type: str) -> dict[str, Input]:
    return {name: Input(type, name == required) for type, names in names_by_type.items() for name in names.split()}


_COMPONENTS = {
    "exec": Shipped("exec", _inputs("command", string="command workingDir timeout", array="args", object="env")),
    "python": Shipped(
        "python",
        _inputs(string="script scriptFile timeout venvName pythonVersion", array="args packages", object="env"),
    ),
    "http_request": Shipped(
        "httpClient",
        _inputs(
            "url",
            string="url method timeout saveTo connectionName accountName",
            boolean="failOnError followRedirects",
            object="headers retry cache tls",
            any="data files",
        ),
    ),
    "sql": Shipped(
        "sql",
        _inputs(
            "connectionName",
            string="connectionName query format timeout",
            integer="maxRows",
            boolean="transaction",
            array="params queries",
        ),
    ),
    "file": Shipped(
        "file",
        _inputs(
            string="operation path source content patch encoding pattern mode",
            boolean="recursive backup dryRun appendNewline",
        ),
    ),
    "git": Shipped(
        "git",
        _inputs(
            string="operation workingDir message branch url remote",
            integer="maxCount",
            boolean="dryRun",
            array="paths args",
        ),
    ),
    "search_local": Shipped(
        "searchLocal", _inputs(string="path query glob", integer="limit", boolean="index graphBoost")
    ),
    **dict.fromkeys(["embedding", "load_document", "ocr_image", "transcribe_audio", "vector_store"], Shipped("", {})),
}


def find(name: str) -> Shipped | None:
    return _COMPONENTS.get(name)


def run(name: str, inputs: dict[str, Any], location: Location, context: ActionContext) -> Any:
    """Call a component with its `with` already evaluated. Nothing in the inputs is evaluated again."""
    from kdeps_test.workflow.actions.shipped import adapters

    return adapters.run(name, _COMPONENTS[name], inputs, location, context)
