"""Shared by the policy tests: build a policy from its `spec`, and decide an action in process."""

import json

from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.filesystem import MemoryTree
from kdeps_test.policy.loading.policies import parse_policy
from kdeps_test.policy.model import Action

HEAD = "apiVersion: cyberboar.dev/v1\nkind: Policy\nmetadata: {name: example}\n"
PLACES = {"cwd": "/work/repo", "home": "/home/dev", "workspace": "/work/repo"}


def policy_text(spec):
    return f"{HEAD}spec: {json.dumps(spec, ensure_ascii=False)}\n"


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
