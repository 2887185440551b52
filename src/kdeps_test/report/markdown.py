"""Users' text made inert for GitHub's Markdown and for Mermaid."""

from __future__ import annotations

import re
from collections.abc import Sequence

from kdeps_test.report.terminal import disarmed, one_line, visible
from kdeps_test.results import GraphNode

# Mermaid refuses a larger drawing, and nobody could read one.
_MOST_NODES = 150
_MOST_EDGES = 450
_NODE_STYLES = {
    "failed": "fill:#ffebe9,stroke:#cf222e,color:#82071e",
    "never-ran": "fill:#f6f8fa,stroke:#8c959f,color:#57606a,stroke-dasharray:4",
}


def inline(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", one_line(text).strip())


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{disarmed(visible(text)).rstrip()}\n{fence}"


def folded(title: str, content: str) -> str:
    """The title is HTML, not Markdown."""
    escaped = re.sub(r"[&<>\"']", lambda match: f"&#{ord(match[0])};", one_line(title))
    return f"<details><summary>{escaped}</summary>\n\n{content}\n\n</details>"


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
