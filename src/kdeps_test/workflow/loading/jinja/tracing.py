"""Rewrites a template's tree so that each value passes a `Tracer`, which keeps its line and counts its cost."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any, cast

from jinja2 import TemplateRuntimeError, TemplateSyntaxError, Undefined, nodes, pass_context
from jinja2.visitor import NodeTransformer

from kdeps_test.workflow.loading.jinja.gonja import FailedLookup, LimitError, check_size, compare, printed

MAX_STEPS = 500_000
MAX_WORK = 256 * 1024 * 1024
_CHAINED = (nodes.Getattr, nodes.Getitem, nodes.Call)
_VALUES = (*_CHAINED, nodes.Filter, nodes.CondExpr, nodes.BinExpr, nodes.Const)
_TAKING_FAILURES = ("default", "d", "defined", "undefined", "none")


class Tracer:
    def __init__(self) -> None:
        self.line = 1
        self.written: str | None = None  # the literal text that was evaluated last, which starts on `line`
        self.emptied: dict[tuple[int, str], None] = {}  # each `{{ name }}` that printed an undefined name
        self.steps = self.work = 0

    def filters(self) -> dict[str, Callable[..., Any]]:
        """The filters that do the tracing. They take the context, so that Jinja2 cannot run them while it compiles."""

        def at_line(method: Callable[..., Any]) -> Callable[..., Any]:
            @pass_context
            def apply(_: object, value: Any, line: int, *arguments: Any) -> Any:
                self.line, self.written = line or self.line, None
                return self.counted(method(value, *arguments))

            return apply

        methods: dict[str, Callable[..., Any]] = {
            "trace.value": _unless_failed,
            "trace.attempt": lambda value: value,
            "trace.text": self.text,
            "trace.name": self.printed_name,
            "trace.loop": self.rounds,
            "trace.compare": compare,
            "trace.concat": lambda parts: "".join(map(printed, parts)),
        }
        return {name: at_line(method) for name, method in methods.items()}

    def counted(self, value: Any) -> Any:
        size = len(value) if isinstance(value, str | list) else 0
        check_size(size)
        self.steps += 1
        self.work += size
        if self.steps > MAX_STEPS or self.work > MAX_WORK:
            raise LimitError(f"rendering is over the limit of {MAX_STEPS:,} steps or {MAX_WORK:,} characters handled")
        return None if isinstance(value, Undefined) else value

    def text(self, text: str) -> str:
        self.written = text
        return text

    def printed_name(self, value: Any, name: str) -> Any:
        if type(value) is Undefined:
            self.emptied[self.line, name] = None
        return value

    def rounds(self, values: Any, in_pairs: bool) -> Iterator[Any]:
        rounds = values.items() if in_pairs and isinstance(values, dict) else values
        return map(self.counted, rounds if isinstance(rounds, Iterable) else ())


def _unless_failed(value: Any) -> Any:
    if isinstance(value, FailedLookup):
        raise TemplateRuntimeError(value.reason)
    return value


class Instrumenter(NodeTransformer):
    def __init__(self, included: bool) -> None:
        self.included = included  # its lines are not those of the file that is being rendered

    def visit(self, node: nodes.Node, *arguments: Any, **options: Any) -> Any:
        _refuse_unsupported(node)
        if isinstance(node, nodes.Output):
            node.nodes = [self.output(child) for child in node.nodes]
            return node
        if isinstance(node, nodes.CallBlock):  # its call must stay a bare call
            node.body = [self.visit(child) for child in node.body]
            return node
        self.generic_visit(node)
        if isinstance(node, nodes.Filter | nodes.Test) and node.name in _TAKING_FAILURES:
            _let_fail(node.node)
        if isinstance(node, nodes.Include | nodes.Import | nodes.FromImport):
            node.template = self.traced("value", node.template)
        if isinstance(node, nodes.For):
            node.iter = self.traced(
                "loop", cast(nodes.Expr, node.iter), nodes.Const(isinstance(node.target, nodes.Tuple))
            )
        if isinstance(node, nodes.Compare):
            return reduce(
                lambda left, right: self.traced("compare", left, nodes.Const(right.op), right.expr), node.ops, node.expr
            )
        if isinstance(node, nodes.Concat):
            return self.traced("concat", nodes.List(node.nodes, lineno=node.lineno))
        if isinstance(node, _VALUES) or (isinstance(node, nodes.Name) and node.ctx == "load"):
            return self.traced("value", node)
        return node

    def output(self, node: nodes.Expr) -> Any:
        if isinstance(node, nodes.TemplateData):
            return self.traced("value" if self.included else "text", nodes.Const(node.data, lineno=node.lineno))
        if isinstance(node, nodes.Name):
            return self.traced("name", node, nodes.Const(node.name))
        visited = self.visit(node)
        return self.traced("value", node) if visited is node else visited

    def traced(self, method: str, node: nodes.Expr, *arguments: nodes.Expr) -> nodes.Filter:
        line = nodes.Const(0 if self.included else node.lineno)
        return nodes.Filter(node, f"trace.{method}", [line, *arguments], [], None, None, lineno=node.lineno)


def _let_fail(node: nodes.Node | None) -> None:
    """Let a failure pass along a chain of fields and calls."""
    while isinstance(node, nodes.Filter) and isinstance(node.node, _CHAINED):
        node.name, node = "trace.attempt", node.node.node


def _refuse_unsupported(node: nodes.Node) -> None:
    """What Python's Jinja2 parses and gonja does not."""
    for child in node.iter_child_nodes():
        if isinstance(child, nodes.CondExpr) and not isinstance(node, nodes.Output | nodes.Assign):
            raise TemplateSyntaxError(
                "kdeps' Jinja2 takes `a if b else c` only as a whole block or `set`", child.lineno
            )
    if isinstance(node, nodes.Assign):
        if isinstance(node.target, nodes.Tuple):
            raise TemplateSyntaxError("kdeps' Jinja2 sets one name at a time", node.lineno)
        if isinstance(node.node, nodes.CondExpr) and node.node.expr2 is None:
            raise TemplateSyntaxError("in kdeps' Jinja2, an `if` in a `set` needs an `else`", node.lineno)
