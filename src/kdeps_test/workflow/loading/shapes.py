"""The keys that kdeps knows in each file, and the type that it reads each one as."""

from __future__ import annotations

from typing import Literal, NamedTuple


class ListOf(NamedTuple):
    item: Shape


class MapOf(NamedTuple):
    value: Shape
    written_out: bool = False  # neither null nor an alias may stand for it


class Section(NamedTuple):
    keys: dict[str, Shape]
    always_present: bool = False  # when absent it reads as its zero values, and not as nil
    shorthand: str = ""  # the key that a bare scalar in its place stands for


Scalar = Literal[
    "text", "integer", "number", "boolean", "optional integer", "optional number", "optional boolean", "any"
]
Shape = Scalar | ListOf | MapOf | Section

_GROUPS: dict[str, Shape] = {
    "text": "text",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
    "optional_integer": "optional integer",
    "optional_number": "optional number",
    "optional_boolean": "optional boolean",
    "free": "any",
    "texts": ListOf("text"),
    "free_list": ListOf("any"),
    "text_map": MapOf("text"),
    "free_map": MapOf("any"),
}


def section(nested: dict[str, Shape] | None = None, /, **names_by_group: str) -> Section:
    """`section({"retry": ...}, text="url method", integer="limit")`"""
    simple = {name: _GROUPS[group] for group, names in names_by_group.items() for name in names.split()}
    return Section(simple | (nested or {}))


def present(shape: Section) -> Section:
    return shape._replace(always_present=True)


_MESSAGES = ListOf(section(text="role prompt name cacheControl"))
_TOOL = section(
    {
        "mcp": section(text="server transport url", texts="args", text_map="env"),
        "parameters": MapOf(
            section(text="type description itemsType", boolean="required", texts="enum", free="default")
        ),
    },
    text="name script description",
    boolean="strict",
)
_CHAT = section(
    {
        "scenario": _MESSAGES,
        "fewShot": _MESSAGES,
        "tools": ListOf(_TOOL),
        "thinking": section(
            text="mode", integer="budgetTokens", boolean="returnOutput streamThinking interleaveThinking"
        ),
    },
    text="""model role prompt messages timeout toolChoice chunkSplitter outputParser fewShotEmbeddingModel
        fewShotEmbeddingBackend googleCachedContent googleCloudProject googleCloudLocation googleCredentialsJSON
        googleCredentialsFile ollamaKeepAlive ollamaPullTimeout""",
    integer="""contextLength contextSize maxToolRounds chunkSize chunkOverlap fewShotSelectK fewShotMaxTokens
        retrieverContextTopK retrieverContextMaxTokens googleHarmThreshold ollamaNumCtx""",
    boolean="""jsonResponse streaming promptCaching useCache goTemplate chainOfThought anthropicExtendedOutput
        openAILegacyMaxTokens ollamaThink ollamaPullModel""",
    optional_integer="maxTokens topK seed candidateCount n minLength maxLength",
    optional_number="temperature topP frequencyPenalty presencePenalty repetitionPenalty",
    texts="files jsonResponseKeys componentTools retrieverContext stopWords anthropicBetaHeaders",
    text_map="promptVars",
    free_map="jsonSchema",
)
_POOL = section(integer="maxConnections minConnections", text="maxIdleTime connectionTimeout")

# In the order in which kdeps looks for a step's action.
ACTIONS: dict[str, Shape] = {
    "chat": _CHAT,
    "httpClient": section(
        {
            "retry": section({"retryOn": ListOf("integer")}, integer="maxAttempts", text="backoff maxBackoff"),
            "cache": section(text="ttl key"),
            "tls": section(boolean="insecureSkipVerify", text="certFile keyFile caFile"),
        },
        text="method url timeout connectionName accountName",
        optional_boolean="followRedirects",
        text_map="headers",
        free="data",
    ),
    "sql": section(
        {"pool": _POOL, "queries": ListOf(section(text="name query paramsBatch", free_list="params"))},
        text="connectionName query format timeout",
        integer="maxRows",
        boolean="transaction",
        free_list="params",
    ),
    "python": section(text="script scriptFile timeout venvName", texts="args"),
    "exec": section(text="command timeout workingDir", texts="args", text_map="env"),
    "agent": section(text="name", free_map="params"),
    "component": section(text="name version", free_map="with"),
    "scraper": section(text="url selector timeout"),
    "embedding": section(
        text="operation text collection dbPath model backend baseURL rerankQuery",
        integer="limit rerankTopN",
        texts="inputs rerankDocuments",
    ),
    "searchLocal": section(
        text="path query glob indexDBPath", integer="limit maxDistance", boolean="index fuzzy graphBoost"
    ),
    "searchWeb": section(text="query provider connectionName", integer="maxResults timeout"),
    "telephony": section(
        {"matches": ListOf(section(text="invoke", texts="keys expr"))},
        text="""action say voice audio mode grammar grammarUrl terminator timeout interDigitTimeout onNoMatch
            onNoInput onFailure from for maxDuration format reason""",
        integer="limit tries",
        boolean="interruptible",
        texts="to",
        text_map="headers",
    ),
    "browser": section(
        {
            "viewport": section(integer="width height"),
            "actions": ListOf(
                section(
                    text="action selector value script url wait outputFile key",
                    texts="files",
                    optional_boolean="fullPage",
                )
            ),
        },
        text="engine url sessionId timeout waitFor userAgent",
        optional_boolean="headless stealthMode",
    ),
    "botReply": section(text="text"),
    "email": section(
        {
            "search": present(section(text="from to subject body since before", boolean="unseen flagged")),
            "modify": present(
                section(text="moveTo", boolean="expunge", optional_boolean="markSeen markFlagged markDeleted")
            ),
        },
        text="action smtpConnection imapConnection from subject body mailbox timeout timeoutDuration",
        integer="limit",
        boolean="html markRead",
        texts="to cc bcc attachments uids",
    ),
    "file": section(
        text="operation path source content patch encoding pattern mode",
        boolean="recursive backup dryRun appendNewline",
    ),
    "git": section(
        text="operation workingDir message branch url remote format",
        integer="maxCount",
        boolean="dryRun",
        texts="paths args",
    ),
    "codeIntelligence": section(
        text="operation path query symbol pattern language languageId topic graphDBPath",
        integer="context limit",
        boolean="recursive",
        texts="include exclude extensions",
    ),
    "loader": section(text="type source password chunkSplitter", integer="chunkSize chunkOverlap", texts="columns"),
    "vectorStore": section(
        {"documents": ListOf(section(text="content", free_map="metadata"))},
        text="provider url collection apiKey operation query embedModel embedBackend embedBaseURL",
        integer="topK",
    ),
    "transcribe": section(
        text="file model backend baseURL language prompt responseFormat",
        number="temperature",
        texts="timestampGranularities",
    ),
}
_RESPONSE: dict[str, Shape] = {
    "apiResponse": section(free="success response", text="model backend", integer="statusCode", text_map="headers")
}
_STEPS = ListOf(section(ACTIONS | _RESPONSE, text="tool")._replace(shorthand="text"))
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
        **_RESPONSE,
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
