"""The expressions that came after v2.15, and v3's rule for nil and empty text."""

import json

import pytest
from support.vaults import YAML_VAULT
from support.workflows import manifest

PAGE = '<ul><li class="a b"> One </li><li><a href="/two" text="attribute">T<b>wo</b></a></li></ul>'


def answers(project, expressions, v3=True, **env):
    """The verdict on one case for each expression, which compares its value with the one that is given."""
    resources = [
        {"actionId": f"r{n}", "name": "R", "validations": {"routes": [f"/t/{n}"]}, "before": [f"set('v', {source})"]}
        for n, source in enumerate(expressions)
    ]
    target = {"actionId": "out", "name": "Out", "apiResponse": {"response": {"v": "{{ get('v') }}"}}}
    cases = [
        {
            "name": source,
            "request": {"method": "POST", "path": f"/t/{n}", "body": {"page": PAGE, "blank": "", "zero": 0}},
            "assert": {"status": 200, "body": {"jsonPath": [{"path": "$.data.v", "equals": value}]}},
        }
        for n, (source, value) in enumerate(expressions.items())
    ]
    target["requires"] = [resource["actionId"] for resource in resources]
    done, report = project.write(manifest([*resources, target], cases, v3=v3)).run(**env)
    return {case["name"]: case for case in report["suites"][0]["cases"]}, done


def failures(cases):
    return {name: case.get("message") for name, case in cases.items() if case["status"] != "passed"}


@pytest.mark.parametrize("v3", [True, False])
def test_only_v3_reads_nil_as_empty_and_only_beside_the_literal(project, v3):
    expressions = {
        "get('gone') == ''": v3,
        '"" != request.body?.gone': not v3,
        "all([nil], # == '')": v3,
        "get('gone') == get('blank')": False,
        "get('blank') == nil": False,
        "get('zero') == ''": False,
    }
    cases, _ = answers(project, expressions, v3)
    assert (len(cases), failures(cases)) == (len(expressions), {})


@pytest.mark.parametrize("v3", [True, False])
def test_html_functions(project, v3):
    expressions = {
        "htmlText(get('page'), 'li')": "One \nTwo",
        "htmlText(get('page'), 'table')": "",
        "htmlText(get('page'), '')": PAGE,
        "htmlFind(get('page'), '.b, a')": [{"class": "a b", "text": "One"}, {"href": "/two", "text": "Two"}],
        "htmlFind(get('page'), '')": [],
        "htmlText(get('zero'), 'li')": "",
        "htmlText(get('page'), 'li:contains(One)')": "One",
    }
    cases, _ = answers(project, expressions, v3)
    assert {name: cases[name]["status"] for name in failures(cases)} == {
        "htmlText(get('zero'), 'li')": "failed",
        "htmlText(get('page'), 'li:contains(One)')": "error",
    }


@pytest.mark.parametrize(("v3", "unknown"), [(True, "telephony"), (False, "secret")])
def test_secret_came_with_v3_and_telephony_went(project, v3, unknown):
    cases, _ = answers(project, {"telephony.status()": "", "false ? secret('A') : ''": ""}, v3)
    (name,) = failures(cases)
    assert unknown in name
    assert f"`{unknown}`" in json.dumps(cases[name])


def test_secrets_come_from_the_vault_and_are_masked(project):
    value = "correct-horse-battery"
    (project.root / "secrets.age").write_bytes(YAML_VAULT)
    expressions = {"len(secret('KEY'))": len(value), "secret('KEY')": "another", "secret('GONE')": ""}
    cases, done = answers(project, expressions, KDEPS_VAULT_PASSWORD="open")
    assert list(failures(cases)) == ["secret('KEY')", "secret('GONE')"]
    assert "secret not found: GONE" in done.stdout
    assert value not in done.stdout + json.dumps(cases)

    cases, done = answers(project, {"secret('KEY')": value})
    assert "the vault is locked" in done.stdout
    assert "KDEPS_VAULT_PASSWORD" in done.stdout
