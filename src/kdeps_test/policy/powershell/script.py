"""Walks a PowerShell script. Every command counts, whether or not it would run."""

from dataclasses import replace

from kdeps_test.policy.commands.analysis import ANY_WORD, InlineCode, Unparseable, Word
from kdeps_test.policy.commands.budget import STEPS_PER_NODE
from kdeps_test.policy.commands.collector import check_depth
from kdeps_test.policy.powershell.calls import record_call
from kdeps_test.policy.powershell.cmdlet_call import CmdletCall
from kdeps_test.policy.powershell.cmdlets import Use
from kdeps_test.policy.powershell.dotnet import record_cast, record_method_call
from kdeps_test.policy.powershell.drives import use_path, use_variable
from kdeps_test.policy.powershell.location import location_after, moving_calls
from kdeps_test.policy.powershell.scope import Scope
from kdeps_test.policy.powershell.syntax import tree
from kdeps_test.policy.powershell.syntax.parser import parse
from kdeps_test.policy.powershell.words import word_of


def record_script(script: tree.ScriptBlock, scope: Scope) -> None:
    """Record the statements at the top level, the only ones after which a new location can be known."""
    traps = [each for each in script.statements if isinstance(each, tree.Compound) and each.keyword == "trap"]
    may_move_anywhere = any(moving_calls(trap, scope) for trap in traps)
    for statement in script.statements:
        movers = moving_calls(statement, scope)
        stands_alone = isinstance(statement, tree.Stages) and list(statement.stages) == movers and len(movers) == 1
        if may_move_anywhere or (movers and not stands_alone):
            scope = replace(scope, directory=None)
        _record(statement, scope)
        if stands_alone:
            scope = replace(scope, directory=location_after(movers[0], scope))


def _record(node: tree.Syntax, scope: Scope) -> None:
    """Record a node, and then all that is inside it."""
    scope.budget.spend(STEPS_PER_NODE)
    if isinstance(node, tree.Stages):
        _record_pipeline(node, scope)
        return
    if isinstance(node, tree.Assign):
        _record_assignment(node, scope)
        return
    if isinstance(node, tree.Variable):
        use_variable(node.name, node.source, scope)
    elif isinstance(node, tree.Cast):
        record_cast(node, scope)
    elif isinstance(node, tree.MethodCall):
        record_method_call(node, scope)
    elif isinstance(node, tree.FunctionDefinition):
        scope.definitions.functions.add(node.name.rpartition(":")[2].lower())
    for child in node.children():
        _record(child, scope)


def _record_pipeline(pipeline: tree.Stages, scope: Scope) -> None:
    collector = scope.collector
    first = len(collector.commands)
    previous = None
    for stage in pipeline.stages:
        earlier = collector.commands_since(first)
        _record_stage(stage, previous, scope)
        collector.link(earlier, collector.commands_since(earlier.stop))
        previous = stage


def _record_stage(stage: tree.CommandCall | tree.ExpressionStage, previous: tree.Syntax | None, scope: Scope) -> None:
    for redirection in stage.redirections:
        target = redirection.target
        if target and not (isinstance(target, tree.Variable) and target.name.lower() == "null"):
            use_path(word_of(target)._replace(source=redirection.source), Use.WRITE, scope)
    start = len(scope.collector.commands)
    call = record_call(stage, previous, scope) if isinstance(stage, tree.CommandCall) else None
    if call and call.cmdlet.name == "Invoke-Expression":
        _record_invoked_text(call)
    host = scope.collector.commands_since(start)
    for child in stage.children():
        _record(child, scope)
    scope.collector.link(scope.collector.commands_since(host.stop), host)


def _record_invoked_text(call: CmdletCall) -> None:
    text = call.literal("Command")
    if text is None:
        call.add_inline_code()
        return
    inner = replace(call.scope, depth=call.scope.depth + 1)
    check_depth(inner.depth)
    try:
        script = parse(text, inner.budget)
    except Unparseable as refusal:
        raise Unparseable(f"the code given to Invoke-Expression is {refusal}") from None
    inner.collector.inline_code.append(InlineCode("Invoke-Expression", analysed=True))
    record_script(script, inner)


def _record_assignment(assignment: tree.Assign, scope: Scope) -> None:
    value = word_of(tree.sole_expression(assignment.value)) if assignment.operator == "=" else ANY_WORD
    _record_target(assignment.target, value, assignment.source, scope)
    if assignment.value:
        _record(assignment.value, scope)


def _record_target(target: tree.Syntax, value: Word, source: str, scope: Scope) -> None:
    if isinstance(target, tree.Variable):
        use_variable(target.name, source, scope, assigned=value)
    elif isinstance(target, tree.Cast):
        record_cast(target, scope)
        _record_target(target.operand, value, source, scope)
    elif isinstance(target, (tree.CommaList, tree.Subexpression, tree.Operation)):
        for child in target.children():
            _record_target(tree.sole_expression(child) or child, ANY_WORD, source, scope)
    else:
        _record(target, scope)
