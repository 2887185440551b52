"""Warnings about what loads well and then misbehaves. docs/warnings.md has a section for each code."""

from __future__ import annotations

from kdeps_test.results import Finding
from kdeps_test.workflow.lint import assertions, dependencies, editions, keys, maps, requests, responses, state, strings
from kdeps_test.workflow.lint.facts import Survey, warning
from kdeps_test.workflow.model import Workflow

_TRAPS = (
    assertions.impossible_equalities,
    dependencies.cycle,
    dependencies.order_of_independent_resources,
    dependencies.output_reads,
    dependencies.unused_resources,
    editions.guessed_behaviours,
    keys.empty_steps,
    keys.misspelt_keys,
    maps.random_orders,
    requests.empty_comparisons,
    requests.hopeless_reads,
    requests.integer_rules,
    requests.metadata_names,
    requests.route_parameters,
    responses.dropped_fields,
    responses.success_keys,
    state.shadowed_fields,
    strings.empty_blocks,
    strings.faulty_expressions,
    strings.misread_braces,
    strings.unevaluated_text,
)


def find_traps(workflow: Workflow) -> list[Finding]:
    """Every warning, those from loading included, in the order of their lines."""
    survey = Survey(workflow)
    found = {*workflow.findings, *(finding for trap in _TRAPS for finding in trap(survey))}
    return sorted(found, key=lambda finding: (finding.location or (), finding.code, finding.message))


def filter_warning(workflow: Workflow) -> Finding | None:
    """For a run that selects only some of the cases."""
    for keeper, location in state.lasting_state(Survey(workflow)):
        message = (
            f"{keeper} carries state from case to case, so the cases that `filter` leaves out may change the verdict"
        )
        return warning("filter-with-state", location, message, "run all the cases before you trust the result")
    return None
