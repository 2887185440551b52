"""Reads a workflow's scenario files, and gives each scenario, or each row of one, as a case."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from kdeps_test.documents import reader
from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.secrets.known import Secrets
from kdeps_test.typos import suggest
from kdeps_test.workflow.cases.script import Script
from kdeps_test.workflow.scenarios.placeholders import Values, check_names, fill_text, names_in, written_value
from kdeps_test.workflow.scenarios.schema import require_valid
from kdeps_test.workflow.scenarios.steps import WrittenScenario, WrittenStep, build_stubs, check_steps, run_through

MAX_STEPS = 20_000  # in all the scenarios of one workflow, with each row and each use of shared steps counted


def load_scenarios(files: Sequence[Path], secrets: Secrets) -> list[Script]:
    """Raises `InputError`. `secrets` learns the credentials that a scenario captures when it runs."""
    roots = [_read(file) for file in files]
    shared = _shared_steps(roots)
    scenarios = [scenario for root in roots for scenario in _items(root, "scenarios")]
    _refuse_too_many(scenarios, shared)
    return [script for scenario in scenarios for script in _scripts(scenario, shared, secrets)]


def _read(file: Path) -> Node:
    document = reader.load(file, reader.OUR_FILES)
    if document.ignored:
        message = "a second YAML document starts here, and its scenarios would never run"
        raise InputError(message, document.ignored, "remove the `---`, or move the rest to a file of its own")
    root = require_valid(document.root)
    if not (root.get("scenarios") or root.get("shared")):
        raise InputError("this file holds no scenario", root.location, "add `scenarios:`, or remove the file")
    return root


def _items(holder: Node, key: str) -> list[Node]:
    node = holder.get(key)
    return node.value if node else []


def _shared_steps(roots: Sequence[Node]) -> dict[str, Node]:
    """The lists under `shared`, by name. Every file of the workflow can use those of every other."""
    shared: dict[str, Node] = {}
    for root in roots:
        section = root.get("shared")
        for name, steps in (section.value if section else {}).items():
            if name in shared:
                message = f'the shared steps "{name}" are already in {Path(shared[name].file).name}'
                raise InputError(message, steps.entry_location, "give them another name")
            shared[name] = steps
    return shared


def _refuse_too_many(scenarios: Sequence[Node], shared: Mapping[str, Node]) -> None:
    count = 0
    for scenario in scenarios:
        length = sum(len(_stands_for(entry, shared)) for entry in _items(scenario, "steps"))
        count += length * max(len(_items(scenario, "each")), 1)
        if count > MAX_STEPS:
            message = f"the scenarios of this workflow are over the limit of {MAX_STEPS:,} steps"
            raise InputError(message, scenario.location, "give `each` fewer rows", "tooLarge")


def _stands_for(entry: Node, shared: Mapping[str, Node]) -> list[Node]:
    """The steps that an entry of `steps` stands for: itself, or the shared ones that it names."""
    use = entry.get("use")
    if use is None:
        return [entry]
    if use.value not in shared:
        advice = suggest(use.value, shared) if shared else "write them under `shared:`"
        raise InputError(f'there are no shared steps named "{use.value}"', use.entry_location, advice)
    steps: list[Node] = shared[use.value].value
    return steps


def _written_steps(scenario: Node, shared: Mapping[str, Node]) -> list[WrittenStep]:
    """The scenario's own judges review the answer to its last step."""
    pairs = [(node, entry.get("with")) for entry in _items(scenario, "steps") for node in _stands_for(entry, shared)]
    steps = []
    for number, (node, given) in enumerate(pairs, 1):
        judges = _items(node, "judges") + (_items(scenario, "judges") if number == len(pairs) else [])
        judge_model = (node.get("judgeModel") or scenario.get("judgeModel")) if judges else None
        steps.append(WrittenStep(node, given, judges, judge_model, node.get("timeout") or scenario.get("timeout")))
    return steps


def _refuse_hidden_values(steps: Sequence[WrittenStep], row: Collection[str]) -> None:
    """A capture under a name of the row would have the answer compared with itself, and not with the row."""
    for step in steps:
        capture = step.node.get("capture")
        if not capture:
            continue
        for name, node in capture.children():
            if name in row:
                message = f"`{name}` is also a name in `each`, whose value this capture would replace"
                raise InputError(message, node.entry_location, "give one of them another name")


def _scripts(scenario: Node, shared: Mapping[str, Node], secrets: Secrets) -> Iterator[Script]:
    steps, rows = _written_steps(scenario, shared), _items(scenario, "each")
    name, repeat, threshold = scenario.value["name"], scenario.get("repeat"), scenario.get("threshold")
    stubs = [stub for holder in (scenario, *(step.node for step in steps)) for stub in _items(holder, "stubs")]
    needs_number = bool(rows) and not any(names_in(name))
    for number, row_node in enumerate(rows or [None], 1):
        row = {key: written_value(node) for key, node in row_node.value.items()} if row_node else {}
        _refuse_hidden_values(steps, row)
        for node in (name, *_items(scenario, "stubs")):
            check_names(node, row)
        check_steps(steps, row)
        yield Script(
            name=str(fill_text(name, Values(row))) + (f" (row {number})" if needs_number else ""),
            location=(row_node or scenario).location,
            steps=partial(run_through, steps, row, secrets),
            repeat=int(repeat.value) if repeat else 1,
            threshold=(threshold.value or 1.0) if threshold else 1.0,
            stubs=build_stubs(scenario, Values(row)),
            first_stub=stubs[0].location if stubs else None,
            is_scenario=True,
            written=WrittenScenario(steps, row),
        )
