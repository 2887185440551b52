import json

import pytest
from support.policies import HEAD, policy_text

from kdeps_test.documents.schema import validator
from kdeps_test.errors import InputError
from kdeps_test.policy.loading.cases import load_cases, parse_cases
from kdeps_test.policy.loading.lint import lint
from kdeps_test.policy.loading.policies import load_policy, parse_policy


def refusal(read, text):
    with pytest.raises(InputError) as caught:
        read(text, "file.yaml")
    assert caught.value.location.file == "file.yaml"
    assert caught.value.help
    return caught.value


@pytest.mark.parametrize(
    ("text", "start", "line"),
    [
        ("# nothing\n---\n", "empty", 1),
        ("a: " + "[" * 70 + "]" * 70, "tooDeep", 1),
        ("a: 1\na: 2\nb: " + "[" * 64 + "]" * 64, "tooDeep", 3),
        ("a: 1\na: 2\nb: " + "[" * 63 + "]" * 63, "syntax", 2),
        (HEAD + "spec: {}\nspec: {}", "syntax", 5),
        (HEAD + "spec: {}\n---\na: 1", "multipleDocuments", 6),
        (HEAD + "spec: !!map {}", "yamlFeature", 4),
        (HEAD + "spec:\n  files:\n    deny:\n      - **/x", "yamlFeature", 7),
        ("kind: 1\nz: [.inf]", "schema at z[0]", 2),
        ("[]", "schema", 1),
        ("kind: X", "apiVersion at apiVersion", 1),
        ("apiVersion: cyberboar.dev/v1\nkind: [Policy]", "kind at kind", 2),
        (HEAD, "schema at spec", 1),
        (HEAD + "spec:", "schema at spec", 4),
        (HEAD.replace("example", '"a\\n"') + "spec: {}", "schema at metadata.name", 3),
        (HEAD.replace("example", "a-") + "spec: {}", "schema at metadata.name", 3),
        (HEAD.replace("example", "a, labels: {x: 1}") + "spec: {}", "schema at metadata.labels.x", 3),
        (HEAD + "spec:\n  mcp: 1\n  files:\n    dney: []", "schema at spec.files.dney", 7),
        (HEAD + "spec: {files: {deny: [a, a, 1, a, a, a, a, a, a, a, ~]}}", "schema at spec.files.deny[2]", 4),
        (HEAD + "spec: {commands: {denyInterpreters: no}}", "schema at spec.commands.denyInterpreters", 4),
        (HEAD + "spec: {mcp: {ask: [a b]}}", "schema at spec.mcp.ask[0]", 4),
        (HEAD + "spec: {secrets: {ignore: [-a, -a]}}", "schema at spec.secrets.ignore", 4),
        (HEAD + "spec: {minimumVersion: 1.0.0-01}", "schema at spec.minimumVersion", 4),
        (HEAD + "spec: {sync: {shipEvery: 0}}", "schema at spec.sync.shipEvery", 4),
        (HEAD + "spec: {session: {tripwire: {maxDenials: 3.0}}}", "schema at spec.session.tripwire.maxDenials", 4),
        (HEAD + "spec: {session: {tripwire: {maxDenials: 3.0}}, z: 1}", "schema at spec.z", 4),
        (HEAD + "spec: {session: {tripwire: {window: 1h30m}}}", "schema at spec.session.tripwire.window", 4),
        (HEAD + "spec: {session: {tripwire: {window: 0s}}}", "pattern at spec.session.tripwire.window", 4),
        (HEAD + "spec: {sync: {pullEvery: 9s, shipEvery: 1d}}", "pattern at spec.sync.shipEvery", 4),
        (HEAD + "spec: {sync: {pullEvery: -1h}, files: {deny: [/]}}", "pattern at spec.sync.pullEvery", 4),
        (HEAD + "spec: {sync: {pullEvery: 9999999h}}", "pattern at spec.sync.pullEvery", 4),
        (HEAD + "spec:\n  files:\n    deny: [/]\n    allow: [a, /]", "pattern at spec.files.allow[1]", 7),
        (HEAD + "spec: {commands: {allow: [a > b]}, mcp: {deny: ['a/[']}}", "pattern at spec.mcp.deny[0]", 4),
        (HEAD + "spec: {commands: {deny: [a | b], allow: [a | b]}}", "pattern at spec.commands.allow[0]", 4),
    ],
)
def test_invalid_policy(text, start, line):
    error = refusal(parse_policy, text)
    assert error.message.startswith(f"policy: {start}: ")
    assert error.location.line == line


@pytest.mark.parametrize(
    "spec",
    [
        "{secrets: {action: off}}",
        "{sync: {shipEvery: '0', pullEvery: 0s}}",
        "{sync: {shipEvery: 1000ms, pullEvery: +.5m1.s3µs}}",
        "{session: {tripwire: {maxDenials: 0x10, window: 1m}, briefing: {enabled: FALSE}}}",
        "{minimumVersion: v0.1.0-rc.1a, audit: {sink: x}}",
        "{}\n---\n",
    ],
)
def test_valid_policy(spec):
    assert parse_policy(f"{HEAD}spec: {spec}", "file.yaml").name == "example"


def test_misspelt_key_gets_the_nearest():
    assert refusal(parse_policy, HEAD + "spec: {files: {dney: []}}").help == "did you mean `deny`?"
    assert refusal(parse_cases, "tests: [{expcet: deny}]").help == "did you mean `expect`?"


def test_files_that_cannot_be_read(tmp_path):
    (large := tmp_path / "large.yaml").write_text("#" * (2**20 + 1))
    with pytest.raises(InputError, match=r"^policy: tooLarge: "):
        load_policy(large)
    with pytest.raises(InputError, match=r"^the file is over the limit of 1,048,576 bytes"):
        load_cases(large)
    for load in (load_policy, load_cases):
        with pytest.raises(InputError, match=r"^open \S+/none: no such file or directory$"):
            load(tmp_path / "none")


