"""The registry of finding codes holds every code that the source uses, and no other."""

import ast
import re
from pathlib import Path

import kdeps_test
from kdeps_test import codes

PACKAGE = Path(kdeps_test.__file__).parent
TREES = {path: ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py") if path != PACKAGE / "codes.py"}
LEVELS = ("error", "warning", "notice")


def text_of(node, constants):
    if isinstance(node, ast.Name):
        return constants.get(node.id)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def codes_made_in(tree):
    """The code of each call that starts with a level and a code, of `warning(code, ...)` and of `as_finding(code)`."""
    assignments = [node for node in tree.body if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)]
    constants = {node.targets[0].id: text_of(node.value, {}) for node in assignments}
    for call in ast.walk(tree):
        if not isinstance(call, ast.Call) or not call.args:
            continue
        name = ast.unparse(call.func).rpartition(".")[2]
        texts = [text_of(argument, constants) for argument in call.args]
        if name in ("warning", "as_finding"):
            yield texts[0]
        elif name.lower().endswith("finding") and texts[0] in LEVELS:
            yield texts[1]


def test_every_code_in_use_is_registered():
    used = {code for tree in TREES.values() for code in codes_made_in(tree) if code}
    assert {"usage", "cycle", "duplicate-pattern", "loosened"} <= used
    assert used - codes.SUMMARIES.keys() == set()


def test_every_registered_code_is_in_use():
    texts = {text_of(node, {}) for tree in TREES.values() for node in ast.walk(tree)}
    assert codes.SUMMARIES.keys() - texts == set()


def test_a_code_has_one_form_and_is_not_also_retired():
    assert all(re.fullmatch(r"[a-z]+(-[a-z0-9]+)*", code) for code in codes.SUMMARIES)
    assert codes.RETIRED.isdisjoint(codes.SUMMARIES)
