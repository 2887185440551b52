"""Matches the arguments of a cmdlet call to the cmdlet's parameters."""

from kdeps_test.frozen import frozen
from kdeps_test.policy.powershell.cmdlets import Cmdlet, CmdletParameter, find_parameter
from kdeps_test.policy.powershell.syntax import tree

_END_OF_PARAMETERS = CmdletParameter("-", (), is_switch=True)


@frozen
class BoundArgument:
    """`value` is None for a switch that is given none, and for `--`."""

    parameter: CmdletParameter
    value: tree.Syntax | None
    is_named: bool


@frozen
class Binding:
    """The arguments of a call, in the order written."""

    arguments: tuple[BoundArgument, ...]

    def values(self, *names: str) -> list[tree.Syntax]:
        """The values of these parameters, with each list taken apart."""
        found = []
        for argument in self.arguments:
            if argument.parameter.name in names and argument.value:
                found += tree.items_of(argument.value)
        return found

    def paths(self) -> list[tree.Syntax]:
        return self.values("Path", "LiteralPath")


def bind(cmdlet: Cmdlet, arguments: tuple[tree.Syntax, ...]) -> Binding | None:
    """Bind a call. The result is None if PowerShell would refuse it, or if it cannot be told before it runs."""
    if not cmdlet.parameters or any(isinstance(node, tree.Variable) and node.splatted for node in arguments):
        return None
    read = _read_named(cmdlet, arguments)
    if read is None:
        return None
    named = [each.parameter.name for each in read if isinstance(each, BoundArgument)]
    if len(set(named)) < len(named):
        return None
    free_positions = (name for name in cmdlet.positions if name not in named)
    bound = []
    for each in read:
        if isinstance(each, BoundArgument):
            bound.append(each)
            continue
        position = next(free_positions, None)
        parameter = find_parameter(cmdlet.parameters, position) if position else None
        if not parameter:
            return None
        bound.append(BoundArgument(parameter, each, is_named=False))
    return Binding(tuple(bound))


def _read_named(cmdlet: Cmdlet, arguments: tuple[tree.Syntax, ...]) -> list[BoundArgument | tree.Syntax] | None:
    """Give each named parameter its value, and leave the other values as they are."""
    read: list[BoundArgument | tree.Syntax] = []
    remaining = iter(arguments)
    for node in remaining:
        if not isinstance(node, tree.NamedArgument):
            read.append(node)
            continue
        parameter = _END_OF_PARAMETERS if node.ends_parameters else find_parameter(cmdlet.parameters, node.name)
        if not parameter:
            return None
        value = node.value
        if not (value or parameter.is_switch):
            value = next(remaining, None)
            if value is None or isinstance(value, tree.NamedArgument):
                return None
        read.append(BoundArgument(parameter, value, is_named=True))
    return read
