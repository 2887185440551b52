"""A string that remembers its line."""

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
from kdeps_test.workflow.model.cases import CaseRequest
from kdeps_test.workflow.model.cases import PathCheck
from kdeps_test.workflow.model.cases import Assertions
from kdeps_test.workflow.model.cases import WorkflowCase
from kdeps_test.workflow.model.workflow import KeyNames
from kdeps_test.workflow.model.workflow import Workflow


class Text(str):
    """A string that knows where it was written."""

    __slots__ = ("is_block", "location")
    location: Location
    is_block: bool  # written with `|`, so that its lines are the file's

    def __new__(cls, value: str, location: Location, is_block: bool = False) -> Text:
        text = super().__new__(cls, value)
        text.location = location
        text.is_block = is_block
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (str(self), self.location, self.is_block)

    def at(self, offset: int) -> Location:
        """The line that holds this character, as far as it can be known."""
        if not self.is_block:
            return self.location
        return Location(self.location.file, self.location.line + 1 + bisect_left(_line_ends(self), offset))


@lru_cache(maxsize=16)
def _line_ends(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]
