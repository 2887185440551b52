"""The front end for v2's files, whose manifest has `settings:` and `tests:`. Two editions read them."""

from __future__ import annotations

from dataclasses import replace

from kdeps_test.errors import InputError
from kdeps_test.workflow import editions
from kdeps_test.workflow.actions.chat.spec import Chat
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.actions.registry import TYPES
from kdeps_test.workflow.loading import schema_step, shapes
from kdeps_test.workflow.loading.demands import FREE, Demand, typed
from kdeps_test.workflow.loading.formats import FileFormat, Format, SettingsSections
from kdeps_test.workflow.loading.references import KNOWN_ROOTS
from kdeps_test.workflow.loading.schema_step import TEXT, list_of, map_with
from kdeps_test.workflow.model import Fields, KeyNames
from kdeps_test.workflow.model.shapes import ListOf, MapOf, Section, Shape, present, section

_INPUT_SOURCES = ("api", "bot", "file")
_BOT_PLATFORMS = {
    "discord": section(text=["guildId"]),
    "slack": section(text=["mode"]),
    "telegram": section(integer=["pollIntervalSeconds"]),
    "whatsApp": section(integer=["webhookPort"]),
}
_BOT = section(dict(_BOT_PLATFORMS), text=["executionType"])
_POOL = section(integer=["maxConnections", "minConnections"], text=["maxIdleTime", "connectionTimeout"])
_SETTINGS = section(
    {
        "apiServer": shapes.API_SERVER,
        "webServer": shapes.WEB_SERVER,
        "agentSettings": present(shapes.AGENT_SETTINGS),
        "session": shapes.SESSION,
        "sqlConnections": MapOf(section({"pool": _POOL})),
        "input": section({"bot": _BOT, "file": section(text=["path"])}, texts=["sources"]),
        "llm": section(text=["executionType", "prompt", "sessionId"]),
        "webApp": section(text=["title", "description", "template", "styles", "scripts"]),
        "letsEncrypt": shapes.LETS_ENCRYPT,
    },
    text=["certFile", "keyFile"],
)
_SETTINGS_SCHEMA = map_with(
    {
        "apiServer": schema_step.API_SERVER,
        "agentSettings": schema_step.AGENT_SETTINGS,
        "input": schema_step.INPUT.requiring("sources"),
    }
)
_LATER_SETTINGS = ("certFile", "keyFile", "letsEncrypt", "webServer", "session", "llm")
_CLOSED_SETTINGS_SCHEMA = replace(_SETTINGS_SCHEMA.where(dict.fromkeys(_LATER_SETTINGS, FREE)), closed=True)


def _resource_shape(actions: dict[str, Shape]) -> Section:
    return shapes.resource(actions, shapes.FLOW.keys)


def _manifest(resource: Section, settings_schema: Demand, cases_schema: Demand) -> FileFormat:
    shape = shapes.manifest(resource, {"settings": present(_SETTINGS), "tests": ListOf(shapes.CASE)})
    schema = schema_step.MANIFEST.requiring(*schema_step.MANIFEST.required, "settings").where(
        {
            "settings": settings_schema,
            "resources": list_of(schema_step.INLINE_RESOURCE.where(schema_step.INLINE_FLOW)),
            "tests": cases_schema,
        }
    )
    return FileFormat("workflow", shape, schema)


def _resource_file(shape: Section) -> FileFormat:
    chat_shape = layout_of(Chat).shape_before_v3  # through the registry, it would import all that runs a chat
    chat = typed(chat_shape).where(schema_step.CHAT_FIELDS | {"contextSize": FREE, "ollamaNumCtx": FREE})
    own = {"chat": chat, "apiResponse.model": TEXT, "apiResponse.backend": TEXT}
    return FileFormat("resource", shape, schema_step.resource_file(shape).where(schema_step.FLOW_IN_FILE | own))


def _component(shape: Section) -> FileFormat:
    return FileFormat("component", shape, schema_step.component(shape))


def _find_settings(manifest: Fields) -> SettingsSections:
    settings = manifest.section("settings")
    return SettingsSections(
        api_server=settings.get("apiServer"),
        web_server=settings.get("webServer"),
        session=settings.get("session"),
        agent_settings=settings.section("agentSettings"),
        input=settings.section("input"),
        limits=Fields(settings.node),
        location=settings.locate(),
    )


def _check_input(manifest: Fields) -> None:
    declared = manifest.section("settings").section("input")
    for source in declared.entries("sources"):
        if source not in _INPUT_SOURCES:
            message = f"invalid input source: {source}. Available options: [api, bot, file]"
            raise InputError(message, source.location, "use api, bot or file")
    if "bot" in declared.entries("sources"):
        _check_bot(declared)


def _check_bot(declared_input: Fields) -> None:
    bot = declared_input.section("bot")
    mode = bot.get("executionType") or "polling"
    if "bot" not in declared_input:
        raise InputError("input.bot is required when sources includes bot", bot.locate(), "add `bot:` beside `sources`")
    if mode not in ("polling", "stateless"):
        message = f'input.bot.executionType must be "polling" or "stateless", got "{mode}"'
        raise InputError(message, bot.text("executionType").location, "use one of the two")
    if mode == "polling" and not any(platform in bot for platform in _BOT_PLATFORMS):
        message = "input.bot must configure at least one platform when executionType is polling"
        raise InputError(message, bot.locate(), f"add one of: {', '.join(_BOT_PLATFORMS)}")


_ACTIONS: dict[str, Shape] = {key: each.shape_before_v3 for key, each in TYPES.items()}
_V2_15_RESOURCE = _resource_shape(_ACTIONS)
V2_15 = Format(
    edition=editions.V2_15,
    keys=KeyNames(
        case="test",
        cases="tests",
        api_server="settings.apiServer",
        agent_settings="settings.agentSettings",
        flow="",
        chat={},
    ),
    manifest=_manifest(_V2_15_RESOURCE, _SETTINGS_SCHEMA, cases_schema=FREE),
    resource=_resource_file(_V2_15_RESOURCE),
    component=_component(shapes.component(_V2_15_RESOURCE)),
    find_settings=_find_settings,
    check_settings=_check_input,
    flatten_resource=lambda resource: resource,
    allows_every_type=True,
    closes_cases=False,
    known_roots=KNOWN_ROOTS | {"telephony"},
)

_V2_RESOURCE = _resource_shape({key: shape for key, shape in _ACTIONS.items() if TYPES[key].last_edition != "v2.15"})
V2 = replace(
    V2_15,
    edition=editions.V2,
    manifest=_manifest(_V2_RESOURCE, _CLOSED_SETTINGS_SCHEMA, schema_step.closed_cases(shapes.CASE)),
    resource=_resource_file(_V2_RESOURCE),
    component=_component(shapes.later_component(_V2_RESOURCE)),
    allows_every_type=False,
    closes_cases=True,
)
