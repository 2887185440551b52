"""The editor schemas accept what the loader accepts, and refuse what it refuses."""

import copy
import json
import random
from functools import cache

import pytest
import yaml
from jsonschema import Draft202012Validator
from support.workflows import COMPONENT, manifest

from kdeps_test.errors import InputError
from kdeps_test.workflow.editor.schemas import editor_schema

EDITIONS = ("v2.15", "v2", "v3")


@cache
def validator(kind, edition):
    schema = json.loads(editor_schema(kind, edition))
    return Draft202012Validator(schema)


def loader_error(project, files, edition):
    try:
        project.load(files, "validate", edition)
    except InputError as error:
        return error.message
    return None


def with_case(text, v3):
    return manifest(tests="- {name: a, " + text + "}", v3=v3)


def examples(v3):
    """Each manifest, with the editions that load it."""
    request = "request: {path: /t}, "
    loop = "flow: {loop: 3}" if v3 else "loop: 3"
    two_checks = "assert: {body: {jsonPath: [{path: $.a, equals: 1, exists: true}]}}"
    return [
        (with_case(request + "assert: {status: 200}, timeout: 1m30s", v3), EDITIONS),
        (with_case("request: {path: /t, method: post}", v3), EDITIONS),
        (with_case(request + "assert: {status: null}", v3), ("v2.15",)),
        (with_case("request: {path: /t, query: {page: 2}}", v3), ("v2.15",)),
        (with_case(request + "assert: {status: 50}", v3), ()),
        (with_case("request: {path: /t, method: TRACE}", v3), ()),
        (with_case(request + "timeout: soon", v3), ()),
        (with_case(request + "asert: {}", v3), ()),
        (with_case(request + two_checks, v3), ()),
        (manifest(server="{routes: [{path: /t}], maxBodyBytes: big}", v3=v3), ()),
        (manifest(f"- {{actionId: out, name: a, before: [a], {loop}}}", v3=v3), ()),
        (manifest("- {actionId: out, name: a, exec: {command: a}}", v3=v3), ("v2.15",)),
        (manifest(settings="agentSettings: {offlineMode: true}", v3=v3), EDITIONS),
    ]


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_loader_and_the_schema_agree_on_common_mistakes(project, edition):
    for text, loading_editions in examples(v3=edition == "v3"):
        loads = edition in loading_editions
        assert (loader_error(project, text, edition) is None) == loads, text
        assert validator("workflow", edition).is_valid(yaml.safe_load(text)) == loads, text


@pytest.mark.parametrize("v3", [False, True])
def test_the_plain_schema_tells_the_edition_as_the_loader_does(project, v3):
    half_moved = manifest() + "evals: []\n"
    for text in [half_moved, *(text for text, _ in examples(v3))]:
        loads = loader_error(project, text, None) is None
        assert validator("workflow", None).is_valid(yaml.safe_load(text)) == loads, text


@pytest.mark.parametrize(
    ("kind", "text", "is_valid"),
    [
        ("resource", "requires: [a]\nchat: {model: small, prompt: Hi}", True),
        ("resource", "flow: {requires: [a]}\nchat: {model: {name: small}, context: {prompt: Hi}}", True),
        ("resource", "flow: {requires: [a]}\nchat: {prompt: Hi}", False),
        ("resource", "flow: {needs: [a]}\napiResponse: {}", False),
        ("resource", "sql: {connectionName: a, query: b}", True),
        ("component", "resources: [{actionId: a, name: a, requires: [], exec: {command: a}}]", True),
        ("component", "resources: [{actionId: a, name: a, requires: [], flow: {}, exec: {command: a}}]", False),
    ],
)
def test_the_plain_schemas_tell_the_edition_of_a_lone_file(kind, text, is_valid):
    head = "actionId: b\nname: B\n" if kind == "resource" else COMPONENT + "metadata: {name: c}\n"
    assert validator(kind, None).is_valid(yaml.safe_load(head + text)) == is_valid


