"""A decoded section of a YAML file, from which the rest of the model is built."""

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
from kdeps_test.workflow.model.cases import CaseRequest
from kdeps_test.workflow.model.cases import PathCheck
from kdeps_test.workflow.model.cases import Assertions
from kdeps_test.workflow.model.cases import WorkflowCase
from kdeps_test.workflow.model.workflow import KeyNames
from kdeps_test.workflow.model.workflow import Workflow


class Fields(dict[str, Any]):
    """A section's known keys that were written and not null, with the node that it came from."""

    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node

    def text(self, key: str) -> Text:
        found: Text | None = self.get(key)
        return Text("", self.node.entry_location) if found is None else found

    def entries(self, key: str) -> tuple[Any, ...]:
        return tuple(self.get(key, ()))

    def section(self, key: str) -> Fields:
        """Empty if it is absent."""
        found: Fields | None = self.get(key)
        return Fields(self.node) if found is None else found

    def locate(self, *path: str | int) -> Location:
        """The line of a key, or of the nearest thing above it that was written."""
        return self.node.nearest(path).entry_location
