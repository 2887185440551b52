"""Following the working directory and the flow of data through compound commands. Reachability is ignored."""

from abc import ABC, abstractmethod
from functools import reduce

from kdeps_test.frozen import frozen
from kdeps_test.policy.bash.line import Line
from kdeps_test.policy.bash.redirects import opened_files
from kdeps_test.policy.bash.shell_state import LASTPIPE
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.commands.budget import STEPS_PER_NODE, STEPS_PER_STATEMENT
from kdeps_test.policy.commands.directories import Outcome, merge, staying
from kdeps_test.policy.platforms.interface import Directory


@frozen
class _Substituted:
    """The commands inside one substitution."""

    commands: range
    reads_from_host: bool  # as `>(...)` does; all others write to the command that they stand in


class Flow(ABC):
    def __init__(self, line: Line, has_substitutions: bool) -> None:
        self.line = line
        self.collector = line.collector
        self.expander = line.expander()
        self._has_substitutions = has_substitutions
        self._moving_loops: set[tuple[int, Directory | None]] = set()

    @abstractmethod
    def simple(
        self, command: tree.Call | tree.Declaration, redirects: tuple[tree.Redirect, ...], directory: Directory | None
    ) -> Outcome:
        """Record a simple command or a declaration, without the substitutions in it."""

    def statements(self, statements: tree.Statements, directory: Directory | None) -> Outcome:
        outcome = staying(directory)
        for statement in statements:
            outcome = self.statement(statement, outcome.always)
        return outcome

    def statement(self, statement: tree.Statement, directory: Directory | None) -> Outcome:
        """Record a statement from the outside in. The order picks the rule that is reported."""
        command, redirects = statement.command, statement.redirects
        self.line.budget.spend(STEPS_PER_STATEMENT)
        for redirect in redirects:
            self.collector.references += opened_files(redirect, self.expander, self.line.finder(directory))
        start = len(self.collector.commands)
        if isinstance(command, (tree.Call, tree.Declaration)):
            outcome = self.simple(command, redirects, directory)
            host = self.collector.commands_since(start)
            substitutions = self._substitutions(command, directory)
            if isinstance(command, tree.Call) and command.words:
                self._link(host, substitutions)
            else:
                host = self.collector.commands_since(start)
        else:
            outcome = self._compound(command, directory)
            host = self.collector.commands_since(start)
        self._link(host, self._substitutions(redirects, directory))
        return staying(directory) if statement.background else outcome

    def _link(self, host: range, substitutions: list[_Substituted]) -> None:
        for substitution in substitutions:
            if substitution.reads_from_host:
                self.collector.link(host, substitution.commands)
            else:
                self.collector.link(substitution.commands, host)

    def _substitutions(self, root: object, directory: Directory | None) -> list[_Substituted]:
        if not self._has_substitutions:
            return []
        found = []
        for node in tree.walk(root, but_not_into=(tree.Substitution,)):
            self.line.budget.spend(STEPS_PER_NODE)
            if isinstance(node, tree.Substitution):
                start = len(self.collector.commands)
                self.statements(node.statements, directory)
                found.append(_Substituted(self.collector.commands_since(start), reads_from_host=node.opener == ">("))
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
            case tree.CaseClause():
                return self._case(command, directory)
            case tree.Group(statements=statements, subshell=subshell):
                outcome = self.statements(statements, directory)
                return staying(directory) if subshell else outcome
            case tree.Prefixed(keyword=keyword, name=name, statement=statement):
                self._substitutions(name, directory)
                outcome = self.statements((statement,) if statement else (), directory)
                return outcome if keyword == "time" else staying(directory)
            case tree.Function(body=body):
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
        first = len(self.collector.commands)
        for stage in pipeline.stages:
            earlier = self.collector.commands_since(first)
            outcome = self.statement(stage, directory)
            self.collector.link(earlier, self.collector.commands_since(earlier.stop))
        if LASTPIPE in self.line.shell_state:
            return staying(directory).merged(outcome)
        return staying(directory)

    def _if(self, command: tree.If, directory: Directory | None) -> Outcome:
        outcomes = []
        for condition, body in command.clauses:
            tested = self.statements(condition, directory)
            outcomes.append(self.statements(body, tested.success))
            directory = tested.always
        outcomes.append(self.statements(command.otherwise, directory))
        return reduce(Outcome.merged, outcomes, staying(directory))

    def _loop(self, loop: tree.Loop, directory: Directory | None) -> Outcome:
        """Follow a loop. If it changes directory, its second round starts elsewhere, so the directory is unknown."""
        self._substitutions(loop.items, directory)
        if (id(loop), directory) not in self._moving_loops:
            checkpoint = self.collector.checkpoint()
            if self._round(loop, directory) == directory:
                return staying(directory)
            self.collector.roll_back(checkpoint)
            self._moving_loops.add((id(loop), directory))
        self._round(loop, None)
        return staying(None)

    def _round(self, loop: tree.Loop, directory: Directory | None) -> Directory | None:
        return self.statements(loop.body, self.statements(loop.condition, directory).always).always

    def _case(self, case: tree.CaseClause, directory: Directory | None) -> Outcome:
        self._substitutions(case.subject, directory)
        overall = staying(directory)
        for arm in case.arms:
            self._substitutions(arm.patterns, None)
            outcome = self.statements(arm.body, directory)
            overall = overall.merged(outcome)
            if arm.terminator != ";;":
                directory = merge(directory, outcome.always)
        return overall
