"""The front end for v3's files, whose manifest has `deploy:` and `evals:` and whose resources have `flow:`."""

from __future__ import annotations

from copy import copy
from dataclasses import replace

from kdeps_test.errors import InputError
from kdeps_test.golang.durations import parse_duration
from kdeps_test.golang.printing import quote
from kdeps_test.workflow import editions
from kdeps_test.workflow.actions.registry import TYPES
from kdeps_test.workflow.loading import schema_step, shapes, v3_chat
from kdeps_test.workflow.loading.demands import FREE, Demand, typed
from kdeps_test.workflow.loading.formats import FileFormat, Format, SettingsSections
from kdeps_test.workflow.loading.references import KNOWN_ROOTS
from kdeps_test.workflow.loading.schema_step import COUNT, LIST, POSITIVE, TEXT, list_of, map_with, one_of
from kdeps_test.workflow.model import Fields, KeyNames, Text
from kdeps_test.workflow.model.judges import GRADER, GRADER_KINDS
from kdeps_test.workflow.model.shapes import ListOf, Moved, Shape, section

DEFAULT_PORT = 16395
LISTENERS = ("fifo", "file", "poll", "webhook", "websocket", "listener")

# Resources

_RESPONSE_META = section(text=["model", "backend"])
_ACTIONS: dict[str, Shape] = {
    **{key: each.shape for key, each in TYPES.items() if each.last_edition == "v3"},
    "chat": v3_chat.SHAPE,
    "apiResponse": section(
        {"meta": _RESPONSE_META}, free=["success", "response"], integer=["statusCode"], text_map=["headers"]
    ),
}
_MOVED_IN_RESOURCE = {
    **{key: Moved(f"resource.{key} moved to resource.flow.{key}", "put it under `flow:`") for key in shapes.FLOW.keys},
    "workflow": Moved("resource.workflow is now flow", "rename it to `flow`"),
    "guardrails": Moved(
        "resource.guardrails is now validations",
        "rename it to `validations`; a chat's judges stay under `chat.guardrails`",
    ),
}
_FLOW = shapes.FLOW._replace(group="resource.flow")
_RESOURCE = shapes.resource(_ACTIONS, {"flow": _FLOW})._replace(moved=_MOVED_IN_RESOURCE)
_INLINE_RESOURCE_SCHEMA = schema_step.INLINE_RESOURCE.where({"flow": Demand(keys=schema_step.INLINE_FLOW)})
_RESOURCE_FILE_SCHEMA = schema_step.resource_file(_RESOURCE).where(
    {
        "flow": map_with(schema_step.FLOW_IN_FILE),
        "chat": v3_chat.SCHEMA_IN_FILE,
        "apiResponse.meta": typed(_RESPONSE_META),
    }
)

# The manifest

