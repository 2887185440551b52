"""The analysis of one script: its variables, its simple commands, and the scripts nested in those."""

from functools import reduce

from kdeps_test.policy.bash.flow import Flow
from kdeps_test.policy.bash.hidden import hidden_evaluations, quotes_a_substitution
from kdeps_test.policy.bash.index import Survey
from kdeps_test.policy.bash.line import Findings, Line
from kdeps_test.policy.bash.redirects import standard_input
from kdeps_test.policy.bash.shell_state import CD_SEARCH, aliases_in, doubts_in, doubts_of_options
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.bash.variables import resolvable_names
from kdeps_test.policy.commands.analysis import WILDCARD, InlineCode, Layer, TooComplex, Unparseable, fixed_word
from kdeps_test.policy.commands.budget import STEPS_PER_NODE
from kdeps_test.policy.commands.directories import Directory, Outcome, cd_operand, cd_target, merge, moved, staying
from kdeps_test.policy.commands.programs.environment import assign
from kdeps_test.policy.commands.programs.invocation import Effects, NestedScript, Surroundings, joined
from kdeps_test.policy.commands.programs.unwrapping import unwrap
from kdeps_test.policy.commands.references.commands import command_references

MAX_DEPTH = 8

_MOVERS = ("cd", "pushd", "popd")


def learn(statements: tree.Statements, line: Line) -> Survey:
    """Survey a script, and add its doubts and aliases to those of the line."""
    survey = Survey(statements, line.expander())
    line.doubts |= doubts_in(survey)
    for name, body in aliases_in(survey):
        line.aliases.setdefault(name, {})[body] = None
    return survey


