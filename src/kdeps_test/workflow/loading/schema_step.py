"""What kdeps' own JSON Schemas demand of each file before it is decoded.

They are stricter than decoding in some places, and say nothing about others. Above all, a resource in a file of its
own is checked much more closely than an inline one.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from kdeps_test.workflow.loading import shapes
from kdeps_test.workflow.loading.demands import FREE, Demand, typed
from kdeps_test.workflow.model import METHODS
from kdeps_test.workflow.model.shapes import Section

TEXT = Demand("string")
FILLED_TEXT = Demand("string", filled=True)
INTEGER = Demand("integer")
LIST = Demand("array")
MAP = Demand("object")
TEXTS = Demand("array", each=TEXT)
COUNT = Demand("integer", minimum=0)
POSITIVE = Demand("integer", minimum=1)


def one_of(*choices: str | int) -> Demand:
    return Demand(choices=choices)


def list_of(each: Demand) -> Demand:
    return Demand("array", each=each)


def map_with(keys: Mapping[str, Demand], *required: str, closed: bool = False) -> Demand:
    return Demand("object", keys=keys, required=required, closed=closed)


_API_VERSION = one_of("kdeps.io/v1")
_ROUTE_PATH = Demand("string", pattern="^/", advice="start it with `/`")

# Resources

_RULE = typed(shapes.RULE).where(
    {"type": one_of("string", "integer", "number", "boolean", "array", "object", "email", "url", "uuid", "date")}
)
_NAMED_RULES = Demand("object", each=_RULE.where({"field": FREE}))
_VALIDATIONS = typed(shapes.VALIDATIONS).where(
    {
        "methods": list_of(one_of(*METHODS)),
        "routes": list_of(_ROUTE_PATH),
        "skip": LIST,
        "check": LIST,
        "rules": list_of(_RULE),
        "fields": _NAMED_RULES,
        "properties": _NAMED_RULES,
    }
)
INLINE_FLOW = {"requires": TEXTS, "items": TEXTS}
FLOW_IN_FILE = INLINE_FLOW | {
    "loop": map_with(
        {
            "while": FILLED_TEXT,
            "maxIterations": POSITIVE,
            "every": Demand("string", pattern="^([0-9]+(ms|s|m|h))?$", advice="write digits and then ms, s, m or h"),
            "at": list_of(FILLED_TEXT),
        }
    ),
    "onError": map_with(
        {
            "action": one_of("continue", "fail", "retry"),
            "maxRetries": Demand("integer", minimum=1, maximum=10),
            "retryDelay": Demand("string", pattern="^[0-9]+(ms|s|m)$", advice="write digits and then ms, s or m"),
            "expr": LIST,
            "when": LIST,
        }
    ),
}
_MESSAGE = map_with({"role": TEXT, "prompt": TEXT, "name": TEXT, "cacheControl": one_of("ephemeral")}, "role", "prompt")
_PENALTY = Demand("number", minimum=-2, maximum=2)
# By their flat names, the fields of a chat on which the demand is not just their type.
CHAT_FIELDS = {
    "contextLength": one_of(4096, 8192, 16384, 32768, 65536, 131072, 262144),
    "scenario": list_of(_MESSAGE),
    "fewShot": list_of(_MESSAGE),
    "tools": LIST,
    "promptVars": MAP,
    "temperature": Demand("number", minimum=0, maximum=2),
    "topP": Demand("number", minimum=0, maximum=1),
    "frequencyPenalty": _PENALTY,
    "presencePenalty": _PENALTY,
    "repetitionPenalty": Demand("number", minimum=0),
    "thinking.mode": one_of("none", "minimal", "low", "medium", "high", "xhigh", "auto"),
    "chunkSplitter": one_of("recursive", "token", "markdown"),
    "googleHarmThreshold": Demand("integer", minimum=0, maximum=4),
    **dict.fromkeys(("topK", "maxTokens", "maxLength", "candidateCount", "n"), POSITIVE),
    **dict.fromkeys(("maxToolRounds", "minLength", "thinking.budgetTokens", "chunkSize", "chunkOverlap"), COUNT),
    **dict.fromkeys(("fewShotSelectK", "fewShotMaxTokens", "retrieverContextTopK", "retrieverContextMaxTokens"), COUNT),
}
# A resource type that is not listed is not checked.
_ACTIONS = {
    "apiResponse": map_with({"success": Demand("boolean"), "headers": MAP, "statusCode": INTEGER}),
    "component": map_with({"name": TEXT, "version": TEXT, "with": MAP}, "name", closed=True),
    "agent": map_with({"name": FILLED_TEXT, "params": MAP}, "name"),
    "exec": map_with(
        {"command": TEXT, "args": TEXTS, "timeout": TEXT, "workingDir": TEXT, "env": Demand("object", each=TEXT)}
    ),
    "python": map_with({"args": TEXTS, **dict.fromkeys(("script", "scriptFile", "file", "timeout", "venvName"), TEXT)}),
    "httpClient": map_with({"method": one_of(*METHODS), "url": TEXT, "headers": MAP, "body": MAP, "accountName": TEXT}),
    "sql": map_with(
        {
            **dict.fromkeys(("connectionName", "connection", "query", "timeout"), TEXT),
            "params": LIST,
            "format": one_of("json", "csv", "table"),
            "maxRows": INTEGER,
        }
    ),
}
INLINE_RESOURCE = map_with(
    {
        "apiVersion": _API_VERSION,
        "kind": one_of("Resource"),
        "actionId": FILLED_TEXT,
        "name": FILLED_TEXT,
        "description": TEXT,
    },
    "actionId",
    "name",
)


def resource_file(shape: Section) -> Demand:
    """The demands that all formats make of a resource in a file of its own."""
    actions = {key: demand for key, demand in _ACTIONS.items() if key in shape.keys}
    return INLINE_RESOURCE.where({"category": TEXT, "validations": _VALIDATIONS, **actions})


# Manifests

_ROUTE = map_with({"path": _ROUTE_PATH, "methods": list_of(one_of(*METHODS))}, "path")
API_SERVER = map_with(
    {"hostIp": TEXT, "portNum": Demand("integer", minimum=1, maximum=65535), "routes": list_of(_ROUTE)}
)
AGENT_SETTINGS = map_with({"timezone": TEXT, "pythonVersion": TEXT, "pythonPackages": TEXTS, "requirementsFile": TEXT})
INPUT = map_with({"sources": replace(TEXTS, filled=True, unique=True), "file": map_with({"path": TEXT})})
_METADATA = typed(shapes.METADATA).where({"name": FILLED_TEXT, "targetActionId": FILLED_TEXT})
MANIFEST = map_with(
    {"apiVersion": _API_VERSION, "kind": one_of("Workflow"), "metadata": _METADATA.requiring("name", "targetActionId")},
    "apiVersion",
    "kind",
    "metadata",
)


def closed_cases(case: Section) -> Demand:
    """After v2.15, a case may hold no unknown key, no null and no number in the place of text.

    A bare `tests:` or `evals:` is let through, to be reported as a workflow without cases.
    """
    status = Demand("integer", minimum=100, maximum=599, advice="use an HTTP status, such as 200")
    each = typed(case, closed=True, homes=shapes.CASE_KEY_HOMES).where({"assert.status": status})
    return Demand("array", each=each, or_null=True)


def component(shape: Section) -> Demand:
    demand = typed(shape._replace(keys=shape.keys | {"resources": "any"}), closed=True)
    declared_input = typed(shapes.COMPONENT_INPUT, closed=True).requiring("name", "type")
    return demand.requiring("apiVersion", "kind", "metadata").where(
        {
            "apiVersion": _API_VERSION,
            "kind": one_of("Component"),
            "metadata": replace(_METADATA, required=("name",), closed=True),
            "interface.inputs": list_of(declared_input),
            "interface.inputs.name": FILLED_TEXT,
            "interface.inputs.type": one_of("string", "integer", "number", "boolean", "array", "object"),
            "setup.pythonPackages": list_of(FILLED_TEXT),
            "setup.osPackages": list_of(FILLED_TEXT),
            "pythonPackages": list_of(FILLED_TEXT),
            "resources": list_of(MAP),
        }
    )
