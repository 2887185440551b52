"""Keys that kdeps passes over, and steps that it loads but cannot run."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Finding
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.loading.decoding import unknown_keys
from kdeps_test.workflow.loading.edition_choice import FORMATS
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.loading.other_editions import advice_for_ignored_key, is_resource_type
from kdeps_test.workflow.model.shapes import Section, Shape

_likely_meant = lru_cache(maxsize=1024)(likely_meant)


def ignored_keys(facts: Facts) -> Iterator[Finding]:
    written_in = FORMATS[facts.workflow.edition.name]
    manifest = written_in.manifest.shape
    checked_elsewhere: dict[str, Shape] = dict.fromkeys(("resources", written_in.keys.cases), "any")
    yield from _ignored_in(facts.workflow.node, manifest._replace(keys=manifest.keys | checked_elsewhere), written_in)
    for resource in facts.resources:
        yield from _ignored_in(resource.node, written_in.resource.shape, written_in)


def _ignored_in(root: Node, shape: Section, written_in: Format) -> Iterator[Finding]:
    edition = written_in.edition.name
    for path, node, section in unknown_keys(root, shape):
        key, where = str(path[-1]), node.entry_location
        advice = advice_for_ignored_key(path, section, written_in)
        if advice and is_resource_type(key):
            yield warning("action-ignored", where, f"kdeps {edition} has no `{key}:`, so this never runs", advice)
        elif advice:
            yield warning("other-edition-key", where, f"kdeps {edition} ignores `{key}:` here", advice)
        elif advice := _spelling_advice(key, root.nearest(path[:-1]), section):
            yield warning("misspelt-key", where, f"kdeps does not know the key `{key}` here, and ignores it", advice)


def _spelling_advice(key: str, holder: Node, section: Section) -> str:
    unused = tuple(known for known in (*section.keys, *section.moved) if known not in holder.value)
    match = _likely_meant(key, unused)
    if match and match in section.moved:
        return f"did you mean `{match}`? In v3, {section.moved[match].message}"
    return f"did you mean `{match}`?" if match else ""


def empty_steps(facts: Facts) -> Iterator[Finding]:
    for resource in facts.resources:
        for step in resource.before + resource.after:
            if not (step.text or step.action):
                message = "this step is neither an expression nor an action, and fails when it is reached"
                advice = "write an expression alone and in quotes, with no `expr:` before it"
                yield warning("empty-step", step.location, message, advice)


CHECKS = (ignored_keys, empty_steps)