class Script(Flow):
    """`ancestry` has an entry for each script around this one: the alias that it expands, or an empty text."""

    def __init__(self, survey: Survey, line: Line, findings: Findings, ancestry: tuple[str, ...] = ()) -> None:
        super().__init__(line, findings, survey.has(tree.Substitution))
        self._survey = survey
        self._ancestry = ancestry
        self._resolvable = resolvable_names(survey, line.budget)
        self._moving_functions = {each.name for each in survey.all(tree.Function) if self._may_move(each)}

    def analyse(self, statements: tree.Statements, directory: Directory | None) -> None:
        hidden = hidden_evaluations(self._survey)
        self.findings.hidden_evaluations += hidden
        if hidden and quotes_a_substitution(self._survey):
            constructs = dict.fromkeys(each.construct for each in hidden)
            self.findings.inline_code += [InlineCode(construct, analysed=False) for construct in constructs]
        for statement in statements:
            directory = self._top_level(statement, directory).always

    def _top_level(self, statement: tree.Statement, directory: Directory | None) -> Outcome:
        """Only here is an assignment sure to have run before what follows it."""
        chain = statement.command
        if not self._resolvable or statement.background or not isinstance(chain, tree.Chain) or "||" in chain.operators:
            return self._defining(statement, directory)
        outcome = self._defining(chain.links[0], directory)
        lasting = dict(self.expander.variables)
        for link in chain.links[1:]:
            outcome = outcome.then(self._defining(link, outcome.success))
        self.expander.variables = lasting
        return outcome

    def _defining(self, statement: tree.Statement, directory: Directory | None) -> Outcome:
        outcome = self.statement(statement, directory)
        call = _plain_call(statement)
        for assignment in call.assignments if call and not call.words else ():
            if assignment.name in self._resolvable and assignment.operator == "=":
                value = self.expander.expand_one(assignment.value) if assignment.value else fixed_word("")
                if value.fixed and not value.text.startswith("="):
                    self.expander.variables[assignment.name] = value.text
        return outcome

    def simple(
        self, command: tree.Call | tree.Declaration, redirects: tuple[tree.Redirect, ...], directory: Directory | None
    ) -> Outcome:
        effects = Effects()
        self._environment(command.assignments if isinstance(command, tree.Call) else command.arguments, effects)
        words = self.expander.expand_all(command.words) if isinstance(command, tree.Call) else ()
        if words:
            surroundings = Surroundings(standard_input(redirects, self.expander), self._split)
            unwrap(words, effects, surroundings, self.line.budget)
            self._expand_aliases(effects)
            self.line.doubts |= doubts_of_options(effects.shell_options)
        if layers := (*effects.layers, WILDCARD) if effects.wildcard else tuple(effects.layers):
            self.findings.add_command(layers, command.source)
        final = reduce(moved, effects.moves, directory)
        if words:
            resolvers = self.line.resolver(directory), self.line.resolver(final)
            self.findings.references += command_references(words, effects, command.source, *resolvers)
        self.findings.inline_code += effects.opaque
        for script in effects.scripts:
            self._nested(script, self.line.home_directory if script.from_home else final)
        return self._outcome(effects.layers[-1], directory) if words else staying(directory)

    def _environment(self, assignments: tuple[tree.Assignment | tree.Word, ...], effects: Effects) -> None:
        for assignment in assignments:
            if isinstance(assignment, tree.Assignment) and assignment.value:
                assign(assignment.name, self.expander.expand_one(assignment.value), effects)

    def _split(self, text: str) -> Layer | None:
        try:
            call = _sole_call(self.line.parse(text))
        except Unparseable:
            return None
        return self.line.expander().expand_all(call.words) if call else None

    def _expand_aliases(self, effects: Effects) -> None:
        for program, *arguments in effects.layers if self.line.aliases else ():
            name = program.value
            for body in self.line.aliases.get(name, ()) if name and name not in self._ancestry else ():
                text = joined((fixed_word(body), *arguments))
                self.line.budget.spend(len(arguments) + 1, len(text.text))
                if text.fixed:
                    effects.scripts.append(NestedScript(text.text, f"alias {name}", alias=name))
                else:
                    effects.add_opaque(f"alias {name}")

    def _nested(self, script: NestedScript, directory: Directory | None) -> None:
        if len(self._ancestry) == MAX_DEPTH:
            raise TooComplex(f"shell code is nested more than {MAX_DEPTH} deep")
        try:
            statements = self.line.parse(script.text)
        except Unparseable as refusal:
            raise Unparseable(f"the code given to {script.construct} is {refusal}") from None
        survey = learn(statements, self.line)
        is_plain = _sole_call(statements) and not survey.has(*tree.EXPANSIONS, tree.ExtendedGlob)
        if not (script.command_line and is_plain):
            self.findings.inline_code.append(InlineCode(script.construct, analysed=True))
        Script(survey, self.line, self.findings, (*self._ancestry, script.alias)).analyse(statements, directory)

    def _outcome(self, layer: Layer, directory: Directory | None) -> Outcome:
        name, line = layer[0].value, self.line
        if not name:
            return staying(directory)
        texts = [word.text for word in layer[1:]] if name == "eval" else []
        code = " ".join([*texts, *line.aliases.get(name, ())])
        if name in ("popd", "source", ".") or name in self._moving_functions or any(mover in code for mover in _MOVERS):
            return staying(None)
        if name not in _MOVERS:
            return staying(directory)
        operand, search_in_doubt = cd_operand(layer[1:]), CD_SEARCH in line.doubts
        target = (
            cd_target(directory, operand, search_in_doubt, line.filesystem, line.budget)
            if operand
            else line.home_directory
        )
        return Outcome(target, merge(target, directory))

    def _may_move(self, function: tree.Function) -> bool:
        nodes = tree.walk(function.body)
        self.line.budget.spend(STEPS_PER_NODE * len(nodes))
        return any(word.unquoted in _MOVERS for node in nodes if isinstance(node, tree.Call) for word in node.words)


def _plain_call(statement: tree.Statement) -> tree.Call | None:
    is_plain = not (statement.redirects or statement.negated or statement.background)
    return statement.command if is_plain and isinstance(statement.command, tree.Call) else None


def _sole_call(statements: tree.Statements) -> tree.Call | None:
    """The command of a script that is nothing but the words of one."""
    call = _plain_call(statements[0]) if len(statements) == 1 else None
    return call if call and not call.assignments else None
