"""Following the working directory and the flow of data through compound commands. Reachability is ignored."""

from abc import ABC, abstractmethod
from functools import reduce

from kdeps_test.policy.bash.line import Findings, Line
from kdeps_test.policy.bash.redirects import opened_file
from kdeps_test.policy.bash.shell_state import LASTPIPE
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.commands.budget import STEPS_PER_NODE, STEPS_PER_STATEMENT
from kdeps_test.policy.commands.directories import Directory, Outcome, merge, staying

# The commands of a substitution, and whether they read from their host rather than write to it.
_Substituted = list[tuple[range, bool]]


class Flow(ABC):
    def __init__(self, line: Line, findings: Findings, has_substitutions: bool) -> None:
        self.line = line
        self.findings = findings
        self.expander = line.expander()
        self._has_substitutions = has_substitutions
        self._moving_loops: set[tuple[int, Directory | None]] = set()

    @abstractmethod
    def simple(
        self, command: tree.Call | tree.Declaration, redirects: tuple[tree.Redirect, ...], directory: Directory | None
    ) -> Outcome:
        """Record a command whose substitutions have been followed already."""

    def statements(self, statements: tree.Statements, directory: Directory | None) -> Outcome:
        outcome = staying(directory)
        for statement in statements:
            outcome = self.statement(statement, outcome.always)
        return outcome

    def statement(self, statement: tree.Statement, directory: Directory | None) -> Outcome:
        command, redirects = statement.command, statement.redirects
        self.line.budget.spend(STEPS_PER_STATEMENT)
        substituted = self._substitutions(redirects, directory)
        start = len(self.findings.commands)
        if isinstance(command, (tree.Call, tree.Declaration)):
            substituted += self._substitutions(command, directory)
            if isinstance(command, tree.Call) and command.words:
                start = len(self.findings.commands)
            else:
                substituted = [each for each in substituted if each[0].stop <= start]
            outcome = self.simple(command, redirects, directory)
        else:
            outcome = self._compound(command, directory)
        host = self.findings.commands_since(start)
        for commands, is_reader in substituted:
            self.findings.link(*((host, commands) if is_reader else (commands, host)))
        for redirect in redirects:
            if reference := opened_file(redirect, self.expander, self.line.resolver(directory)):
                self.findings.references.append(reference)
        return staying(directory) if statement.background else outcome

    def _substitutions(self, root: object, directory: Directory | None) -> _Substituted:
        found: _Substituted = []
        for node in tree.walk(root, but_not_into=(tree.Substitution,)) if self._has_substitutions else ():
            self.line.budget.spend(STEPS_PER_NODE)
            if isinstance(node, tree.Substitution):
                start = len(self.findings.commands)
                self.statements(node.statements, directory)
                found.append((self.findings.commands_since(start), node.opener == ">("))
        return found

    def _compound(self, command: tree.Command | None, directory: Directory | None) -> Outcome:
        match command:
            case tree.Chain():
                return self._chain(command, directory)
            case tree.Pipeline():
                return self._pipeline(command, directory)
            case tree.If():
                return self._if(command, directory)
            case tree.Loop():
                return self._loop(command, directory)
            case tree.Case():
                return self._case(command, directory)
            case tree.Group(statements, subshell):
                outcome = self.statements(statements, directory)
                return staying(directory) if subshell else outcome
            case tree.Prefixed(keyword, name, statement):
                self._substitutions(name, directory)
                outcome = self.statements((statement,) if statement else (), directory)
                return outcome if keyword == "time" else staying(directory)
            case tree.Function(_, body):
                self.statement(body, None)
            case _:
                self._substitutions(command, directory)
        return staying(directory)

    def _chain(self, chain: tree.Chain, directory: Directory | None) -> Outcome:
        outcome = self.statement(chain.links[0], directory)
        for operator, link in zip(chain.operators, chain.links[1:], strict=True):
            if operator == "&&":
                outcome = outcome.then(self.statement(link, outcome.success))
            else:
                outcome = outcome.merged(self.statement(link, outcome.always))
        return outcome

    def _pipeline(self, pipeline: tree.Pipeline, directory: Directory | None) -> Outcome:
        first = len(self.findings.commands)
        for stage in pipeline.stages:
            earlier = self.findings.commands_since(first)
            outcome = self.statement(stage, directory)
            self.findings.link(earlier, self.findings.commands_since(earlier.stop))
        return staying(directory).merged(outcome) if LASTPIPE in self.line.doubts else staying(directory)

    def _if(self, command: tree.If, directory: Directory | None) -> Outcome:
        outcomes = []
        for condition, body in command.clauses:
            tested = self.statements(condition, directory)
            outcomes.append(self.statements(body, tested.success))
            directory = tested.always
        outcomes.append(self.statements(command.otherwise, directory))
        return reduce(Outcome.merged, outcomes, staying(directory))

    def _loop(self, loop: tree.Loop, directory: Directory | None) -> Outcome:
        """A loop that moves starts its second round elsewhere, so it is followed again from an unknown directory."""
        self._substitutions(loop.items, directory)
        if (id(loop), directory) not in self._moving_loops:
            checkpoint = self.findings.checkpoint()
            if self._round(loop, directory) == directory:
                return staying(directory)
            self.findings.roll_back(checkpoint)
            self._moving_loops.add((id(loop), directory))
        self._round(loop, None)
        return staying(None)

    def _round(self, loop: tree.Loop, directory: Directory | None) -> Directory | None:
        return self.statements(loop.body, self.statements(loop.condition, directory).always).always

    def _case(self, case: tree.Case, directory: Directory | None) -> Outcome:
        self._substitutions(case.subject, directory)
        overall = staying(directory)
        for arm in case.arms:
            self._substitutions(arm.patterns, None)
            outcome = self.statements(arm.body, directory)
            overall = overall.merged(outcome)
            if arm.terminator != ";;":
                directory = merge(directory, outcome.always)
        return overall
