"""A loaded workflow. Nothing here changes after loading, so requests may share it.

Every string that came from YAML is a `Text`, at any depth. A field that was absent or null has Go's zero value.
"""

from kdeps_test.workflow.model.actions import Action
from kdeps_test.workflow.model.cases import Assertions, CaseRequest, PathCheck, WorkflowCase
from kdeps_test.workflow.model.components import Component, ComponentInput
from kdeps_test.workflow.model.fields import Fields
from kdeps_test.workflow.model.judges import Grader, Judge, JudgeModel
from kdeps_test.workflow.model.resources import CheckError, Loop, OnError, Resource, Rule, Step, Validations
from kdeps_test.workflow.model.settings import METHODS, AgentSettings, ApiServer, Config, Cors, Route, Session
from kdeps_test.workflow.model.text import Text
from kdeps_test.workflow.model.workflow import KeyNames, Workflow

__all__ = [
    "METHODS",
    "Action",
    "AgentSettings",
    "ApiServer",
    "Assertions",
    "CaseRequest",
    "CheckError",
    "Component",
    "ComponentInput",
    "Config",
    "Cors",
    "Fields",
    "Grader",
    "Judge",
    "JudgeModel",
    "KeyNames",
    "Loop",
    "OnError",
    "PathCheck",
    "Resource",
    "Route",
    "Rule",
    "Session",
    "Step",
    "Text",
    "Validations",
    "Workflow",
    "WorkflowCase",
]
