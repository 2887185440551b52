"""A new resource type is one file and its line in the registry."""

import subprocess
import sys
from pathlib import Path

from support.command import cases_of, findings_of, write
from support.extending import ExtendedProduct
from support.workflows import manifest

from kdeps_test.workflow.actions import registry

SHOUT = """
from dataclasses import replace
from typing import Annotated

from kdeps_test.frozen import frozen
from kdeps_test.workflow.actions.context import ShippedComponent
from kdeps_test.workflow.actions.fields import evaluate_templates
from kdeps_test.workflow.actions.layouts import Scanned, Template, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType, require


@frozen
class Shout:
    text: Annotated[str, Template("text"), Scanned()] = ""
    extra_marks: int = 0


def run(action, context):
    return run_component(replace(action, spec=evaluate_templates(action.spec, context)), context)


def run_component(action, context):
    return action.spec.text.upper() + "!" * action.spec.extra_marks


TYPE = ResourceType(
    layout_of(Shout),
    run,
    check=lambda action: require(action, "text"),
    component=ShippedComponent("shout", layout_of(Shout), run_component),
)
"""
CASE = """
    - name: shouts
      request: {path: /t, query: {q: tea}}
      assert: {status: 200, body: {jsonPath: [{path: $.data, equals: TEA!!}]}}
"""
# The action, and whether the manifest is v3's.
WORKFLOWS = {
    "runs": ("""shout: {text: "{{ q }}", extraMarks: 2}""", False),
    "shipped": ("""component: {name: shout, with: {text: "{{ q }}", extraMarks: 2}}""", True),
    "replaced": ("shout: {text: tea}", True),
    "typed": ("shout: {text: tea, extraMarks: many}", False),
    "checked": ("shout: {extraMarks: 2}", False),
    "scanned": ("""shout: {text: "{{ other.text }}"}""", False),
    "warned": ("""shout: {text: "{{ nonesuch() }}"}""", False),
}


def test_it_loads_runs_is_checked_and_has_a_component(tmp_path):
    line = 'Entry("shout", "shout.TYPE", component="shout"),'
    product = ExtendedProduct(tmp_path / "source", "workflow/actions/shout.py", SHOUT)
    product.register("workflow/actions/registry.py", "_ACTIONS = (", line)
    root = tmp_path / "project"
    for name, (action, v3) in WORKFLOWS.items():
        write(root / name, {"workflow.yaml": manifest(f"- {{actionId: out, name: Out, {action}}}", CASE, v3=v3)})

    report = product.run(root)

    cases = {Path(case["file"]).parent.name: case for case in cases_of(report)}
    assert (cases["runs"]["status"], cases["shipped"]["status"]) == ("passed", "passed")
    assert "uses shout directly; call the shout component instead" in cases["replaced"]["message"]
    assert "extraMarks is text, but must be a whole number" in cases["typed"]["message"]
    assert "shout.text is required" in cases["checked"]["message"]
    assert 'references unknown actionId "other"' in cases["scanned"]["message"]
    warned = [finding["file"] for finding in findings_of(report) if finding["code"] == "invalid-expression"]
    assert warned == ["warned/workflow.yaml"]


def test_each_line_of_the_registry_names_its_own_component():
    for entry in registry.TYPES.values():
        component = entry.load().component
        assert (component.name if component else "") == entry.component


def test_a_type_is_not_imported_until_a_workflow_uses_it():
    script = "import sys, kdeps_test.workflow.suite; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    modules = {f"{registry.__package__}.{entry.declaration.rpartition('.')[0]}" for entry in registry.TYPES.values()}
    assert {name.rpartition(".")[2] for name in modules.intersection(imported)} == {
        "agent",
        "api_response",
        "component",
    }
