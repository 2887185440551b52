"""A component: resources that a workflow calls as one, with inputs."""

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


class ComponentInput(NamedTuple):
    name: Text
    type: Text  # string, integer, number or boolean; where calls are scoped, also array or object
    required: bool
    default: Any


class Component(NamedTuple):
    name: Text
    version: Text
    inputs: tuple[ComponentInput, ...]
    output: Any  # `interface.output`, or None
    resources: tuple[Resource, ...]  # those inside its manifest, which a call runs
    setup_commands: tuple[Text, ...]
    teardown_commands: tuple[Text, ...]
    python_packages: tuple[Text, ...]  # from both places where they can be written
    os_packages: tuple[Text, ...]
    folder: Path  # holds its `.env`
    shipped: bool  # it comes with kdeps: it has no files, and `shipped.run` does its work
    location: Location
    node: Node
