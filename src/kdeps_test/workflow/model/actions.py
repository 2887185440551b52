"""What a resource or a step does."""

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


class Action(NamedTuple):
    """An action or an `apiResponse`.

    `fields` holds the known keys that were written and not null, as their Go types: `Text`, int, float, bool, and
    lists and dicts of these. A nested section, such as `retry`, is a dict by the same rule. Free-form values
    (`response`, `data`, `with`, `params`) are plain data, in which an unquoted date is a Go time.
    """

    kind: str  # its YAML key: exec, httpClient, component, apiResponse...
    fields: dict[str, Any]
    location: Location
    node: Node

    def locate(self, *path: str | int) -> Location:
        """The line of a field, or of the nearest thing above it that was written."""
        return self.node.nearest(path).entry_location
