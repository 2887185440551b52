"""The resource types of v2.15 that a workflow may hold, and that kdeps-test does not run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from kdeps_test.workflow.actions.context import ShippedComponent
from kdeps_test.workflow.actions.layouts import Layout, Scanned
from kdeps_test.workflow.actions.resource_type import ResourceType, require, require_choice
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.model.shapes import ListOf, Section, present, section

_TELEPHONY_ACTIONS = (
    "answer", "say", "ask", "menu", "dial", "record", "mute", "unmute", "hangup", "reject", "redirect",
)  # fmt: skip


def _layout(shape: Section, scanned: str = "") -> Layout[Mapping[str, Any]]:
    """With nothing to run, the fields stay a map. `scanned` lists dotted paths."""
    return Layout(shape, dict, scanned={tuple(path.split(".")): Scanned() for path in scanned.split()})


def _check_telephony(action: Action[Mapping[str, Any]]) -> None:
    require(action, "action")
    require_choice(action, "action", _TELEPHONY_ACTIONS, "telephony.action")
    if action.spec["action"] in ("ask", "menu"):
        require(action, "grammar", "grammarUrl", "limit", "matches")
    if action.spec["action"] == "dial":
        require(action, "to")


_SEARCH_WEB = section(text=["query", "provider", "connectionName"], integer=["maxResults", "timeout"])
SEARCH_WEB = ResourceType(_layout(_SEARCH_WEB, scanned="query"))

_TELEPHONY = section(
    {"matches": ListOf(section(text=["invoke"], texts=["keys", "expr"]))},
    text=[
        "action",
        "say",
        "voice",
        "audio",
        "mode",
        "grammar",
        "grammarUrl",
        "terminator",
        "timeout",
        "interDigitTimeout",
        "onNoMatch",
        "onNoInput",
        "onFailure",
        "from",
        "for",
        "maxDuration",
        "format",
        "reason",
    ],
    integer=["limit", "tries"],
    boolean=["interruptible"],
    texts=["to"],
    text_map=["headers"],
)
TELEPHONY = ResourceType(_layout(_TELEPHONY), check=_check_telephony)

_BROWSER = section(
    {
        "viewport": section(integer=["width", "height"]),
        "actions": ListOf(
            section(
                text=["action", "selector", "value", "script", "url", "wait", "outputFile", "key"],
                texts=["files"],
                optional_boolean=["fullPage"],
            )
        ),
    },
    text=["engine", "url", "sessionId", "timeout", "waitFor", "userAgent"],
    optional_boolean=["headless", "stealthMode"],
)
BROWSER = ResourceType(
    _layout(_BROWSER, scanned="url waitFor actions.url actions.selector actions.value actions.script"),
)

_BOT_REPLY = section(text=["text"])
BOT_REPLY = ResourceType(_layout(_BOT_REPLY))

_EMAIL = section(
    {
        "search": present(
            section(text=["from", "to", "subject", "body", "since", "before"], boolean=["unseen", "flagged"])
        ),
        "modify": present(
            section(text=["moveTo"], boolean=["expunge"], optional_boolean=["markSeen", "markFlagged", "markDeleted"])
        ),
    },
    text=[
        "action",
        "smtpConnection",
        "imapConnection",
        "from",
        "subject",
        "body",
        "mailbox",
        "timeout",
        "timeoutDuration",
    ],
    integer=["limit"],
    boolean=["html", "markRead"],
    texts=["to", "cc", "bcc", "attachments", "uids"],
)
EMAIL = ResourceType(_layout(_EMAIL))

_CODE_INTELLIGENCE = section(
    text=["operation", "path", "query", "symbol", "pattern", "language", "languageId", "topic", "graphDBPath"],
    integer=["context", "limit"],
    boolean=["recursive"],
    texts=["include", "exclude", "extensions"],
)
CODE_INTELLIGENCE = ResourceType(_layout(_CODE_INTELLIGENCE))

_VECTOR_STORE = section(
    {"documents": ListOf(section(text=["content"], free_map=["metadata"]))},
    text=[
        "provider",
        "url",
        "collection",
        "apiKey",
        "operation",
        "query",
        "embedModel",
        "embedBackend",
        "embedBaseURL",
    ],
    integer=["topK"],
)
VECTOR_STORE = ResourceType(
    _layout(_VECTOR_STORE),
    component=ShippedComponent("vector_store", required=("operation", "collection")),
)

_TRANSCRIBE = section(
    text=["file", "model", "backend", "baseURL", "language", "prompt", "responseFormat"],
    number=["temperature"],
    texts=["timestampGranularities"],
)
TRANSCRIBE = ResourceType(_layout(_TRANSCRIBE), component=ShippedComponent("transcribe_audio"))
