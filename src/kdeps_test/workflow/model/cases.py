"""A case, which v2 calls a test and v3 an eval: a request, and what its answer must be."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Finding, Location
from kdeps_test.workflow.editions import Edition
from kdeps_test.workflow.shapes import ListOf, section
from kdeps_test.workflow.model.text import Text
from kdeps_test.workflow.model.fields import Fields
from kdeps_test.workflow.model.actions import Action
from kdeps_test.workflow.model.resources import Step
from kdeps_test.workflow.model.resources import Rule
from kdeps_test.workflow.model.resources import CheckError
from kdeps_test.workflow.model.resources import Validations
from kdeps_test.workflow.model.resources import Loop
from kdeps_test.workflow.model.resources import OnError
from kdeps_test.workflow.model.resources import Resource
from kdeps_test.workflow.model.components import ComponentInput
from kdeps_test.workflow.model.components import Component
from kdeps_test.workflow.model.settings import Route
from kdeps_test.workflow.model.settings import Cors
from kdeps_test.workflow.model.settings import ApiServer
from kdeps_test.workflow.model.settings import Session
from kdeps_test.workflow.model.settings import AgentSettings
from kdeps_test.workflow.model.settings import Config
from kdeps_test.workflow.model.judges import Grader
from kdeps_test.workflow.model.judges import Judge
from kdeps_test.workflow.model.judges import JudgeModel
from kdeps_test.workflow.model.judges import build_judge
from kdeps_test.workflow.model.workflow import KeyNames
from kdeps_test.workflow.model.workflow import Workflow


class CaseRequest(NamedTuple):
    method: str  # upper case, and GET by default
    path: Text  # as written
    headers: dict[str, Text]
    query: dict[str, Text]
    body: Any  # None: no body
    location: Location


class PathCheck(NamedTuple):
    """A `jsonPath` entry. Exactly one of `equals` (not None), `contains` (not empty) and `exists` is set."""

    path: Text
    steps: tuple[str | int, ...]
    equals: Any
    contains: Text
    exists: bool | None
    location: Location  # of the check's own line


class Assertions(NamedTuple):
    """A status of 0 and an empty text are not checked. A text's location is that of its assertion."""

    status: int
    status_location: Location
    headers: dict[str, Text]
    body_contains: Text
    body_equals: Text
    json_paths: tuple[PathCheck, ...]


class WorkflowCase(NamedTuple):
    name: Text
    request: CaseRequest
    assertions: Assertions
    timeout: int  # nanoseconds, as Go's durations; 30 seconds by default
    location: Location
    repeat: int = 1  # how many times it runs
    threshold: float = 1.0  # the share of those runs that must pass; above 0
    judges: tuple[Judge, ...] = ()
    judge_model: JudgeModel | None = None  # present if any judge has criteria
