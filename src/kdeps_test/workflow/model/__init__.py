"""A loaded workflow. Nothing here changes after loading, so requests may share it.

Every string that came from YAML is a `Text`, at any depth. A field that was absent or null has Go's zero value.
"""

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
from kdeps_test.workflow.model.cases import CaseRequest
from kdeps_test.workflow.model.cases import PathCheck
from kdeps_test.workflow.model.cases import Assertions
from kdeps_test.workflow.model.cases import WorkflowCase
from kdeps_test.workflow.model.workflow import KeyNames
from kdeps_test.workflow.model.workflow import Workflow
from kdeps_test.workflow.model.settings import METHODS

__all__ = ['Action', 'AgentSettings', 'ApiServer', 'Assertions', 'CaseRequest', 'CheckError', 'Component', 'ComponentInput', 'Config', 'Cors', 'Fields', 'Grader', 'Judge', 'JudgeModel', 'KeyNames', 'Loop', 'METHODS', 'OnError', 'PathCheck', 'Resource', 'Route', 'Rule', 'Session', 'Step', 'Text', 'Validations', 'Workflow', 'WorkflowCase']
