"""Warns of two policies with one name. Endpoints pull a policy by its name, so one could stand in for the other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from kdeps_test.discovery.plan import Plan
from kdeps_test.documents import reader
from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Suite
from kdeps_test.system.paths import real, relative_name


def shared_names(plan: Plan, ran: Sequence[Suite], root: Path) -> Iterator[Finding]:
    """A warning for each policy that ran here and has the name of another, which may be in another shard."""
    files = {real(path): path for path in plan.policies()}.values()
    tested_here = {Path(suite.policy) for suite in ran if suite.policy}
    if len(files) < 2 or not tested_here:
        return
    nodes_by_name = defaultdict(list)
    for file in files:
        node = _name_node(file)
        if node:
            nodes_by_name[node.text].append(node)
    for name, nodes in nodes_by_name.items():
        if len(nodes) < 2:
            continue
        for node in nodes:
            if Path(node.file) in tested_here:
                other = nodes[1] if node is nodes[0] else nodes[0]
                message = f'the name "{name}" is also that of {relative_name(other.file, root)}'
                advice = "give each policy a name of its own, since endpoints pull a policy by its name"
                yield Finding("warning", "duplicate-policy-name", message, node.entry_location, advice)


def _name_node(file: Path) -> Node | None:
    try:
        return reader.load(file, reader.POLICY).root.get("metadata", "name")
    except InputError:  # its own suite reports that
        return None
