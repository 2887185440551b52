"""Component calls. For `v2.15` the expected values are the answers of kdeps."""

import os
import textwrap
from pathlib import Path

import pytest

from kdeps_test.errors import CannotRun

CALL = "- {actionId: out, name: Out, component: {name: my-kit}}"


def kit(body, **others):
    header = "apiVersion: kdeps.io/v1\nkind: Component\nmetadata: {name: my-kit, version: '1.0'}\n"
    return {"components/kit/component.yaml": header + textwrap.dedent(body)} | {
        f"components/kit/.{name}": text for name, text in others.items()
    }


@pytest.mark.parametrize(
    ("edition", "inside", "after"),
    [
        ("v2.15", ["3", "true", "[a 3]", "<nil>", "get('n')", None], ["3", "inner"]),
        ("v2", [3.0, True, ["a", 3.0], "<nil>", "get('n')", None], [3.0, "outer"]),
    ],
)
def test_inputs_and_what_a_call_leaves_behind(project, edition, inside, after):
    files = kit("""
        interface: {inputs: [{name: count, type: integer}, {name: flag, type: boolean, default: true}]}
        resources:
          - {actionId: same, name: Same, apiResponse: {response: inner}}
          - actionId: show
            name: Show
            apiResponse:
              response: |-
                concat(map(['count', 'flag', 'list', 'none', 'bare'], get('my-kit.' + #)), [get('count')])
    """)
    resources = """
        - {actionId: same, name: Same, apiResponse: {response: outer}}
        - actionId: call
          name: Call
          requires: [same]
          component:
            name: my-kit
            with: {count: "{{ n }}", list: [a, "{{ n }}"], none: "{{ get('no') }}", bare: "get('n')"}
        - actionId: out
          name: Out
          requires: [call]
          apiResponse: {response: ["get('call').data", ["get('call.count')", "get('same').data"]]}
    """
    answer = project(resources, files, edition=edition).answer({"n": 3.0})
    assert repr(answer) == repr([inside, after])


def test_inner_gates_count_only_in_the_later_edition(project):
    files = kit("""
        resources:
          - actionId: a
            name: A
            validations: {check: ["get('ok')"], error: {code: 422, message: refused}}
            apiResponse: {response: first}
          - {actionId: b, name: B, validations: {skip: [true]}, apiResponse: {response: second}}
    """)
    assert project(CALL, files).answer() == "second"
    later = project(CALL, files, edition="v2")
    assert later.answer({"ok": True}) == "first"
    assert later.send().failure[:3] == ("preflight", 422, "refused")


def test_the_declared_output_sets_the_result(project):
    files = kit("""
        interface: {output: {said: "get('a').stdout"}}
        resources: [{actionId: a, name: A, exec: {command: printf hi}}]
    """)
    assert project(CALL, files, edition="v2").answer() == {"said": "hi"}


def test_a_shipped_component_does_not_evaluate_the_request_twice(project):
    resources = """
        - {actionId: run, name: Run, component: {name: exec, with: {command: printf, args: ["%s", "{{ q }}"]}}}
        - {actionId: out, name: Out, requires: [run], apiResponse: {response: "get('run').stdout"}}
    """
    assert project(resources, edition="v2").answer({"q": "{{ 1 + 1 }}"}) == "{{ 1 + 1 }}"


def test_variables_inside_a_call_and_nothing_is_written(project):
    os.environ.update(MY_KIT_A="scoped", A="plain", B="plain", MY_KIT_B="", C="")
    files = kit(
        "resources: [{actionId: a, name: A, apiResponse: {response: \"{{ map(split('ABCDE', ''), env(#)) }}\"}}]",
        env="# D=no\nA=file\nB=file\nC = 'a=b'\nexport D=no\nE=one # two\n",
    )
    assert project(CALL, files).answer() == ["scoped", "plain", "a=b", "", "one # two"]
    assert sorted(os.listdir("components/kit")) == [".env", "component.yaml"]


def test_setup_is_tried_once_and_teardown_follows_every_call(project):
    files = kit("""
        setup: {commands: ["printf s >> log", "echo why; exit 3"]}
        teardown: {commands: [exit 1, "printf t >> log"]}
        resources: [{actionId: a, name: A, exec: {command: "exit {{ code }}"}}]
    """)
    service = project(CALL, files)
    failures = [service.send({"code": code}).failure for code in "010"]
    assert [failure and failure.message.partition(": ")[2] for failure in failures] == [
        'component "my-kit" setup failed: setup command "echo why; exit 3" failed:'
        " command failed: exit status 3; output: why",
        'component "my-kit" resource "a" failed: command failed: exit status 1',
        None,
    ]
    assert Path("log").read_text() == "stt"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("name: other", "component \"other\" not found; install it with 'kdeps component install other'"),
        ("name: my-kit, version: '1'", 'component "my-kit" version mismatch: pinned "1", loaded "1.0"'),
        ("name: my-kit", 'component "my-kit" requires input "to" but it was not provided in with'),
    ],
)
def test_calls_that_fail_only_when_made(project, call, cause):
    files = kit("interface: {inputs: [{name: to, type: string, required: true}]}")
    service = project(f"- {{actionId: out, name: Out, before: [{{component: {{{call}}}}}]}}", files)
    assert service.send().failure.message.endswith(f"inline resource at index 0 failed: {cause}")


def test_system_packages_are_not_installed_and_a_notice_says_so(project):
    service = project(CALL, kit("setup: {osPackages: [jq]}"))
    service.engine.prepare()
    assert [(event.level, event.code, event.location.line) for event in service.events] == [
        ("notice", "os-packages", 4)
    ]


def test_a_component_that_calls_itself_meets_a_limit(project):
    files = kit("resources: [{actionId: a, name: A, before: [{component: {name: my-kit}}]}]")
    with pytest.raises(CannotRun, match="limit of 32"):
        project(CALL, files).send()
