"""What does not load, in which words, and at which line: the one marked `# here`."""

import pytest
from support.project import line_at
from support.workflows import ANSWER_OK, COMPONENT, manifest

PARSE = "failed to parse workflow: "
SCHEMA = PARSE + "[3] workflow schema validation failed: "
TYPES = PARSE + "[5] failed to parse workflow: "
INVALID = "workflow validation failed: "


def out(*lines):
    return manifest("- actionId: out\n  name: Out\n" + "".join(f"  {line}\n" for line in lines))


def responding(*lines):
    return out("apiResponse: {response: 1}", *lines)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (manifest().replace("/v1", "/v2 # here"), SCHEMA + 'apiVersion is "kdeps.io/v2", but must be kdeps.io/v1'),
        (manifest().replace("Workflow", "Component # here"), SCHEMA + "kind is Component, not Workflow"),
        (responding("requires: # here"), SCHEMA + "resources[0].requires is empty, but must be a list"),
        (responding("items: [1] # here"), SCHEMA + "resources[0].items[0] is 1, but must be text"),
        (
            manifest(f"{ANSWER_OK}\n{ANSWER_OK}\n- {{actionId: b, name: ''}} # here"),
            SCHEMA + 'resources[2].name is "", but must have',
        ),
        (responding("labels: {200: a} # here"), SCHEMA + "the key `200` is not text"),
        (responding("labels: {2024-01-01: a} # here"), SCHEMA + "the key `2024-01-01` is not text"),
        (responding("labels: [.inf] # here"), SCHEMA + "`.inf` is not a number that JSON can hold"),
        (responding("labels: {{ x }} # here"), PARSE + "[5] failed to parse YAML: a key must be text"),
        (responding("validations:", "  check: a # here"), TYPES + "resources[0].validations.check is text, but must"),
        (responding("validations:", "  fields: # here"), TYPES + "resources[0].validations.fields is empty, but must"),
        (responding("onError: {maxRetries: '3'} # here"), TYPES + "resources[0].onError.maxRetries is quoted text"),
        (
            responding("x: &a {}", "validations: {fields: *a} # here"),
            TYPES + "resources[0].validations.fields is an alias",
        ),
        (responding("before: [[a]] # here"), TYPES + "resources[0].before[0] is a list, but must be a map"),
        (out("chat: {prompt: a, streaming: 'true'} # here"), TYPES + "resources[0].chat.streaming is quoted text"),
        (out("chat: {prompt: a, streaming: 1} # here"), TYPES + "resources[0].chat.streaming is a number"),
        (
            manifest().replace("apiServer:", "apiServer: # here").replace("routes:", "paths:"),
            INVALID + "[0] apiServer must have at least one route",
        ),
        (manifest(settings="input: {sources: [bot]} # here"), INVALID + "[0] input.bot is required"),
        (manifest("").replace("out}", "out} # here"), INVALID + "[0] workflow must have at least one resource"),
        (manifest().replace("out}", "Out} # here"), INVALID + "[0] target action 'Out' not found in resources"),
        (manifest(f"{ANSWER_OK}\n{ANSWER_OK} # here"), INVALID + "[0] duplicate actionID: out"),
        (responding("requires:", "  - a # here"), INVALID + "[0] resource 'out' depends on unknown resource 'a'"),
        (
            out("exec: {}", "python: {} # here"),
            INVALID + "invalid resource 'out': [1] resource can only specify one primary execution type",
        ),
        (responding("loop: {every: 1s} # here"), INVALID + "invalid resource 'out': [1] loop.while condition is"),
        (out("chat: {model: a} # here"), INVALID + "invalid resource 'out': [1] chat.prompt is required"),
        (out("httpClient:", "  url: a", "  method: get # here"), INVALID + "invalid resource 'out': [1] invalid HTTP"),
        (out("sql: {query: a} # here"), INVALID + "invalid resource 'out': [1] sql.connectionName is required"),
        (out("telephony: {action: dial} # here"), INVALID + "invalid resource 'out': [1] telephony.to is required"),
        (
            out("exec:", "  command: |", "    echo", "    echo {{ file('notes.txt') }} # here"),
            INVALID + '[0] [error] out: expression references unknown actionId "notes"',
        ),
        (
            responding("""before: ["output('gone.x')"] # here"""),
            INVALID + '[0] [error] out: expression references unknown actionId "gone"',
        ),
        (
            out("component: {name: exec} # here"),
            INVALID + """[0] [error] out: component "exec" requires input "command" but it is not provided in 'with'""",
        ),
    ],
)
def test_manifest_is_refused(project, text, message):
    error = project.refusal(text)
    assert error.message.startswith(message)
    assert line_at(error.location).endswith("# here")


@pytest.mark.parametrize(
    "section",
    [
        "apiResponse: {success: \"{{ get('ok') }}\"}",
        "exec: {command: a, timeout: 30}",
        "exec: {command: a, args: [1]}",
        "onError: {maxRetries: 0}",
        "onError: {retryDelay: 1h}",
        "chat: {prompt: a, contextLength: 2048}",
        "chat: {prompt: a, scenario: [{prompt: b}]}",
        "validations:",
        "validations: {routes: [t]}",
        "validations: {fields: {a: {type: int}}}",
        "component: {name: a, inputs: {}}",
    ],
)
def test_a_file_is_checked_more_strictly_than_an_inline_resource(project, section):
    project.load(out("before: [a]", section))
    resource = f"actionId: b\nname: B\nbefore: [a]\n{section}\n"
    error = project.refusal({"resources/b.yaml": resource})
    assert error.message.startswith(f"{PARSE}[5] failed to parse resource file b.yaml: [3] resource schema validation")
    assert line_at(error.location) == section


@pytest.mark.parametrize(
    "section",
    [
        "apiResponse: {response: '{{ a.b }}'}",
        "exec: {command: \"{{ get('a.b') }} a.b {{ json({'a': 1.5}) }} {{ request.body.a }} {{ out.a }}\"}",
        "exec: {command: a, args: ['{{ a.b }}'], env: {A: '{{ a.b }}'}}",
        "httpClient: {method: GET, url: a, data: ['{{ a.b }}']}",
        "sql: {connectionName: a, query: '{{ a.b }}'}",
        "after: [{chat: {scenario: [{prompt: '{{ a.b }}'}]}}]",
    ],
)
def test_the_reference_scan_passes_over(project, section):
    assert list(project.load(out(section)).resources) == ["out"]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("exec: {command: a}", "uses exec directly; call the exec component instead: component: {name: exec}"),
        (
            "after: [{searchLocal: {}}]",
            "uses searchLocal in an after: step directly; "
            "call the search_local component instead: component: {name: search_local}",
        ),
    ],
)
def test_v2_refuses_native_actions(project, section, message):
    assert project.refusal(out(section), edition="v2").message == f"{INVALID}resource 'out' {message}"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"agency.yaml": "", "workflow.yaml": manifest()}, "kdeps test runs workflow tests: {root}/agency.yaml is an"),
        ({"component.yaml": COMPONENT}, "workflow.yaml not found in directory: {root}"),
    ],
)
def test_only_a_workflow_is_loaded(project, files, message):
    assert project.refusal(files, path=".").message.startswith(message.format(root=project.root))


def test_a_missing_path(project):
    message = f"failed to stat path: stat {project.root}/gone: no such file or directory"
    assert project.refusal({}, path="gone").message == message
