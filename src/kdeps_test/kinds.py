"""The kinds of suite, in the order in which they run."""

from kdeps_test.policy.kind import POLICY
from kdeps_test.suites import SuiteKind
from kdeps_test.workflow.kind import WORKFLOW

KINDS: tuple[SuiteKind, ...] = (POLICY, WORKFLOW)
