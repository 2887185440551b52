"""The strings of a PowerShell line, for secret detection to find a credential that escapes or `+` have split."""

from kdeps_test.policy.commands.analysis import Unparseable
from kdeps_test.policy.commands.budget import Budget
from kdeps_test.policy.powershell.syntax import tree
from kdeps_test.policy.powershell.syntax.parser import parse


def secret_texts(command: str) -> tuple[str, ...]:
    """The values of all strings, one a line, and the same run together. There are none if it does not parse."""
    try:
        nodes = list(tree.walk(parse(command, Budget())))
    except Unparseable:
        return ()
    names = {node.name for node in nodes if isinstance(node, (tree.CommandCall, tree.Member, tree.MethodCall))}
    values, arguments, quoted = [], [], []
    for node in nodes:
        if not isinstance(node, (tree.Text, tree.Template)):
            continue
        value = _known_text(node)
        values.append(value)
        if node not in names:
            arguments.append(value)
        if not (isinstance(node, tree.Text) and node.bare):
            quoted.append(value)
    return "\n".join(values), "".join(arguments), "".join(quoted)


def _known_text(string: tree.Text | tree.Template) -> str:
    if isinstance(string, tree.Text):
        return string.value
    return "".join(part for part in string.parts if isinstance(part, str))
