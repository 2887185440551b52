"""Keys that kdeps passes over, and steps that it loads but cannot run."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from kdeps_test.results import Finding
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.lint.facts import Survey, warning
from kdeps_test.workflow.loading.decoding import unknown_keys
from kdeps_test.workflow.loading.edition_choice import FORMATS
from kdeps_test.workflow.shapes import Section, Shape

_likely_meant = lru_cache(maxsize=1024)(likely_meant)


def misspelt_keys(survey: Survey) -> Iterator[Finding]:
    written_in = FORMATS[survey.workflow.edition.name]
    unchecked: dict[str, Shape] = dict.fromkeys(("resources", written_in.keys.cases), "any")
    settings = (survey.workflow.node, Section(written_in.manifest.shape.keys | unchecked))
    for root, shape in (settings, *((resource.node, written_in.resource.shape) for resource in survey.resources)):
        for path, node, section in unknown_keys(root, shape):
            written = root.nearest(path[:-1]).value
            match = _likely_meant(str(path[-1]), tuple(key for key in section.keys if key not in written))
            if match:
                message = f"kdeps does not know the key `{path[-1]}` here, and ignores it"
                yield warning("misspelt-key", node.entry_location, message, f"did you mean `{match}`?")


def empty_steps(survey: Survey) -> Iterator[Finding]:
    for step in (step for resource in survey.resources for step in resource.before + resource.after):
        if not (step.text or step.action):
            message = "this step is neither an expression nor an action, and fails when it is reached"
            advice = "write an expression alone and in quotes, with no `expr:` before it"
            yield warning("empty-step", step.location, message, advice)
