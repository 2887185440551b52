"""The analysis of one script: its variables, its simple commands, and the scripts nested in those."""

from kdeps_test.policy.bash.flow import Flow
from kdeps_test.policy.bash.hidden import hidden_evaluations, quotes_a_substitution
from kdeps_test.policy.bash.index import ScriptIndex
from kdeps_test.policy.bash.line import Line
from kdeps_test.policy.bash.redirects import standard_input
from kdeps_test.policy.bash.shell_state import CD_SEARCH, aliases_in, state_changed_by, state_changed_by_options
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.bash.variables import resolvable_names
from kdeps_test.policy.commands.analysis import InlineCode, Layer, Unparseable, fixed_word
from kdeps_test.policy.commands.budget import STEPS_PER_NODE
from kdeps_test.policy.commands.collector import check_depth
from kdeps_test.policy.commands.directories import Outcome, cd_operand, cd_target, merge, moved, staying
from kdeps_test.policy.commands.programs.environment import assign
from kdeps_test.policy.commands.programs.invocation import Effects, NestedScript, Origin, Surroundings, joined
from kdeps_test.policy.commands.programs.unwrapping import unwrap
from kdeps_test.policy.commands.references.commands import command_references
from kdeps_test.policy.platforms.interface import Directory

_MOVERS = ("cd", "pushd", "popd")


def index_script(statements: tree.Statements, line: Line) -> ScriptIndex:
    """Index a script, and add to the line the shell state that it may change and the aliases that it defines."""
    index = ScriptIndex(statements, line.expander())
    line.shell_state |= state_changed_by(index)
    for name, body in aliases_in(index):
        line.aliases.setdefault(name, {})[body] = None
    return index


def nested_script(script: NestedScript, directory: Directory | None, line: Line, ancestry: tuple[str, ...]) -> None:
    """Analyse text that a command runs as Bash. `ancestry` is that of the script in which the command stands."""
    check_depth(len(ancestry) + 1)
    try:
        statements = line.parse(script.text)
    except Unparseable as refusal:
        raise Unparseable(f"the code given to {script.construct} is {refusal}") from None
    index = index_script(statements, line)
    is_plain = tree.sole_call(statements) and not index.has(*tree.EXPANSIONS, tree.ExtendedGlob)
    if not (script.is_command_line and is_plain):
        line.collector.inline_code.append(InlineCode(script.construct, analysed=True))
    start = line.home_directory if script.from_home else directory
    Script(index, line, (*ancestry, script.alias)).analyse(statements, start)


class Script(Flow):
    """Records the commands of one script.

    `ancestry` has an entry for each level of nesting: the alias that is expanded there, or an empty text.
    """

    def __init__(self, index: ScriptIndex, line: Line, ancestry: tuple[str, ...] = ()) -> None:
        super().__init__(line, index.has(tree.Substitution))
        self._index = index
        self._ancestry = ancestry
        self._resolvable = resolvable_names(index, line.budget)
        self._moving_functions = {each.name for each in index.all(tree.Function) if self._may_move(each)}

    def analyse(self, statements: tree.Statements, directory: Directory | None) -> None:
        hidden = hidden_evaluations(self._index)
        self.collector.hidden_evaluations += hidden
        if hidden and quotes_a_substitution(self._index):
            constructs = dict.fromkeys(each.construct for each in hidden)
            self.collector.inline_code += [InlineCode(construct, analysed=False) for construct in constructs]
        for statement in statements:
            directory = self._top_level(statement, directory).always

    def _top_level(self, statement: tree.Statement, directory: Directory | None) -> Outcome:
        """Follow a statement at the top level, the only place where an assignment is sure to run before the rest."""
        chain = statement.command
        if not self._resolvable or statement.background or not isinstance(chain, tree.Chain) or "||" in chain.operators:
            return self._follow_and_define(statement, directory)
        outcome = self._follow_and_define(chain.links[0], directory)
        lasting = dict(self.expander.variables)
        for link in chain.links[1:]:
            outcome = outcome.then(self._follow_and_define(link, outcome.success))
        self.expander.variables = lasting
        return outcome

    def _follow_and_define(self, statement: tree.Statement, directory: Directory | None) -> Outcome:
        outcome = self.statement(statement, directory)
        call = tree.plain_call(statement)
        if not call or call.words:
            return outcome
        for assignment in call.assignments:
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
            surroundings = Surroundings(standard_input(redirects, self.expander), self.line.split, self.line.namespace)
            unwrap(words, effects, surroundings, self.line.budget)
            self._expand_aliases(effects)
            self.line.shell_state |= state_changed_by_options(effects.shell_options)
        if layers := effects.all_layers():
            self.collector.add_command(layers, command.source)
        final = moved(directory, effects.moves, self.line.namespace)
        if words:
            here, there = self.line.finder(directory), self.line.finder(final)
            self.collector.references += command_references(words, effects, command.source, here, there)
        self.collector.inline_code += effects.opaque
        for script in effects.scripts_in_order():
            nested_script(script, final, self.line, self._ancestry)
        return self._outcome(effects.layers[-1], directory) if words else staying(directory)

    def _environment(self, assignments: tuple[tree.Assignment | tree.WrittenWord, ...], effects: Effects) -> None:
        for assignment in assignments:
            if isinstance(assignment, tree.Assignment) and assignment.value:
                assign(assignment.name, self.expander.expand_one(assignment.value), effects)

    def _expand_aliases(self, effects: Effects) -> None:
        for program, *arguments in effects.layers:
            name = program.value
            if not name or name in self._ancestry:
                continue
            for body in self.line.aliases.get(name, ()):
                text = joined((fixed_word(body), *arguments))
                self.line.budget.spend(len(arguments) + 1, len(text.text))
                if text.fixed:
                    effects.scripts.append(NestedScript(text.text, f"alias {name}", Origin.SCRIPT, alias=name))
                else:
                    effects.add_opaque(f"alias {name}")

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
        target = line.home_directory
        if operand := cd_operand(layer[1:]):
            is_searched = CD_SEARCH in line.shell_state
            target = cd_target(directory, operand, is_searched, line.namespace, line.filesystem, line.budget)
        return Outcome(target, merge(target, directory))

    def _may_move(self, function: tree.Function) -> bool:
        nodes = tree.walk(function.body)
        self.line.budget.spend(STEPS_PER_NODE * len(nodes))
        return any(word.unquoted in _MOVERS for node in nodes if isinstance(node, tree.Call) for word in node.words)