def test_lint_names_the_first_occurrence_and_keeps_its_order():
    spec = {
        "secrets": {"ignore": ["github-pat", "generic-api-key"]},
        "minimumVersion": "1.0.0",
        "mcp": {"deny": ["a", "a"]},
        "files": {"deny": ["C:\\x", "/c/x", "/c/*"], "allow": ["/c/x"]},
    }
    assert [(finding.code, finding.message.split(";")[0]) for finding in lint(parse_policy(policy_text(spec), ""))] == [
        ("conflicting-pattern", "spec.files.deny[0]: also appears at spec.files.allow[0]"),
        ("conflicting-pattern", "spec.files.deny[1]: also appears at spec.files.allow[0]"),
        ("duplicate-pattern", "spec.mcp.deny[1]: duplicates spec.mcp.deny[0]"),
        ("minimum-version", "minimumVersion: 1.0.0"),
        ("unknown-secret-rule", 'secrets.ignore: no rule "generic-api-key" in this version'),
    ]


def test_minimum_version_follows_semantic_precedence():
    met = ["0.9.10", "1.0.0-1", "1.0.0-beta.9", "1.0.0-rc", "v1.0.0-rc.3"]
    unmet = ["1.0.0-rc.3.1", "1.0.0-rc.10", "1.0.0-rc.a", "1.0.0", "1.0.1-a"]
    assert [v for v in met + unmet if lint(parse_policy(policy_text({"minimumVersion": v}), ""))] == unmet


def one_case(action=None, **fields):
    return {"tests": [{"name": "a", "expect": "deny", "action": action or {"read": "x"}} | fields]}


INVALID_CASES = [
    ([], "invalid cases: the file must be a map"),
    ({"test": []}, "invalid cases: unknown key `test`"),
    ({"tests": {}}, "invalid cases: tests must be a list"),
    ({"tests": [{}, {"name": 7}]}, "invalid cases: tests[1].name must be text"),
    (one_case({"command": True}), "invalid cases: tests[0].action.command must be text"),
    (one_case({"write": "x", "content": "y"}), "invalid cases: unknown key `tests[0].action.content`"),
    (None, "the file has 0 cases"),
    ({"tests": one_case()["tests"] * 1001}, "the file has 1,001 cases"),
    (one_case(name=" ", expect="x"), "tests[0]: a case needs a name"),
    (one_case(name="a\rb"), "tests[0]: a case needs a name"),
    (one_case(name="a" * 201), "tests[0]: the name is over the limit of 200 bytes"),
    (one_case({"cwd": "x"}, expect="Deny"), 'tests[0]: expect is "Deny"'),
    (one_case({"read": ""}), "tests[0]: the action has nothing to do"),
    (one_case({"read": "a", "list": "b"}), "tests[0]: the action has read and list"),
    (one_case({"read": "a", "shell": "bash"}), "tests[0]: `shell` is only for a command"),
    (one_case({"command": "a", "shell": "zsh"}), 'tests[0]: shell is "zsh"'),
    (one_case({"mcp": "a/b/c", "cwd": "x"}), 'tests[0]: mcp is "a/b/c"'),
    (one_case({"mcp": "a/b", "home": "~"}), 'tests[0]: home is "~"'),
]


@pytest.mark.parametrize(("data", "start"), INVALID_CASES)
def test_invalid_cases_are_refused_by_the_reader_and_by_the_schema(data, start):
    assert refusal(parse_cases, json.dumps(data)).message.startswith(start)
    assert not validator("cases").is_valid(data)


def test_the_reader_and_the_published_schema_take_the_same_files():
    schema = validator("cases")
    values = [None, "", " ", "x", "a/b", "a/b/c", "/a", "C:/a", "a\nb", "x" * 200, "x" * 201, 1, True, [], {}]
    values += ["allow", "ask", "deny", "bash", "powershell"]
    case_keys, action_keys = ([*schema.schema["$defs"][name]["properties"], "other"] for name in ("case", "action"))
    files = [{"tests": [one_case()["tests"][0] | {key: value}]} for key in case_keys for value in values]
    for kind in ("read", "command", "mcp"):
        files += [one_case({kind: "a/b", key: value}) for key in action_keys for value in values]
    files += [{"tests": value} for value in (*values, one_case()["tests"] * 1000)]

    def is_read(data):
        try:
            return bool(parse_cases(json.dumps(data), "file.yaml"))
        except InputError:
            return False

    assert [data for data in files if is_read(data) != schema.is_valid(data)] == []
    assert 100 < sum(map(is_read, files)) < len(files) - 100


def test_faults_of_cases_beyond_the_schema():
    assert refusal(parse_cases, "tests: [\n").message.startswith("invalid YAML: ")
    assert refusal(parse_cases, "tests: []\ntests: []").message.startswith("invalid YAML: ")
    assert "200 bytes" in refusal(parse_cases, json.dumps(one_case(name="é" * 101))).message


def test_cases_are_read_loosely():
    text = """
Tests:
  - {Name: a, EXPECT: ask, action: &base {read: x, write: "", list: null, cwd: 'C:\\x'}}
  - {name: a, expect: ask, action: {<<: *base, read: y}}
---
[
"""
    assert [(case.kind, case.text, case.places.cwd) for case in parse_cases(text, "").cases] == [
        ("read", "x", "C:\\x"),
        ("read", "y", "C:\\x"),
    ]
    assert validator("cases").is_valid(one_case({"read": "x", "write": "", "list": None, "cwd": "C:\\x"}))
