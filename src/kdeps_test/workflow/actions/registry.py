"""Every resource type, and every component that comes with kdeps.

A line holds what loading must know of a type before it meets one. The type's module is imported only when a workflow
uses it, since all of them together would add a quarter to the time of a short run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from typing import Any, Literal, cast

from kdeps_test.frozen import frozen
from kdeps_test.workflow.actions.context import ShippedComponent
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.actions.shipped import names
from kdeps_test.workflow.model.shapes import Section, Shape


@frozen
class Entry:
    key: str  # in YAML
    declaration: str  # where its `ResourceType` is, as `module.NAME` below this package
    component: str = ""  # the name of the shipped component that takes its place after v2.15
    in_every_edition: bool = False  # a workflow's own resources may use it after v2.15 too
    last_edition: Literal["v2.15", "v2", "v3"] = "v3"  # later ones ignore the key, even inside a component

    def load(self) -> ResourceType[Any]:
        declared: ResourceType[Any] = _load(self.declaration)
        return declared

    @property
    def shape(self) -> Section:
        return _on_demand(lambda: self.load().layout.shape)

    @property
    def shape_before_v3(self) -> Section:
        return _on_demand(lambda: self.load().layout.shape_before_v3)


# In the order in which kdeps looks for a step's action.
_ACTIONS = (
    Entry("chat", "chat.resource.TYPE", in_every_edition=True),
    Entry("httpClient", "http_client.TYPE", component="http_request"),
    Entry("sql", "sql.resource.TYPE", component="sql", last_edition="v2.15"),
    Entry("python", "python.TYPE", component="python"),
    Entry("exec", "exec.TYPE", component="exec"),
    Entry("agent", "agent.TYPE", in_every_edition=True),
    Entry("component", "component.TYPE", in_every_edition=True),
    Entry("scraper", "scraper.TYPE", last_edition="v2"),
    Entry("embedding", "embedding.TYPE", component="embedding"),
    Entry("searchLocal", "search_local.TYPE", component="search_local"),
    Entry("searchWeb", "not_built.SEARCH_WEB", last_edition="v2"),
    Entry("telephony", "not_built.TELEPHONY", last_edition="v2"),
    Entry("browser", "not_built.BROWSER", last_edition="v2"),
    Entry("botReply", "not_built.BOT_REPLY", last_edition="v2"),
    Entry("email", "not_built.EMAIL", last_edition="v2"),
    Entry("file", "file.TYPE", component="file", last_edition="v2"),
    Entry("git", "git.TYPE", component="git", last_edition="v2"),
    Entry("codeIntelligence", "not_built.CODE_INTELLIGENCE", last_edition="v2"),
    Entry("loader", "loader.TYPE", component="load_document"),
    Entry("vectorStore", "not_built.VECTOR_STORE", component="vector_store"),
    Entry("transcribe", "not_built.TRANSCRIBE", component="transcribe_audio", last_edition="v2"),
)
ACTION_TYPES = {entry.key: entry for entry in _ACTIONS}
TYPES = {**ACTION_TYPES, "apiResponse": Entry("apiResponse", "api_response.TYPE", in_every_edition=True)}
# The shipped components that replace no resource type.
_COMPONENTS = {
    "calculator": "shipped.calculator.COMPONENT",
    "twiml": "shipped.twiml.COMPONENT",
    "web_scraper": "shipped.web_scraper.COMPONENT",
}
_REPLACED = {entry.component: entry for entry in _ACTIONS if entry.component}


def shipped_component(name: str) -> ShippedComponent[Any] | None:
    """The component of this name that comes with kdeps, whether or not it is built here."""
    if name in _REPLACED:
        return _REPLACED[name].load().component
    if name in _COMPONENTS:
        declared: ShippedComponent[Any] = _load(_COMPONENTS[name])
        return declared
    return ShippedComponent(name) if names.is_shipped(name) else None


@cache
def _load(declaration: str) -> Any:
    module, _, name = declaration.rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), name)


def _on_demand(make: Callable[[], Section]) -> Section:
    return Section(cast(dict[str, Shape], _KeysOnDemand(make)))


class _KeysOnDemand(Mapping[str, Shape]):
    """The keys of a section that is not made until one of them is read. It does all that is asked of their dict."""

    def __init__(self, make: Callable[[], Section]) -> None:
        self._make = make

    @cached_property
    def _keys(self) -> Mapping[str, Shape]:
        return self._make().keys

    def __getitem__(self, key: str) -> Shape:
        return self._keys[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __or__(self, other: Mapping[str, Shape]) -> dict[str, Shape]:
        return {**self._keys, **other}

    def __len__(self) -> int:
        return len(self._keys)
