"""Every resource type, and every component that comes with kdeps."""

from __future__ import annotations

from typing import Any

from kdeps_test.workflow.actions import (
    agent,
    api_response,
    chat,
    component,
    embedding,
    exec,
    file,
    git,
    http_client,
    loader,
    not_built,
    python,
    scraper,
    search_local,
    sql,
)
from kdeps_test.workflow.actions.context import ShippedComponent
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.actions.shipped import calculator, names, twiml, web_scraper

# In the order in which kdeps looks for a step's action.
_ACTIONS: list[ResourceType[Any]] = [
    chat.TYPE,
    http_client.TYPE,
    sql.TYPE,
    python.TYPE,
    exec.TYPE,
    agent.TYPE,
    component.TYPE,
    scraper.TYPE,
    embedding.TYPE,
    search_local.TYPE,
    not_built.SEARCH_WEB,
    not_built.TELEPHONY,
    not_built.BROWSER,
    not_built.BOT_REPLY,
    not_built.EMAIL,
    file.TYPE,
    git.TYPE,
    not_built.CODE_INTELLIGENCE,
    loader.TYPE,
    not_built.VECTOR_STORE,
    not_built.TRANSCRIBE,
]
# Beside these, each type may name the component that takes its place.
_COMPONENTS: list[ShippedComponent[Any]] = [
    calculator.COMPONENT,
    twiml.COMPONENT,
    web_scraper.COMPONENT,
]

ACTION_TYPES = {each.key: each for each in _ACTIONS}
TYPES: dict[str, ResourceType[Any]] = {**ACTION_TYPES, "apiResponse": api_response.TYPE}
_BY_NAME = {each.name: each for each in _COMPONENTS} | {
    each.component.name: each.component for each in _ACTIONS if each.component
}


def shipped_component(name: str) -> ShippedComponent[Any] | None:
    """The component of this name that comes with kdeps, whether or not it is built here."""
    if name in _BY_NAME:
        return _BY_NAME[name]
    return ShippedComponent(name) if names.is_shipped(name) else None
