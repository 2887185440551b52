"""The parts of a manifest, a resource and a component that have the same keys in every format."""

from __future__ import annotations

from kdeps_test.workflow.model.judges import JUDGE
from kdeps_test.workflow.model.shapes import ListOf, MapOf, Section, Shape, present, section

# Resources

RULE = section(
    text=["field", "type", "pattern", "message"],
    optional_integer=["minLength", "maxLength", "minItems", "maxItems"],
    optional_number=["min", "max", "minimum", "maximum"],
    free_list=["enum"],
)
VALIDATIONS = section(
    {
        "error": section(integer=["code"], text=["message"]),
        "rules": ListOf(RULE),
        "fields": MapOf(RULE, written_out=True),
        "properties": MapOf(RULE, written_out=True),
    },
    texts=["methods", "routes", "headers", "params", "skip", "check", "required", "expr"],
)
FLOW = section(
    {
        "loop": section(text=["while", "every"], integer=["maxIterations"], texts=["at"]),
        "onError": section(
            text=["action", "retryDelay"], integer=["maxRetries"], free=["fallback"], texts=["expr", "when"]
        ),
    },
    texts=["requires", "items"],
)


def resource(actions: dict[str, Shape], flow: dict[str, Shape]) -> Section:
    """A resource that may use these actions, itself and in its steps, and that has these keys for its flow."""
    steps = ListOf(section(actions, text=["tool"])._replace(shorthand="text"))
    return section(
        {**flow, "validations": VALIDATIONS, "before": steps, "after": steps, **actions},
        text=["apiVersion", "kind", "actionId", "name", "description", "category", "tool"],
    )


# Cases

_PATH_CHECK = section(text=["path", "contains"], free=["equals"], optional_boolean=["exists"])
_BODY_ASSERTIONS = section({"jsonPath": ListOf(_PATH_CHECK)}, text=["contains", "equals"])
CASE = section(
    {
        "request": present(section(text=["method", "path"], text_map=["headers", "query"], free=["body"])),
        "assert": present(section({"body": _BODY_ASSERTIONS}, integer=["status"], text_map=["headers"])),
    },
    text=["name", "timeout"],
)
JUDGE_MODEL = section(text=["name", "backend"])
EVAL = section(
    {**CASE.keys, "judges": ListOf(JUDGE), "judgeModel": JUDGE_MODEL}, integer=["repeat"], number=["threshold"]
)
# Where the keys belong that are most often indented wrongly.
CASE_KEY_HOMES = {
    **dict.fromkeys(("method", "path", "query"), "request"),
    **dict.fromkeys(("status", "body"), "assert"),
    **dict.fromkeys(("contains", "equals", "jsonPath"), "assert.body"),
}

# Manifests

_SERVER = section(
    {"rateLimit": section(integer=["requestsPerMinute", "burst"])},
    text=["hostIp"],
    integer=["portNum", "maxBodyBytes", "maxConcurrent"],
    texts=["trustedProxies"],
).keys
API_ROUTE = section(text=["path"], texts=["methods"], boolean=["public"])
_WEB_ROUTE = section(text=["path", "serverType", "publicPath", "command"], integer=["appPort"], text_map=["headers"])
_CORS = section(
    texts=["allowOrigins", "allowMethods", "allowHeaders", "exposeHeaders"],
    boolean=["allowCredentials"],
    text=["maxAge"],
)
API_SERVER = Section(_SERVER | {"routes": ListOf(API_ROUTE), "cors": _CORS})
WEB_SERVER = Section(_SERVER | {"routes": ListOf(_WEB_ROUTE)})
LETS_ENCRYPT = section(
    text=["domain", "email", "cacheDir", "httpChallengeAddr"], texts=["domains"], boolean=["staging"]
)
SESSION = section(text=["type", "path", "ttl", "cleanupInterval"])
AGENT_SETTINGS = section(
    {
        "resources": section(text=["cpuLimit", "memoryLimit", "cpuRequest", "memoryRequest"]),
        "versions": section(text=["kdeps", "ollama", "uv"]),
    },
    text=["timezone", "pythonVersion", "requirementsFile", "pyprojectFile", "lockFile", "baseOS"],
    integer=["replicas"],
    boolean=["networkPolicy"],
    optional_boolean=["installOllama"],
    texts=["pythonPackages", "repositories", "packages", "osPackages"],
    text_map=["args", "env"],
)._replace(own_keys={"offlineMode": "boolean"})
METADATA = present(section(text=["name", "description", "version", "targetActionId"]))


def manifest(resource: Section, own: dict[str, Shape]) -> Section:
    """A manifest with resources of this shape, and with the keys that are its format's own."""
    return section({"metadata": METADATA, "resources": ListOf(resource), **own}, text=["apiVersion", "kind"])


# Components

COMPONENT_INPUT = section(text=["name", "type", "description"], boolean=["required"], free=["default"])
_SETUP = section(texts=["pythonPackages", "osPackages", "commands"])


def component(resource: Section) -> Section:
    return section(
        {
            "metadata": METADATA,
            "interface": section({"inputs": ListOf(COMPONENT_INPUT)}, free=["output"]),
            "setup": _SETUP,
            "teardown": section(texts=["commands"]),
            "resources": ListOf(resource),
        },
        text=["apiVersion", "kind"],
        texts=["pythonPackages"],
    )


def later_component(resource: Section) -> Section:
    """A component after v2.15. Its two further keys have no effect on a run."""
    further = section({"setup": section(_SETUP.keys, free=["provides"])}, free=["connection"])
    return Section(component(resource).keys | further.keys)
