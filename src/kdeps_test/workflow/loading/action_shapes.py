"""The keys of each resource type."""

from __future__ import annotations

from kdeps_test.workflow.shapes import ListOf, MapOf, Shape, present, section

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
RESPONSE: dict[str, Shape] = {
    "apiResponse": section(free="success response", text="model backend", integer="statusCode", text_map="headers")
}