_LIMITS = section(text=["timeout"], integer=["concurrency"])
_SCALE = section(optional_integer=["min", "max"], text=["idle", "engine"])
_REPL = section(text=["prompt", "sessionId"])
# Keys of v2's `settings`, which are left behind when that is merely renamed.
_MOVED_OUT_OF_DEPLOY = {
    "agentSettings": Moved("unknown key deploy.agentSettings", "rename it to `runtime`"),
    "session": Moved("unknown key deploy.session", "move it to the top level"),
    "llm": Moved("unknown key deploy.llm", "move it to the top level, as `repl`"),
    "sqlConnections": Moved("unknown key deploy.sqlConnections", "remove it; kdeps' config file names connections"),
}
_DEPLOY = section(
    {
        "apiServer": shapes.API_SERVER,
        "webServer": shapes.WEB_SERVER,
        "letsEncrypt": shapes.LETS_ENCRYPT,
        "input": section({"file": section(text=["path"])}, texts=["sources"], free_list=["listen"]),
        "runtime": shapes.AGENT_SETTINGS._replace(
            keys={key: shape for key, shape in shapes.AGENT_SETTINGS.keys.items() if key != "replicas"},
            moved={"replicas": Moved("deploy.runtime.replicas is not allowed", "use `deploy.scale.min` and `max`")},
        ),
        "limits": _LIMITS,
        "scale": _SCALE,
    },
    text=["certFile", "keyFile"],
)._replace(moved=_MOVED_OUT_OF_DEPLOY)
_INPUT_SCHEMA = replace(schema_step.INPUT, closed=True).where(
    {"sources": Demand("array", filled=True, unique=True, each=one_of("api", "file", "interactive")), "listen": LIST}
)
_DEPLOY_SCHEMA = Demand("object", keys=dict.fromkeys(_DEPLOY.keys, FREE), closed=True).where(
    {
        "apiServer": schema_step.API_SERVER,
        "runtime": schema_step.AGENT_SETTINGS,
        "input": _INPUT_SCHEMA,
        "limits": map_with({"timeout": TEXT, "concurrency": COUNT}, closed=True),
        "scale": map_with({"min": COUNT, "max": COUNT, "idle": TEXT, "engine": one_of("knative", "keda")}, closed=True),
    }
)
_EVALS_SCHEMA = schema_step.closed_cases(shapes.EVAL).where(
    {
        "repeat": POSITIVE,
        "threshold": Demand("number", minimum=0, maximum=1, advice="write it as a share of the runs, such as 0.8"),
        "judgeModel": typed(shapes.JUDGE_MODEL, closed=True).requiring("name"),
        "judges.graders": list_of(typed(GRADER, closed=True).requiring("kind")),
        "judges.graders.kind": one_of(*GRADER_KINDS),
    }
)
_NEW_PLACES = {
    **{key: f"deploy.{key}" for key in ("apiServer", "webServer", "certFile", "keyFile", "letsEncrypt", "input")},
    "agentSettings": "deploy.runtime",
    "llm": "repl",
}
_MOVED_IN_MANIFEST = {
    "settings": Moved(
        "workflow.settings is now deploy, session and repl",
        "rename it to `deploy` and its `agentSettings` to `runtime`; `session` and `llm` (now `repl`) go to the top",
    ),
    "tests": Moved(
        "workflow.tests is now evals",
        "rename it to `evals`; if this workflow is for kdeps v2, it lacks `settings:`",
    ),
    "memory": Moved("workflow.memory is now session", "rename it to `session`"),
    "agent": Moved("workflow.agent is now repl", "rename it to `repl`"),
    **{
        key: Moved(f"workflow.{key} moved to workflow.{place}", f"write it as `{place}`")
        for key, place in _NEW_PLACES.items()
    },
}
_MANIFEST = shapes.manifest(
    _RESOURCE, {"deploy": _DEPLOY, "session": shapes.SESSION, "repl": _REPL, "evals": ListOf(shapes.EVAL)}
)._replace(moved=_MOVED_IN_MANIFEST)
_MANIFEST_SCHEMA = schema_step.MANIFEST.where(
    {
        "deploy": _DEPLOY_SCHEMA,
        "repl": typed(_REPL, closed=True),
        "resources": list_of(_INLINE_RESOURCE_SCHEMA),
        "evals": replace(_EVALS_SCHEMA, or_null=False),
    }
)
_COMPONENT = shapes.later_component(_RESOURCE)


def _find_settings(manifest: Fields) -> SettingsSections:
    deploy = manifest.section("deploy")
    return SettingsSections(
        api_server=deploy.get("apiServer"),
        web_server=deploy.get("webServer"),
        session=manifest.get("session"),
        agent_settings=deploy.section("runtime"),
        input=deploy.section("input"),
        limits=deploy.section("limits"),
        location=deploy.locate(),
    )


def _check_deploy(manifest: Fields) -> None:
    deploy = manifest.section("deploy")
    if "input" in deploy:
        _check_input(deploy["input"])
    _check_duration(deploy.section("limits").text("timeout"), "deploy.limits.timeout", may_be_zero=False)
    _check_scale(deploy)


