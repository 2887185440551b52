"""Users' text made inert for GitHub's Markdown and for Mermaid."""

from __future__ import annotations

import re
from collections.abc import Sequence

from kdeps_test.report.terminal import disarmed, one_line, visible
from kdeps_test.results import GraphNode

FOLD_END = "</details>\n\n"
# Mermaid refuses a larger drawing, and nobody could read one.
_MOST_NODES = 150
_MOST_EDGES = 450
_NODE_STYLES = {
    "failed": "fill:#ffebe9,stroke:#cf222e,color:#82071e",
    "never-ran": "fill:#f6f8fa,stroke:#8c959f,color:#57606a,stroke-dasharray:4",
}


def inline(text: str) -> str:
    return _escaped(one_line(text).strip())


def _escaped(text: str) -> str:
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    return escaped.replace("@", "@<!---->")  # or an address would become a link, escaped or not


def code(text: str) -> str:
    if not text:
        return ""
    shown = disarmed(one_line(text))
    ticks = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    padding = " " if shown.strip() and (shown[0] in "` " or shown[-1] in "` ") else ""
    return f"{ticks}{padding}{shown}{padding}{ticks}"


def cell_code(text: str) -> str:
    """A `|` ends a table's cell even between backticks."""
    return code(text).replace("|", "\\|")


def prose(text: str) -> str:
    """A sentence of ours, in which a word between backticks is code. Nothing else in it is Markdown."""
    pieces = re.split(r"(?<!`)`([^`]+)`(?!`)", one_line(text).strip())
    return "".join(code(piece) if position % 2 else _escaped(piece) for position, piece in enumerate(pieces))


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{disarmed(visible(text)).rstrip()}\n{fence}"


def folded(title: str, content: str, is_open: bool = False) -> str:
    return f"{fold_start(title, is_open)}{content}\n\n{FOLD_END}"


def fold_start(title: str, is_open: bool = False) -> str:
    """The title is HTML, not Markdown."""
    escaped = re.sub(r"[&<>\"']", lambda match: f"&#{ord(match[0])};", disarmed(one_line(title)))
    return f"<details{' open' if is_open else ''}><summary>{escaped}</summary>\n\n"


def mermaid(graph: Sequence[GraphNode]) -> str:
    names = {node.id: f"n{number}" for number, node in enumerate(graph)}
    edges = [f"  {names[need]} --> {names[node.id]}" for node in graph for need in node.requires if need in names]
    if len(graph) > _MOST_NODES or len(edges) > _MOST_EDGES:
        return f"The graph of {len(graph)} resources is too large to draw."
    lines = ["flowchart LR", *(_node(names[node.id], node) for node in graph), *edges]
    lines += [f"  classDef {state.replace('-', '')} {style}" for state, style in _NODE_STYLES.items()]
    return fenced("\n".join(lines), "mermaid")


def _node(name: str, node: GraphNode) -> str:
    label = re.sub(r"[^A-Za-z0-9 -]", lambda match: f"#{ord(match[0])};", one_line(node.id[:80]))
    if node.state == "ran":
        return f'  {name}["{label}"]'
    return f'  {name}["{label} ({node.state.replace("-", " ")})"]:::{node.state.replace("-", "")}'
