"""Where an edition that was only guessed decides what a workflow does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from kdeps_test.results import Finding, Location
from kdeps_test.workflow.actions.api_response import ApiResponse
from kdeps_test.workflow.editions import V2, V2_15
from kdeps_test.workflow.engine.evaluation import ENGINE, names_in
from kdeps_test.workflow.engine.values import is_truthy
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.lint.checks.responses import has_telling_headers
from kdeps_test.workflow.lint.checks.strings import has_blocks_at_both_ends
from kdeps_test.workflow.lint.envelopes import answering_response
from kdeps_test.workflow.lint.expressions import Expression, compiled
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.loading.edition_choice import PINNING_ADVICE
from kdeps_test.workflow.model import Action

_GUESSES = (V2_15, V2)


def guessed_behaviours(facts: Facts) -> Iterator[Finding]:
    """Warn where the answer depends on an edition that was only guessed.

    Only `v2` is a mere guess: the keys of a v3 manifest, and a type that only v2.15 allows, leave no choice.
    """
    if not facts.workflow.edition_guessed or facts.workflow.edition is not V2:
        return
    first_places: dict[str, Location] = {}
    for difference, location in _differences(facts):
        first_places.setdefault(difference, location)
    for difference, location in first_places.items():
        message = f"the edition {facts.workflow.edition.name} is a guess, and the editions differ in {difference}"
        yield warning("edition-guessed", location, message, PINNING_ADVICE)


def _differences(facts: Facts) -> Iterator[tuple[str, Location]]:
    response = answering_response(facts)
    if response and _needs_wrapper(response):
        yield "whether a response's `headers` and `success` count", response.locate("headers")
    for action in facts.actions:
        component = facts.workflow.components.get(action.spec.name) if action.kind == "component" else None
        if action.kind == "chat":
            yield "what a chat sends and gives", action.location
        elif component:
            shipped = "whether this component comes with kdeps"
            yield shipped if component.shipped else "how a component gets its inputs", action.location
    for site in filter(has_blocks_at_both_ends, facts.sites):
        yield "whether a string may start and end with two separate `{{ }}` blocks", site.text.location
    for expression in facts.expressions:
        if not expression.is_lookup and _depends_on_edition(facts, expression):
            yield "what `input` is and which functions exist", expression.locate()


def _needs_wrapper(response: Action[ApiResponse]) -> bool:
    may_fail = not is_truthy(response.spec.success)
    return has_telling_headers(response) or (may_fail and bool(response.spec.headers))


def _depends_on_edition(facts: Facts, expression: Expression) -> bool:
    source, site = expression.source, expression.site
    if _disputed_names().isdisjoint(re.findall(r"\w+", source)):
        return "request.rawBody" in source
    results = (compiled(source, site, facts.workflow, edition) for edition in _GUESSES)
    return len({isinstance(result, ExpressionError) for result in results}) > 1


@cache
def _disputed_names() -> set[str]:
    """Those that are not the same in every edition."""
    scopes = [
        set(names_in(ENGINE, edition, not edition.input_is_function, False).types.items()) for edition in _GUESSES
    ]
    return {name for name, _ in set.union(*scopes) - set.intersection(*scopes)}


CHECKS = (guessed_behaviours,)
