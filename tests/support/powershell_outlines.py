"""Our PowerShell syntax tree and that of pwsh, each reduced to the commands, calls and writes that decide verdicts."""

import json
import os
import subprocess
from pathlib import Path

from kdeps_test.policy.commands.budget import Budget
from kdeps_test.policy.powershell.syntax import tree
from kdeps_test.policy.powershell.syntax.parser import parse
from support.command import need_program

_OPERATORS = {"": "Unknown", "&": "Ampersand", ".": "Dot"}


def pwsh_outlines(lines, folder):
    """For each line, the ids of pwsh's parse errors and the items of its outline. One process parses them all."""
    source, destination = folder / "lines.json", folder / "outlines.json"
    source.write_text(json.dumps(lines))
    quiet = {"HOME": str(folder), "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    script = Path(__file__).with_suffix(".ps1")
    command = [need_program("pwsh"), "-NoProfile", "-NonInteractive", "-File", script, source, destination]
    subprocess.run(command, env=os.environ | quiet, check=True)
    return json.loads(destination.read_text(encoding="utf-8"))


def our_outline(line):
    items = []
    for node in tree.walk(parse(line, Budget())):
        if isinstance(node, tree.CommandCall):
            items.append(f"{_OPERATORS[node.operator]} " + " | ".join(map(_shape, [node.name, *node.arguments])))
        elif isinstance(node, tree.Redirection) and node.target:
            items.append(f"redirect {_shape(node.target)}")
        elif isinstance(node, tree.MethodCall):
            items.append(f"method {node.static} {_shape(node.name)}")
        elif isinstance(node, tree.Assign) and node.value:
            items.append(f"assign {_shape(node.target)}")
    return sorted(items)


def _shape(node):
    match node:
        case tree.Text():
            return f"text {node.value}"
        case tree.Template():
            return "template"
        case tree.Number():
            return f"number {node.source}"
        case tree.Variable():
            return f"variable {node.name}"
        case tree.ScriptBlock():
            return "block"
        case tree.CommaList():
            return "list " + ",".join(map(_shape, node.items))
        case tree.NamedArgument():
            return f"parameter {node.name}" + (f":{_shape(node.value)}" if node.value else "")
    return "other"
