"""The keys that kdeps knows in each file, and the type that it reads each one as."""

from __future__ import annotations

from kdeps_test.workflow.loading.action_shapes import ACTIONS, RESPONSE
from kdeps_test.workflow.shapes import ListOf, MapOf, Section, present, section

_STEPS = ListOf(section(ACTIONS | RESPONSE, text="tool")._replace(shorthand="text"))
_RULE = section(
    text="field type pattern message",
    optional_integer="minLength maxLength minItems maxItems",
    optional_number="min max minimum maximum",
    free_list="enum",
)

RESOURCE = section(
    {
        "validations": section(
            {
                "error": section(integer="code", text="message"),
                "rules": ListOf(_RULE),
                "fields": MapOf(_RULE, written_out=True),
                "properties": MapOf(_RULE, written_out=True),
            },
            texts="methods routes headers params skip check required expr",
        ),
        "loop": section(text="while every", integer="maxIterations", texts="at"),
        "onError": section(text="action retryDelay", integer="maxRetries", free="fallback", texts="expr when"),
        "before": _STEPS,
        "after": _STEPS,
        **ACTIONS,
        **RESPONSE,
    },
    text="apiVersion kind actionId name description category tool",
    texts="requires items",
)

_PATH_CHECK = section(text="path contains", free="equals", optional_boolean="exists")
_BODY_ASSERTIONS = section({"jsonPath": ListOf(_PATH_CHECK)}, text="contains equals")
CASE = section(
    {
        "request": present(section(text="method path", text_map="headers query", free="body")),
        "assert": present(section({"body": _BODY_ASSERTIONS}, integer="status", text_map="headers")),
    },
    text="name timeout",
)

_SERVER = section(
    {"rateLimit": section(integer="requestsPerMinute burst")},
    text="hostIp",
    integer="portNum maxBodyBytes maxConcurrent",
    texts="trustedProxies",
).keys
API_ROUTE = section(text="path", texts="methods", boolean="public")
_WEB_ROUTE = section(text="path serverType publicPath command", integer="appPort", text_map="headers")
_CORS = section(texts="allowOrigins allowMethods allowHeaders exposeHeaders", boolean="allowCredentials", text="maxAge")
_POOL = section(integer="maxConnections minConnections", text="maxIdleTime connectionTimeout")
_BOT = section(
    {
        "discord": section(text="guildId"),
        "slack": section(text="mode"),
        "telegram": section(integer="pollIntervalSeconds"),
        "whatsApp": section(integer="webhookPort"),
    },
    text="executionType",
)
_AGENT_SETTINGS = section(
    {
        "resources": section(text="cpuLimit memoryLimit cpuRequest memoryRequest"),
        "versions": section(text="kdeps ollama uv"),
    },
    text="timezone pythonVersion requirementsFile pyprojectFile lockFile baseOS",
    integer="replicas",
    boolean="networkPolicy",
    optional_boolean="installOllama",
    texts="pythonPackages repositories packages osPackages",
    text_map="args env",
)
_SETTINGS = section(
    {
        "apiServer": Section(_SERVER | {"routes": ListOf(API_ROUTE), "cors": _CORS}),
        "webServer": Section(_SERVER | {"routes": ListOf(_WEB_ROUTE)}),
        "agentSettings": present(_AGENT_SETTINGS),
        "session": section(text="type path ttl cleanupInterval"),
        "sqlConnections": MapOf(section({"pool": _POOL})),
        "input": section({"bot": _BOT, "file": section(text="path")}, texts="sources"),
        "llm": section(text="executionType prompt sessionId"),
        "webApp": section(text="title description template styles scripts"),
        "letsEncrypt": section(text="domain email cacheDir httpChallengeAddr", texts="domains", boolean="staging"),
    },
    text="certFile keyFile",
)
METADATA = present(section(text="name description version targetActionId"))

WORKFLOW = section(
    {"metadata": METADATA, "settings": present(_SETTINGS), "resources": ListOf(RESOURCE), "tests": ListOf(CASE)},
    text="apiVersion kind",
)
_INPUT = section(text="name type description", boolean="required", free="default")
COMPONENT = section(
    {
        "metadata": METADATA,
        "interface": section({"inputs": ListOf(_INPUT)}, free="output"),
        "setup": section(texts="pythonPackages osPackages commands"),
        "teardown": section(texts="commands"),
        "resources": ListOf(RESOURCE),
    },
    text="apiVersion kind",
    texts="pythonPackages",
)
