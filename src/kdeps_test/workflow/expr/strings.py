"""A workflow's strings: text, a bare expression, or text with `{{ }}` blocks."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, Literal, NamedTuple

from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print
from kdeps_test.golang.values import SPACES
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.expr.guess import expression_sign
from kdeps_test.workflow.expr.limits import check_value_size
from kdeps_test.workflow.expr.program import evaluate
from kdeps_test.workflow.expr.scope import Scope
from kdeps_test.workflow.expr.stateless import walk

_UNCLOSED = "unclosed interpolation: missing }}"
_SIMPLE_NAME = re.compile(r"[A-Za-z0-9_.]*")
_NO_PATH = re.compile(r"""[-(+*/<>?:]|[=!]=|&&|\|\||\A[#^!]|\A(['"]).*\1\Z""", re.DOTALL)


class Block(NamedTuple):
    """The trimmed inside of a `{{ }}`, where that starts in the string, and the text before the braces."""

    source: str
    start: int
    text_before: str

    @property
    def is_simple(self) -> bool:
        """Whether a block is looked up as a path or a name, before the language sees it."""
        return _SIMPLE_NAME.fullmatch(self.source) is not None


class SplitText(NamedTuple):
    blocks: tuple[Block, ...]
    # From an opening that is never closed, or else after the last block.
    text_after: str
    # One block and nothing else, whose value keeps its type.
    is_single: bool


def classify(text: str) -> Literal["text", "expression", "interpolation"]:
    """Guess, as kdeps does, whether a string is text, an expression or an interpolation.

    Raises `ExpressionError` if the braces do not pair up.
    """
    opened, closed = text.count("{{"), text.count("}}")
    if opened != closed:
        explanation = (
            f"kdeps counts {opened} `{{{{` and {closed} `}}}}` in this string, and wants as many of each;"
            " write the braces of nested JSON or maps apart, as `} }`"
        )
        raise ExpressionError(_UNCLOSED, text, text.rfind("{{" if opened > closed else "}}"), explanation)
    if opened:
        return "interpolation"
    return "expression" if expression_sign(text) else "text"


def evaluate_guessed(text: str, scope: Scope, several_blocks: bool) -> Any:
    """The value of a string that may be text, an expression or an interpolation."""
    kind = classify(text)
    if kind == "text":
        return text
    return evaluate(text, scope) if kind == "expression" else interpolate(text, scope, several_blocks)


@cache
def split_blocks(text: str, several_blocks: bool) -> SplitText:
    """Split a string into its `{{ }}` blocks and the text around them.

    Without `several_blocks`, all between an opening `{{` and a final `}}` is one block.
    """
    trimmed = text.strip(SPACES)
    is_wrapped = trimmed.startswith("{{") and trimmed.endswith("}}")
    if is_wrapped and not (several_blocks and "{{" in trimmed.partition("}}")[2]):
        return SplitText((_block(text, 0, text.index("{{"), text.rindex("}}")),), "", is_single=True)
    blocks, position = [], 0
    while (opening := text.find("{{", position)) >= 0:
        closing = text.find("}}", opening)
        if closing < 0:
            break
        blocks.append(_block(text, position, opening, closing))
        position = closing + 2
    return SplitText(tuple(blocks), text[position:], is_single=False)


def _block(text: str, position: int, opening: int, closing: int) -> Block:
    inside = text[opening + 2 : closing].lstrip(SPACES)
    return Block(inside.rstrip(SPACES), closing - len(inside), text[position:opening])


def interpolate(text: str, scope: Scope, several_blocks: bool) -> Any:
    """The value of a lone block, or the text with each block replaced. Inserted text is not scanned again."""
    template = split_blocks(text, several_blocks)
    if template.is_single:
        return _evaluate_block(template.blocks[0], text, scope)
    pieces, size = [], 0
    for block in template.blocks:
        pieces.append(block.text_before + print_in_text(_evaluate_block(block, text, scope)))
        size += len(pieces[-1])
        check_value_size(size)
    if "{{" in template.text_after:
        raise ExpressionError(_UNCLOSED, text, text.rindex("{{"), "this `{{` has no `}}` after it")
    return "".join(pieces) + template.text_after


def _evaluate_block(block: Block, text: str, scope: Scope) -> Any:
    value = _shortcut(block, scope)
    if value is not None:
        return value
    try:
        return evaluate(block.source, scope)
    except ExpressionError as error:
        placed = error.within(text, block.start, f"interpolation failed for '{{{{ {block.source} }}}}': ")
    if block.is_simple:
        placed.explanation = f"`{block.source}` is null, which a bare name cannot give; write get('{block.source}')"
    elif "{{" in block.source.partition("}}")[2]:
        placed.explanation = (
            "kdeps takes a string that opens with `{{` and closes with `}}` for one block;"
            " join the parts with + in one block, or put some text before the first"
        )
    raise placed


def _shortcut(block: Block, scope: Scope) -> Any:
    if _NO_PATH.search(block.source):
        return None
    name, *keys = block.source.split(".")
    value = walk(scope.local(name), keys)
    return scope.lookup(block.source) if value is None and block.is_simple else value


def print_in_text(value: Any) -> str:
    """How a block's value is written between other text."""
    if value is None:
        return ""
    try:
        return json.encode(value) if isinstance(value, list | dict | bytes) else plain_print(value)
    except json.JsonError:
        return plain_print(value)
