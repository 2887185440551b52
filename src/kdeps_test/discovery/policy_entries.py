"""Which entry of the settings goes with a policy, for a command that is given no cases file."""

from __future__ import annotations

from pathlib import Path

from kdeps_test.config.settings import Settings
from kdeps_test.discovery.search import Search
from kdeps_test.documents.nodes import Node
from kdeps_test.frozen import frozen
from kdeps_test.policy.discovery.policy_globs import policy_globs
from kdeps_test.policy.kind import POLICY

_KEYS_THAT_DECIDE = ("cwd", "home", "workspace", "files", "mounts")


@frozen
class Entry:
    cases: Path
    node: Node

    @property
    def keys(self) -> list[str]:
        """Those of its keys that bear on a decision."""
        return [key for key in _KEYS_THAT_DECIDE if self.node.get(key)]


def entries_for(policy: Path, cases: Path | None, settings: Settings, root: Path) -> list[Entry]:
    """The entries that bear on decisions: that of `cases`, or else those of all the policy's cases files."""
    files = [cases] if cases else _cases_files(policy, settings, root)
    nodes = {file: settings.entry(POLICY, file) for file in sorted(files)}
    entries = [Entry(file, node) for file, node in nodes.items() if node]
    return [entry for entry in entries if entry.keys]


def _cases_files(policy: Path, settings: Settings, root: Path) -> list[Path]:
    """The policy's cases files, as far as the settings may say something about them."""
    entries = {cases: entry for file in settings.above(policy) for cases, entry in file.entries[POLICY].items()}
    is_near = policy.is_relative_to(root) or any(policy.is_relative_to(cases.parent) for cases in entries)
    if entries and is_near:
        return [suite.file for suite in Search(root, settings).suites(policy)]
    # A search around a policy elsewhere could walk a whole drive, and only an entry that names it can apply.
    return [cases for cases, entry in entries.items() if any(policy in glob.files() for glob in policy_globs(entry))]
