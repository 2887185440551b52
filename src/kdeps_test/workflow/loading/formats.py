"""What the loader needs to know about the files of one edition. `v2.py` and `v3.py` fill it in."""

from __future__ import annotations

from collections.abc import Callable

from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.workflow.editions import Edition
from kdeps_test.workflow.loading.demands import Demand
from kdeps_test.workflow.model import Fields, KeyNames
from kdeps_test.workflow.model.shapes import Section


@frozen
class FileFormat:
    kind: str  # workflow, resource or component
    shape: Section
    schema: Demand  # what kdeps' own schema step demands
    has_layout: bool = False  # the shape has groups or moved keys, which kdeps checks in a step of their own


@frozen
class SettingsSections:
    """The sections of a manifest's settings, wherever its format keeps them."""

    api_server: Fields | None
    web_server: Fields | None
    session: Fields | None
    agent_settings: Fields  # this and the next two are empty if they are absent
    input: Fields
    limits: Fields
    location: Location


@frozen
class Format:
    """The front end for one edition: the keys of its files, and the rules by which it loads them."""

    edition: Edition
    keys: KeyNames
    manifest: FileFormat
    resource: FileFormat
    component: FileFormat
    find_settings: Callable[[Fields], SettingsSections]  # in a decoded manifest
    check_settings: Callable[[Fields], None]  # what only this format asks of a decoded manifest
    flatten_resource: Callable[[Fields], Fields]  # a decoded resource, with its keys taken out of their groups
    # A workflow's own resources may use `exec:`, `python:` and the other built-in types. A component's always may.
    allows_every_type: bool
    # kdeps itself refuses a case with an unknown key, a bad `timeout` or a bad `jsonPath`, even if no case is to run.
    closes_cases: bool
    # Besides resources and components, the names that may stand before a dot in a block.
    known_roots: frozenset[str]
    # The scan for unknown resources passes over quoted text.
    scan_skips_quotes: bool = False
    # A component's required input may be left out of `with` if it has a default.
    default_satisfies_required: bool = False
    # Values in kdeps' config file may hold `${NAME}` and `${secret:NAME}`.
    expands_config: bool = False