FLOW = {
    "requires": [],
    "items": ["a"],
    "loop": {"while": "true", "maxIterations": 2, "every": "1s"},
    "onError": {"action": "retry", "maxRetries": 2, "when": ["true"]},
}
JUDGES = [{"name": "j", "criteria": "Short", "graders": [{"kind": "regex", "pattern": "a"}]}]
CASE = {
    "name": "a",
    "timeout": "5s",
    "request": {"method": "POST", "path": "/t", "query": {"a": "b"}, "body": {"a": 1}},
    "assert": {"status": 200, "headers": {"A": "b"}, "body": {"jsonPath": [{"path": "$.a[0]", "exists": True}]}},
}
ODD_VALUES = [None, "", "auto", "yes", "/a", 0, 1, -1, 0.5, 700, True, [], ["a"], [1], {}, {"unknown": 1}]
# What the loader learns by comparing two values, which a schema cannot.
BEYOND_A_SCHEMA = ("not found in resources", "unknown resource", "is below", "at least one resource", "second port")


def rich_resource(v3):
    shared = {
        "actionId": "spare",
        "name": "Spare",
        "validations": {"methods": ["GET"], "rules": [{"field": "a", "type": "string", "minLength": 1}]},
        "before": ["set('a', 1)", {"component": {"name": "c", "with": {"a": 1}}}],
        "apiResponse": {"success": True, "headers": {"A": "b"}},
    }
    if not v3:
        return shared | FLOW | {"chat": {"model": "m", "prompt": "p", "temperature": 1, "streaming": True}}
    chat = {
        "model": {"name": "m", "retries": 1, "temperature": 1, "streaming": True, "thinking": {"mode": "low"}},
        "context": {"prompt": "p", "contextLength": 4096, "scenario": [{"role": "user", "prompt": "p"}]},
        "harness": {"output": {"json": True, "keys": ["a"]}},
        "tools": {"maxRounds": 2},
        "guardrails": {"judges": JUDGES},
    }
    return shared | {"flow": FLOW, "chat": chat}


def rich_manifest(v3):
    settings = {"agentSettings": {"pythonVersion": "3.12", "env": {"A": "b"}}, "session": {"ttl": "1m"}}
    case = CASE
    if v3:
        settings |= {"limits": {"timeout": "5s", "concurrency": 1}, "scale": {"min": 1, "idle": "1m"}}
        case = CASE | {"repeat": 2, "threshold": 0.5, "judges": JUDGES, "judgeModel": {"name": "m"}}
    data = yaml.safe_load(manifest(tests=[case], settings=settings, v3=v3))
    data["resources"].append(rich_resource(v3))
    return data


def places(value):
    """Each list or map, with each of its indexes or keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def changed_at_random(original, chance):
    data = copy.deepcopy(original)
    holder, key = chance.choice(list(places(data)))
    if chance.random() < 0.15:
        del holder[key]
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return data


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("kind", ["workflow", "resource"])
def test_the_loader_and_the_schema_agree_on_random_changes(project, kind, edition):
    v3, chance = edition == "v3", random.Random(1)
    original = rich_manifest(v3) if kind == "workflow" else rich_resource(v3)
    name = "workflow.yaml" if kind == "workflow" else "resources/spare.yaml"
    verdicts = set()
    for _ in range(80):
        data = changed_at_random(original, chance)
        text = json.dumps(data, indent=1)
        error = loader_error(project, {"workflow.yaml": manifest(v3=v3), name: text}, edition)
        if not (error and any(words in error for words in BEYOND_A_SCHEMA)):
            assert validator(kind, edition).is_valid(data) == (error is None), f"{error}\n{json.dumps(data)}"
            verdicts.add(error is None)
    assert verdicts == {True, False}


def test_the_command_prints_the_schema_of_one_edition(project):
    schema = json.loads(project.command("schema", "workflow", "--edition", "v3").stdout)
    Draft202012Validator.check_schema(schema)
    assert not Draft202012Validator(schema).is_valid(yaml.safe_load(manifest()))
    assert schema["$defs"]["case"]["properties"]["repeat"]["description"].startswith("How many times")
    assert project.command("schema", "policy", "--edition", "v3").returncode == 2
