"""Records one call of a cmdlet, of a program or of a computed name, without the code inside its arguments."""

from kdeps_test.policy.commands.analysis import ANY_WORD, WILDCARD, Kind, Layer, Word, fixed_word
from kdeps_test.policy.commands.budget import STEPS_PER_ARGUMENT
from kdeps_test.policy.powershell.binding import bind
from kdeps_test.policy.powershell.cmdlet_call import CmdletCall
from kdeps_test.policy.powershell.cmdlets import COMMON_PARAMETERS, Cmdlet, Use, find_parameter
from kdeps_test.policy.powershell.code_cmdlets import CODE_CMDLETS
from kdeps_test.policy.powershell.drives import use_path, use_unknown_path, use_variable
from kdeps_test.policy.powershell.implied_paths import IMPLIED_PATHS
from kdeps_test.policy.powershell.names import Callee, find_callee
from kdeps_test.policy.powershell.programs import record_program
from kdeps_test.policy.powershell.scope import Scope
from kdeps_test.policy.powershell.syntax import tree
from kdeps_test.policy.powershell.words import bound_words, cmdlet_word, cmdlet_words, program_words

_TEXT_SOURCES = ("Get-Content", "Out-String", "Select-String")
_PIPED_INPUT = "piped input"


def record_call(node: tree.CommandCall, previous: tree.Syntax | None, scope: Scope) -> CmdletCall | None:
    """Record a call, given the stage before it in its pipeline. If it calls a cmdlet, that call is returned."""
    scope.budget.spend(STEPS_PER_ARGUMENT * len(node.arguments))
    callee = find_callee(node, scope.on_windows)
    if callee is None:
        if not isinstance(node.name, tree.ScriptBlock):
            _record_computed(node, previous is not None, scope)
        return None
    if callee.is_program:
        record_program(callee.name, program_words(node.arguments, scope), node.source, scope)
    if not callee.cmdlet:
        return None
    call = CmdletCall(
        cmdlet=callee.cmdlet,
        arguments=node.arguments,
        binding=bind(callee.cmdlet, node.arguments),
        is_piped=previous is not None,
        source=node.source,
        scope=scope,
    )
    _record_command(call, callee)
    _record_paths(call, previous)
    _record_variables(call)
    for table in (IMPLIED_PATHS, CODE_CMDLETS):
        if rule := table.get(call.cmdlet.name.lower()):
            rule(call)
    return call


def _record_computed(node: tree.CommandCall, is_piped: bool, scope: Scope) -> None:
    words = (Word(Kind.SINGLE, "*", node.name.source), *cmdlet_words(node.arguments, scope))
    scope.collector.add_command((words, WILDCARD), node.source)
    _use_every_word(node.arguments, Use.READ, scope)
    if is_piped:
        use_unknown_path(Use.READ, _PIPED_INPUT, scope)


def _record_command(call: CmdletCall, callee: Callee) -> None:
    """Record each form in which patterns see the call: as written, under the real name, and as bound."""
    scope, real_name = call.scope, fixed_word(call.cmdlet.name)
    words = cmdlet_words(call.arguments, scope)
    forms: list[Layer] = []
    if not callee.is_program:  # else the written form is the program's, which an allow list must cover apart
        forms.append((fixed_word(callee.name), *words))
    if callee.name.lower() != call.cmdlet.name.lower():
        forms.append((real_name, *words))
    if call.binding:
        forms.append((real_name, *bound_words(call.binding, scope)))
    forms = _without_repeats(forms)
    layers = [*forms, WILDCARD] if scope.definitions.may_be_alias(callee.name) else forms
    scope.collector.add_command(tuple(layers), call.source, forms=len(forms))


def _without_repeats(forms: list[Layer]) -> list[Layer]:
    by_text = {tuple((word.kind, word.text) for word in form): form for form in forms}
    return list(by_text.values())


def _record_paths(call: CmdletCall, previous: tree.Syntax | None) -> None:
    scope, cmdlet = call.scope, call.cmdlet
    if call.binding is None:
        _use_every_word(call.arguments, cmdlet.use, scope)
    else:
        for argument in call.binding.arguments:
            parameter = argument.parameter
            if parameter.use and argument.value:
                for word in cmdlet_words((argument.value,), scope):
                    use_path(word, parameter.use, scope, parameter.takes_wildcards)
    if previous and _takes_paths_from(previous, cmdlet, scope) and not call.values("Path", "LiteralPath"):
        use_unknown_path(cmdlet.use, _PIPED_INPUT, scope)


def _takes_paths_from(previous: tree.Syntax, cmdlet: Cmdlet, scope: Scope) -> bool:
    """Whether a cmdlet may take the output of a stage for paths. Select-String searches what is mere text."""
    callee = find_callee(previous, scope.on_windows) if isinstance(previous, tree.CommandCall) else None
    gives_text = callee is not None and (callee.cmdlet is None or callee.cmdlet.name in _TEXT_SOURCES)
    return cmdlet.piped_paths and not (cmdlet.name == "Select-String" and gives_text)


def _use_every_word(arguments: tuple[tree.Syntax, ...], use: Use, scope: Scope) -> None:
    """Take each word for a path, as for a program. Of `-Name:value`, that is the value."""
    finder = scope.finder()
    for node in arguments:
        value = node.value if isinstance(node, tree.NamedArgument) and node.value else node
        for item in tree.items_of(value):
            scope.add_references(finder.word(cmdlet_word(item, scope), use.access))


def _record_variables(call: CmdletCall) -> None:
    """Record the variables that parameters such as `-OutVariable` assign."""
    for node in _variable_names(call):
        name = tree.literal_of(node)
        if name is None:
            call.scope.add_hidden_code("a variable whose name is computed", call.source)
        else:
            use_variable(name.removeprefix("+"), node.source, call.scope, assigned=ANY_WORD)


def _variable_names(call: CmdletCall) -> list[tree.Syntax]:
    if call.binding:
        names = [each.parameter.name for each in call.binding.arguments]
        return call.values(*(name for name in names if name.endswith("Variable")))
    found: list[tree.Syntax] = []
    for position, node in enumerate(call.arguments):
        if not isinstance(node, tree.NamedArgument):
            continue
        parameter = find_parameter(call.cmdlet.parameters or COMMON_PARAMETERS, node.name)
        # Without its own parameters, the `-P` of `Select-Object -P $x` would pass for `-PipelineVariable`.
        if parameter and parameter.name.endswith("Variable") and len(node.name) > 1:
            found += tree.values_among((node,) if node.value else call.arguments[position + 1 : position + 2])
    return found