def _check_input(declared: Fields) -> None:
    if not (declared.get("sources") or declared.get("listen")):
        raise InputError(
            "deploy.input needs sources or listen", declared.locate(), "add one of them, or remove `input`"
        )
    for index, entry in enumerate(declared.entries("listen")):
        written = list(entry) if isinstance(entry, dict) else [entry]
        if sum(key in LISTENERS for key in written) != 1:
            message = f"deploy.input.listen[{index}] must be exactly one of {', '.join(LISTENERS)}"
            raise InputError(message, declared.locate("listen", index), "give each listener an entry of its own")


def _check_duration(text: Text, key: str, may_be_zero: bool) -> None:
    if not text:
        return
    try:
        nanoseconds = int(parse_duration(text))
    except ValueError:
        nanoseconds = -1
    if nanoseconds < 0 or (nanoseconds == 0 and not may_be_zero):
        wanted = "a duration that is not negative" if may_be_zero else "a positive duration"
        raise InputError(f"{key} {quote(text)} must be {wanted}", text.location, "write it like 30s, 5m or 1h30m")


def _check_scale(deploy: Fields) -> None:
    scale = deploy.section("scale")
    _check_duration(scale.text("idle"), "deploy.scale.idle", may_be_zero=True)
    if "max" in scale and scale["max"] < scale.get("min", 0):
        message = f"deploy.scale.max {scale['max']} is below deploy.scale.min {scale['min']}"
        raise InputError(message, scale.locate("max"), "raise `max`, or lower `min`")
    if scale.get("min") == 0 and _serves_two_ports(deploy):
        message = "deploy.scale.min is 0, but the workflow serves a second port"
        raise InputError(message, scale.locate("min"), "use `min: 1`, or give both servers the same `portNum`")


def _serves_two_ports(deploy: Fields) -> bool:
    web_port = deploy.section("webServer").get("portNum")
    return "apiServer" in deploy and bool(web_port) and web_port != deploy["apiServer"].get("portNum", DEFAULT_PORT)


def _flatten_resource(resource: Fields) -> Fields:
    flat = _flatten_actions(resource)
    flat.update(flat.pop("flow", {}))
    for key in ("before", "after"):
        flat[key] = [_flatten_actions(step) for step in resource.entries(key)]
    return flat


def _flatten_actions(holder: Fields) -> Fields:
    """A copy of a resource or step, with the groups of its chat and its response undone."""
    flat = Fields(holder.node)
    flat.update(holder)
    if "chat" in holder:
        flat["chat"] = v3_chat.flatten(holder["chat"])
    if "meta" in holder.section("apiResponse"):
        flat["apiResponse"] = _flatten_response(holder["apiResponse"])
    return flat


def _flatten_response(response: Fields) -> Fields:
    meta = response["meta"]
    flat = Fields(copy(response.node))
    flat.node.value = response.node.value | {key: meta.node.value[key] for key in meta}
    flat.update(response, **meta)
    del flat["meta"]
    return flat


V3 = Format(
    edition=editions.V3,
    keys=KeyNames(
        case="eval",
        cases="evals",
        api_server="deploy.apiServer",
        agent_settings="deploy.runtime",
        flow="flow.",
        chat=v3_chat.PATHS,
    ),
    manifest=FileFormat("workflow", _MANIFEST, _MANIFEST_SCHEMA, has_layout=True),
    resource=FileFormat("resource", _RESOURCE, _RESOURCE_FILE_SCHEMA, has_layout=True),
    component=FileFormat("component", _COMPONENT, schema_step.component(_COMPONENT), has_layout=True),
    find_settings=_find_settings,
    check_settings=_check_deploy,
    flatten_resource=_flatten_resource,
    allows_every_type=False,
    closes_cases=True,
    known_roots=KNOWN_ROOTS,
    scan_skips_quotes=True,
    default_satisfies_required=True,
    expands_config=True,
)
