"""Reads from a loaded workflow what is compared without running it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Location
from kdeps_test.workflow.cases.script import Script
from kdeps_test.workflow.compare.containment import program_texts
from kdeps_test.workflow.compare.records import Outline, Place, Written
from kdeps_test.workflow.compare.written_cases import describe
from kdeps_test.workflow.model import Action, Resource, Workflow
from kdeps_test.workflow.outbound.recording_file import RecordingFile
from kdeps_test.workflow.settings import SuiteSettings

HOST_IN_URL = re.compile(r"\bhttps?://(?:[^/\s\"']*@)?([\w.-]+(?::\d+)?)")
_SERVER_GUARDS = ("cors", "trustedProxies", "rateLimit", "maxBodyBytes", "maxConcurrent")
# As the protocols of the models name them. A streamed reply is a text, in which the quotes are escaped.
_TOKENS_IN = re.compile(r'"(?:prompt_tokens|input_tokens|prompt_eval_count|promptTokenCount)\\?": ?(\d+)')
_TOKENS_OUT = re.compile(r'"(?:completion_tokens|output_tokens|eval_count|candidatesTokenCount)\\?": ?(\d+)')


def outline_of(
    workflow: Workflow, scripts: Sequence[Script], settings: SuiteSettings, recordings: RecordingFile
) -> Outline:
    resources = dict(_resources(workflow))
    return Outline(
        name=str(workflow.name),
        file=str(workflow.manifest),
        cases=[describe(script, settings) for script in scripts],
        routes=workflow.routes,
        chats={title: text for name, resource in resources.items() for title, text in _chats(name, resource)},
        hosts=dict(_hosts(workflow, settings)),
        tokens=_tokens(recordings),
        values={place: text for name, resource in resources.items() for place, text in _values(name, resource)},
        guards=_guards(workflow, resources),
        sources=frozenset(_sources(workflow, settings)),
    )


def _resources(workflow: Workflow, prefix: str = "") -> Iterator[tuple[str, Resource]]:
    for resource in workflow.all_resources():
        yield f"{prefix}{resource.qualified_id}", resource
    if not prefix:
        for name, agent in (workflow.agents or {}).items():
            yield from _resources(agent, f"{name}/")


def _values(name: str, resource: Resource) -> Iterator[tuple[Place, Written]]:
    for path, node in resource.node.walk():
        yield (name, *path), Written(node.text, node.entry_location)


def _guards(workflow: Workflow, resources: Mapping[str, Resource]) -> dict[str, dict[str, Location]]:
    """What decides whether a request is let in, apart from the routes."""
    guards = {
        f"validations of {name}": dict(_guard_lines(resource.node.get("validations")))
        for name, resource in resources.items()
    }
    server = workflow.node.get("deploy", "apiServer") or workflow.node.get("settings", "apiServer")
    for key in _SERVER_GUARDS:
        guards[f"apiServer.{key}"] = dict(_guard_lines(server.get(key) if server else None))
    return guards


def _guard_lines(section: Node | None) -> Iterator[tuple[str, Location]]:
    """One line for each value. A rule is named by its field, since its position shifts when another is added."""
    if section is None:
        return
    for path, node in section.walk():
        if isinstance(node.value, dict | list) or (path and path[-1] in ("field", "message")):
            continue
        keys = [step for step in path if isinstance(step, str)]
        field = section.get(*path[:2], "field") if keys[:1] == ["rules"] else None
        if field:
            keys[0] = field.text
        yield f"{'.'.join(keys)}: {node.text}" if keys else node.text, node.entry_location


def _sources(workflow: Workflow, settings: SuiteSettings) -> Iterator[str]:
    yield from program_texts([workflow, *(workflow.agents or {}).values()], settings)
    yield from (f"{name}={value}" for name, value in workflow.agent_settings.env.items())
    yield from (f"{name}={node.text}" for name, node in settings.env.items())
    yield str(workflow.target)


def _chats(name: str, resource: Resource) -> Iterator[tuple[str, Written]]:
    chats = [action for action in resource.actions() if action.kind == "chat"]
    for number, chat in enumerate(chats, 1):
        owner = name if number == 1 else f"{name} (chat {number})"
        backend, model = chat.fields.get("backend"), chat.fields.get("model", "")
        yield f"model of {owner}", Written(f"{model} on {backend}" if backend else str(model), _line(chat, "model"))
        yield f"prompt of {owner}", Written(str(chat.fields.get("prompt", "")), _line(chat, "prompt"))
        for key in ("scenario", "messages"):
            if written := chat.fields.get(key):
                yield f"{key} of {owner}", Written(_as_lines(written), _line(chat, key))


def _line(chat: Action, key: str) -> Location:
    """v3 writes the field in a group, which the text itself knows."""
    location: Location = getattr(chat.fields.get(key), "location", chat.locate(key))
    return location


def _as_lines(messages: object) -> str:
    if not isinstance(messages, list | tuple):
        return str(messages)
    return "\n".join(
        ": ".join(map(str, message.values())) if isinstance(message, dict) else str(message) for message in messages
    )


def _hosts(workflow: Workflow, settings: SuiteSettings) -> Iterator[tuple[str, Location]]:
    """Those that an action or a variable names. An address in a prompt or a response is not called."""
    texts = [(str(value), value.location) for value in workflow.agent_settings.env.values()]
    texts += [(node.text, node.location) for node in settings.env.values()]
    for action in workflow.actions():
        for path, node in action.node.walk():
            is_address = bool(path) and str(path[-1]).lower().endswith("url")
            if action.kind != "apiResponse" and (action.kind != "chat" or is_address):
                texts.append((node.text, node.location))
    for text, location in texts:
        for host in HOST_IN_URL.findall(text):
            yield host.lower(), location


def _tokens(recordings: RecordingFile) -> Written:
    replies = [exchange.get("response") for exchanges in recordings.cases.values() for exchange in exchanges]
    text = json.dumps([reply.plain() for reply in replies if reply])
    read, written = (sum(map(int, pattern.findall(text))) for pattern in (_TOKENS_IN, _TOKENS_OUT))
    return Written(f"{read:,} in, {written:,} out" if read or written else "", Location(str(recordings.path)))
