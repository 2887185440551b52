"""Strings that kdeps reads otherwise than their author does."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kdeps_test.results import Finding
from kdeps_test.workflow.expr.guess import expression_sign
from kdeps_test.workflow.expr.strings import split_blocks
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.lint.expressions import Expression, compiled
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.lint.sites import Site
from kdeps_test.workflow.loading.namespaces import NAMESPACES

_LOOKS_LIKE_CODE = re.compile(
    r"""\b(?:get|set|file|info|len|env|output)\((?:['"]|\w+[(.])|^(?:request|input|item|loop)\."""
)
_INPUT_FIELD = re.compile(r"(?<![\w.'\"])input\??\.(\w+)")
_FILE_EXTENSIONS = ("txt", "json", "yaml", "yml", "csv", "md", "html", "xml", "pdf", "png")
_VALUE_TEMPLATES = ("with", "prompt", "url", "params", "headers")  # where a lone call can hardly be meant as text
_PARAMETER_ADVICE = "a parameter is evaluated only if it holds `get(`: write it with `get('name')`"
_STEPS = ("before", "after", "onError")


def faulty_expressions(facts: Facts) -> Iterator[Finding]:
    for expression in facts.expressions:
        site, error = expression.site, expression.error
        is_bare = site.reading == "guessed" and "{{" not in site.text and site.field not in _STEPS
        if is_bare and (not _LOOKS_LIKE_CODE.search(site.text) if error else _is_data(expression.tree)):
            if site.field != "fallback" or not error:  # a fallback that fails is used as written
                yield _text_as_expression(expression)
        elif error:
            advice = _correction(facts, expression.source, error.offset)
            message = f"this expression cannot compile: {error.explanation}"
            yield warning("invalid-expression", expression.locate(error.offset), message, advice)


def _correction(facts: Facts, source: str, offset: int) -> str:
    if re.match(r"null\b", source[offset:]):
        return "write `nil`"
    field = _INPUT_FIELD.search(source)
    if field and facts.workflow.edition.input_is_function:
        return f"in kdeps {facts.workflow.edition.name}, `input` is a function: write `input('{field[1]}')`"
    return "correct the expression; every request that reaches it fails"


def _is_data(tree: Node | None) -> bool:
    """Whether it is more likely a date, a ratio or a file name than something to compute."""
    match tree:
        case Node("binary", "/" | "-", _) if tree:
            return all(node.kind == "binary" or type(node.value) is int for node in tree.walk())
        case Node("member", _, [Node("name", "config" | "workflow" | "resource" | "request"), Node("literal", key)]):
            return key in _FILE_EXTENSIONS
    return False


def _text_as_expression(expression: Expression) -> Finding:
    outcome = "it fails" if expression.error else "its value replaces it"
    message = (
        f"because of `{expression_sign(expression.source)}`, kdeps takes this text for an expression, and {outcome}"
    )
    advice = "to keep it as text, make it a string in a block: \"{{ 'your text' }}\""
    return warning("text-as-expression", expression.locate(), message, advice)


def unevaluated_text(facts: Facts) -> Iterator[Finding]:
    for site in facts.sites:
        if site.reading == "verbatim" and re.search(r"\{\{ *(?:get|output|request|input|env|item)\b", site.text):
            if site.field == "params" or not facts.workflow.edition.shipped_components:
                yield _unevaluated_block(site)
        elif "{{" not in site.text and "(" in site.text and _stays_text(site) and _is_call(facts, site):
            message = "kdeps takes this call for plain text, and does not evaluate it"
            advice = _PARAMETER_ADVICE if site.reading == "verbatim" else "put it inside `{{ }}`"
            yield warning("call-as-text", site.text.location, message, advice)


def _unevaluated_block(site: Site) -> Finding:
    if site.field == "params":
        return warning("call-as-text", site.text.location, "kdeps passes this block on as written", _PARAMETER_ADVICE)
    message = f"kdeps evaluates no field of `{site.field}:`, so this block is used as written"
    return warning("call-as-text", site.text.location, message, "write the value out, or do this work in a command")


def _stays_text(site: Site) -> bool:
    if site.reading == "guessed":
        return not expression_sign(str(site.text))
    return site.field in _VALUE_TEMPLATES


def _is_call(facts: Facts, site: Site) -> bool:
    tree = compiled(str(site.text), site, facts.workflow, facts.workflow.edition)
    return isinstance(tree, Node) and any(node.kind in ("call", "builtin") for node in tree.walk())


def has_blocks_at_both_ends(site: Site) -> bool:
    """Whether it is several blocks to one edition and a single one to another."""
    text = str(site.text)
    if site.reading not in ("guessed", "template") or text.count("{{") < 2 or _is_script_argument(site):
        return False
    return split_blocks(text, False).is_single and not split_blocks(text, True).is_single


def _is_script_argument(site: Site) -> bool:
    """Such an argument may be filled block by block."""
    return site.field == "args" and "\n" in site.text


def misread_braces(facts: Facts) -> Iterator[Finding]:
    edition = facts.workflow.edition
    for site in facts.sites:
        opened, closed = site.text.count("{{"), site.text.count("}}")
        counts_braces = site.reading == "guessed" or (site.reading == "template" and opened)
        if opened != closed and counts_braces and site.field != "fallback" and not _is_script_argument(site):
            message = f"this string has {opened} `{{{{` but {closed} `}}}}`, so kdeps fails to evaluate it"
            advice = "close each block, and write the braces of nested JSON apart, as `} }`"
            yield warning("invalid-expression", site.text.location, message, advice)
        elif not edition.several_blocks and has_blocks_at_both_ends(site):
            message = (
                f"kdeps {edition.name} takes a string that opens and closes with a block for one block, which fails"
            )
            advice = "join the parts in one block, as in `{{ get('a') + ' ' + get('b') }}`"
            yield warning("two-blocks", site.text.location, message, advice)


def empty_blocks(facts: Facts) -> Iterator[Finding]:
    for expression in facts.expressions:
        is_unknown = expression.is_lookup and not facts.is_stored(expression.source)
        if is_unknown and (fix := _working_form(facts, expression)):
            message = (
                f"`{{{{ {expression.source} }}}}` is not evaluated but looked up as one name, and so comes out empty"
            )
            yield warning("empty-block", expression.locate(), message, f"write `{{{{ {fix} }}}}`")


def _working_form(facts: Facts, expression: Expression) -> str | None:
    root, *keys = expression.source.split(".")
    if root == "request" and len(keys) == 2 and keys[0] in ("query", "headers"):
        return f"request.{keys[0]}['{keys[1]}']"
    if root == "input" and keys and facts.workflow.edition.input_is_function:
        return ".".join([f"input('{keys[0]}')", *keys[1:]])
    if expression.source in ("true", "false") or expression.source.isdigit():
        return f"({expression.source})"
    other = facts.workflow.resources.get(root)
    is_reserved = root in expression.site.place.makers or root in (*NAMESPACES, "loop", *facts.workflow.components)
    if other and keys and not is_reserved and not (other.action and other.action.kind == "component"):
        return ".".join([f"output('{root}')", *keys])
    return None


CHECKS = (
    faulty_expressions,
    unevaluated_text,
    misread_braces,
    empty_blocks,
)
