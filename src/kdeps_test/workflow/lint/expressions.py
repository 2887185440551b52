"""The expressions in a site, compiled as the engine would, and the names that they read and write."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kdeps_test.errors import CannotRun
from kdeps_test.results import Location
from kdeps_test.workflow.editions import Edition
from kdeps_test.workflow.engine.evaluation import ENGINE, ON_ERROR, PLACES, names_in
from kdeps_test.workflow.engine.scope_values import ACCESSORS
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.expr.guess import expression_sign
from kdeps_test.workflow.expr.program import compile_expression
from kdeps_test.workflow.expr.strings import split_blocks
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.lint.sites import Site
from kdeps_test.workflow.model import Workflow

SOURCES = frozenset(
    (
        "item",
        "loop",
        "memory",
        "session",
        "output",
        "param",
        "query",
        "header",
        "file",
        "info",
        "data",
        "body",
        "filepath",
        "filetype",
    )
)


class Expression(NamedTuple):
    site: Site
    position: int  # of its site among those of the resource
    source: str
    start: int  # in the site's text
    is_lookup: bool  # a block that is looked up as a name or path, and not compiled
    tree: Node | None
    error: ExpressionError | None

    def nodes(self) -> Iterator[Node]:
        """Every node of its tree; none if it is a lookup or does not compile."""
        if self.tree:
            yield from self.tree.walk()

    def locate(self, offset: int = 0) -> Location:
        return self.site.text.at(self.start + offset)


class Read(NamedTuple):
    name: str
    source: str  # the one place that it looks in, or "" where it searches them all
    expression: Expression
    location: Location


class Write(NamedTuple):
    """A `set()`."""

    name: str | None  # None if it is computed
    store: str
    value: Node
    expression: Expression
    location: Location


def compiled(source: str, site: Site, workflow: Workflow, edition: Edition) -> Node | ExpressionError | None:
    """None for one that is past a limit of ours, which the case that reaches it will say."""
    errors = []
    for input_is_map in _input_readings(site, workflow, edition):
        names = names_in(site.place, edition, input_is_map, bool(workflow.components))
        try:
            return compile_expression(source, names).tree
        except ExpressionError as error:
            errors.append(error)
        except CannotRun:
            return None
    return errors[0]


def _input_readings(site: Site, workflow: Workflow, edition: Edition) -> tuple[bool, ...]:
    """Whether `input` is the body map. Without a body, or without a request, it may be the function after all."""
    if edition.input_is_function or site.place not in (ENGINE, ON_ERROR, PLACES["command"]):
        return (False,)
    return (True,) if workflow.api_server and site.place is not PLACES["command"] else (False, True)


def expressions_in(site: Site, position: int, workflow: Workflow) -> Iterator[Expression]:
    for source, start, is_lookup in _sources(site):
        result = None if is_lookup else compiled(source, site, workflow, workflow.edition)
        tree, error = (None, result) if isinstance(result, ExpressionError) else (result, None)
        yield Expression(site, position, source, start, is_lookup, tree, error)


def _sources(site: Site) -> Iterator[tuple[str, int, bool]]:
    """Blocks are always taken apart: a string that an edition mistakes for one block is a trap of its own."""
    text = str(site.text)
    if site.reading == "condition":
        inside = text.strip()
        is_wrapped = site.field != "expr" and inside.startswith("{{") and inside.endswith("}}")
        source = inside[2:-2].strip() if is_wrapped else text
        yield source, text.find(source), False
    elif site.reading == "verbatim" or text.count("{{") != text.count("}}"):
        return
    elif "{{" in text:
        yield from ((block.source, block.start, block.is_simple) for block in split_blocks(text, True).blocks)
    elif site.reading == "guessed" and expression_sign(text):
        yield text, 0, False


def named_read(node: Node) -> tuple[str, str] | None:
    """The name and source of a `get()`, `output()` or accessor whose name is written out."""
    match node:
        case Node("call", _, [Node("name", "get"), Node("literal", str(name)), *options]):
            return name, options[0].value if options and options[0].value in SOURCES else ""
        case Node("call", _, [Node("name", "output"), Node("literal", str(name))]):
            return name, "output"
        case Node("call", _, [Node("member", _, [Node("name", owner), _]), Node("literal", str(name)), *_]):
            return (name, "output") if owner in ACCESSORS else None
        case Node("member", _, [Node("name", "outputs"), Node("literal", str(name))]):
            return name, "output"
    return None


def accesses(expression: Expression) -> Iterator[Read | Write]:
    if expression.is_lookup:
        root, *keys = expression.source.split(".")
        name, source = (keys[0], "output") if root == "outputs" and keys else (expression.source, "")
        yield Read(name, source, expression, expression.locate())
    for node in expression.nodes():
        if read := named_read(node):
            yield Read(*read, expression, expression.locate(node.offset))
        match node:
            case Node("call", _, [Node("name", "set"), key, value, *options]):
                written = key.value if key.kind == "literal" else None
                store = options[0].value if options else "memory"
                yield Write(written, store, value, expression, expression.locate(node.offset))
