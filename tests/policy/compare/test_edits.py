"""What `policy diff` says of each edit: its effect, its old and new text, and its line."""

import copy
import json
import random

import jsonschema
import pytest
from support.command import kdeps_test, write
from support.policies import PLACES, policy_text
from support.policy_edits import PATTERNS, policy, random_spec
from support.project import line_of

from kdeps_test.documents.schema import schema_text
from kdeps_test.policy.cases.case_lines import case_lines
from kdeps_test.policy.compare.diff import compare
from kdeps_test.policy.loading.cases import load_cases
from kdeps_test.policy.model import Action


def tripwire(fields):
    return f"session: {{tripwire: {{{fields}}}}}"


def codes(old, new):
    return [difference.code for difference in compare(policy(old), policy(new))]


@pytest.mark.parametrize(
    ("stricter", "looser"),
    [
        (tripwire(""), "{}"),
        (tripwire("maxDenials: 2"), tripwire("maxDenials: 1, enabled: false")),
        (tripwire(""), tripwire("maxDenials: 4")),
        (tripwire("maxDenials: 2"), tripwire("")),
        (tripwire("window: 1h"), tripwire("window: 59m")),
        (tripwire(""), tripwire("window: 9999h")),
        ("audit: {sink: 'https://logs.example.com'}", "{}"),
        ("minimumVersion: 1.0.0", "{}"),
        ("sync: {pullEvery: 5m}", "sync: {pullEvery: 1h}"),
        ("sync: {shipEvery: 1h}", "sync: {shipEvery: '0'}"),
        ("sync: {shipEvery: 1h}", "{}"),
        ("{defaults: {posture: allow-listed}}", "{}"),
        ("mcp: {allow: [a, b]}", "{}"),
    ],
)
def test_a_weakened_field_loosens_and_the_reverse_tightens(stricter, looser):
    assert (codes(stricter, looser), codes(looser, stricter)) == (["loosened"], ["tightened"])


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("audit: {sink: 'https://a.example'}", "audit: {sink: 'https://b.example'}", ["loosened"]),
        ("minimumVersion: 1.0.0", "minimumVersion: 0.9.0", ["loosened"]),
        ("minimumVersion: 1.0.0", "minimumVersion: v1.0.0", []),
        (tripwire("window: 1h"), tripwire("window: 60m, maxDenials: 3, enabled: true"), []),
        (tripwire("enabled: false, maxDenials: 9"), "{}", []),
        (tripwire("maxDenials: 1, window: 1h"), tripwire("maxDenials: 1"), ["policy-edited"]),
        ("session: {briefing: {enabled: false}}", "{}", ["policy-edited"]),
        ("files: {deny: ['**/a', b]}", "files: {deny: [b, '**/a', b]}", []),
    ],
)
def test_some_edits_are_the_same_in_both_directions(one, other, expected):
    assert codes(one, other) == codes(other, one) == expected


def test_a_sink_is_shown_without_its_credentials():
    (difference,) = compare(policy("audit: {sink: 'https://me:hunter2@a.example/in?t=abc&u=d'}"), policy("{}"))
    assert difference.text.old == "https://***@a.example/in?t=***&u=***"


@pytest.mark.parametrize(
    ("old", "new", "text", "line"),
    [
        ("{deny: [aa, bb, cc]}", "{deny: [aa, cc]}", "commands.deny: `bb` is gone", "- cc"),
        ("{deny: [aa, bb]}", "{deny: [aa]}", "commands.deny: `bb` is gone", "- aa"),
        ("{deny: [aa, bb, cc]}", "{deny: [aa, xx, cc]}", "commands.deny: `bb` became `xx`", "- xx"),
        ("{deny: [git push, aa]}", "{deny: [aa, git push -f]}", "commands.deny: `git push` became `git push -f`", "-f"),
        ("{deny: [bb], ask: [aa]}", "{ask: [aa]}", "commands.deny: `bb` is gone", "ask:"),
        ("{allow: [aa]}", "{allow: [aa, bb]}", "commands.allow: `bb` is new", "- bb"),
        ("{ask: [cc], allow: [aa, bb]}", "{ask: [cc]}", "commands.allow: `aa, bb` is gone", "- cc"),
    ],
)
def test_a_loosening_has_the_text_and_the_line_of_its_edit(old, new, text, line):
    first = compare(policy(f"commands: {old}"), policy(f"commands: {new}"))[0]
    assert (first.code, str(first.text)) == ("loosened", text)
    assert first.text.location.line == line_of(policy_text(f"commands: {new}"), line)


def test_the_json_fits_its_schema_and_the_printed_cases_pass_under_the_new_policy(tmp_path):
    new = "{commands: {deny: [git c*]}, files: {deny: ['**/*config*']}, mcp: {ask: [slack]}}"
    write(tmp_path, {"old.yaml": policy_text("mcp: {deny: [slack]}"), "new.yaml": policy_text(new)})
    done = kdeps_test(tmp_path, "policy", "diff", "old.yaml", "new.yaml", "--json")
    data = json.loads(done.stdout)
    jsonschema.validate(data, json.loads(kdeps_test(tmp_path, "schema", "diff").stdout))
    assert (done.returncode, data["totals"]) == (1, {"loosened": 1, "tightened": 2, "inDoubt": 0})
    assert [finding["change"]["witness"] for finding in data["findings"]] == [
        "mcp: slack/list_channels",
        "read: tsconfig.json",
        'command: git commit -m "Fix the login form"',
    ]
    cases = "".join(finding["snippet"] for finding in data["findings"])
    assert cases in kdeps_test(tmp_path, "policy", "diff", "old.yaml", "new.yaml").stdout
    write(tmp_path, {"cases.yaml": f"tests:\n{cases}"})
    done = kdeps_test(tmp_path, "policy", "test", "--policy", "new.yaml", "--cases", "cases.yaml")
    assert "3 passed, 0 failed" in done.stdout


def test_both_schemas_describe_a_finding_alike():
    diff, report = (json.loads(schema_text(name))["$defs"] for name in ("diff", "report"))
    assert [diff[name] for name in ("finding", "change")] == [report[name] for name in ("finding", "change")]


def test_a_printed_case_reads_back_as_its_action(tmp_path):
    texts = ["0o7", "true", "~", "a: b, {c}", "a\nb", "a\u2028b", " a ", "C:\\a 'b'", "é # x", "1_0", "x " * 200]
    cases = "".join(case_lines(text, Action("command", text, **PLACES), "ask") for text in texts)
    write(tmp_path, {"cases.yaml": f"tests:\n{cases}"})
    assert [case.text for case in load_cases(tmp_path / "cases.yaml").cases] == texts


def tightened(spec, draws):
    """The spec with one more deny rule, or with one rule moved to a stricter list or out of an allow list."""
    edited = copy.deepcopy(spec)
    category = draws.choice(list(PATTERNS))
    lists = edited[category]
    moves = [("ask", "deny")] if lists["ask"] else []
    if len(set(lists["allow"])) > 1:
        moves += [("allow", "ask"), ("allow", "deny"), ("allow", None)]
    if not moves:
        lists["deny"].append(draws.choice(PATTERNS[category]))
        return edited
    source, target = draws.choice(moves)
    pattern = lists[source].pop()
    if target:
        lists[target].append(pattern)
    return edited


def test_a_plain_tightening_of_a_random_policy_passes():
    draws = random.Random(0)
    for _ in range(100):
        old = random_spec(draws)
        new = tightened(old, draws)
        assert [str(each.text) for each in compare(policy(old), policy(new)) if each.fails] == [], (old, new)
