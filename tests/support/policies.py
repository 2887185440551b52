"""Shared by the policy tests: build a policy from its `spec`, and decide an action in process."""

import json

import yaml

from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.loading.policies import parse_policy
from kdeps_test.policy.model import Action
from kdeps_test.policy.platforms.filesystem import MemoryTree

HEAD = "apiVersion: cyberboar.dev/v1\nkind: Policy\nmetadata: {name: example}\n"
PLACES = {"cwd": "/work/repo", "home": "/home/dev", "workspace": "/work/repo"}


def policy_text(spec, name="baseline"):
    """The text of a policy, with each pattern on a line of its own. `spec` is data, or YAML text."""
    spec = yaml.safe_load(spec) if isinstance(spec, str) else spec
    document = {"apiVersion": "cyberboar.dev/v1", "kind": "Policy", "metadata": {"name": name}, "spec": spec}
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=10**6)


def cases_text(*cases):
    """The text of a cases file. A case is data, or (kind of action, its text, the expected decision)."""
    lines = ["tests:"]
    for case in cases:
        if isinstance(case, tuple):
            kind, text, expected = case
            case = {"name": f"{kind} {text}", "action": {kind: text, **PLACES}, "expect": expected}
        for index, (key, value) in enumerate(case.items()):
            written = value if key == "expect" else json.dumps(value, ensure_ascii=False)
            lines.append(f"  {' ' if index else '-'} {key}: {written}")
    return "\n".join(lines) + "\n"


def memory_tree(entries):
    """Each entry is `file`, `folder` or `-> target`."""
    tree = MemoryTree()
    for path, what in entries.items():
        tree.add(path, "symlink" if what.startswith("-> ") else what, what.removeprefix("-> "))
    return tree


def engine_for(spec, filesystem=None):
    return Engine(parse_policy(policy_text(spec), "policy.yaml"), Inspector(filesystem or MemoryTree()))


def decide(spec, kind, text, filesystem=None, **places):
    """The decision and its rule, as one text."""
    verdict = engine_for(spec, filesystem).decide(Action(kind, text, **PLACES | places))
    return f"{verdict.decision} {verdict.rule}"
