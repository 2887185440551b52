"""Which entry of the settings goes with a policy, for a command that is given no cases file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kdeps_test.config.settings import Settings
from kdeps_test.discovery.search import Search
from kdeps_test.documents.nodes import Node
from kdeps_test.policy.discovery.policy_globs import policy_globs
from kdeps_test.policy.kind import POLICY

_KEYS_THAT_DECIDE = ("cwd", "home", "workspace", "files", "mounts")


@dataclass(frozen=True)
class Entry:
    cases: Path
    node: Node

    @property
    def keys(self) -> list[str]:
        """Those of its keys that bear on a decision."""
        return [key for key in _KEYS_THAT_DECIDE if self.node.get(key)]


def entries_for(policy: Path, cases: Path | None, settings: Settings, root: Path) -> list[Entry]:
    """The entries that bear on decisions: that of `cases`, or else those of all the policy's cases files."""
    if cases:
        files = [cases]
    elif any(_may_be_about(policy, file.entries[POLICY], root) for file in settings.above(policy)):
        files = [suite.file for suite in Search(root, settings).suites(policy)]
    else:
        files = []
    nodes = {file: settings.entry(POLICY, file) for file in sorted(files)}
    entries = [Entry(file, node) for file, node in nodes.items() if node]
    return [entry for entry in entries if entry.keys]


def _may_be_about(policy: Path, entries: Mapping[Path, Node], root: Path) -> bool:
    """Whether to search for the policy's cases. Around a policy elsewhere, that could walk a whole drive."""
    for cases, entry in entries.items():
        if policy.is_relative_to(root) or policy.is_relative_to(cases.parent):
            return True
        if any(policy in glob.files() for glob in policy_globs(entry)):
            return True
    return False
