import base64
import json
from urllib.parse import quote, quote_plus

import pytest
from support.command import kdeps_test, write
from support.projects import POLICY, shell_case, shell_workflow, workflow

SECRET = 'Zq7<w/ "é"&+Kp9' + "LmN4vX2r"
REPORTS = ("--junit-file", "out/r.xml", "--json-file", "out/r.json", "--sarif-file", "out/r.sarif")
PRINTS = {
    "plain": "s",
    "JSON": "json.dumps(s)",
    "URL": "urllib.parse.quote(s, safe=str()), urllib.parse.quote_plus(s)",
    "Base64": "*[base64.b64encode((n * chr(97) + s).encode()).decode() for n in range(3)]",
    "at the cut": "368 * chr(46) + s",
}


def everything_said(root, *arguments, code=1, **env):
    (root / "out").mkdir()
    github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "out/summary", "GITHUB_OUTPUT": "out/output"}
    done = kdeps_test(root, *arguments, *REPORTS, **github, **env)
    assert done.returncode == code
    return "".join([done.stdout, done.stderr, *(path.read_text() for path in (root / "out").iterdir())])


@pytest.mark.parametrize(
    ("variable", "command"),
    [
        ("KDEPS_API_AUTH_TOKEN", ("run",)),
        ("OPENAI_API_KEY", ("kdeps", "test", ".")),
        ("KDEPS_HTTP_CONNECTIONS_SHOP_AUTH_PASSWORD", ("run",)),
    ],
)
def test_a_secret_in_a_response_reaches_no_report(tmp_path, variable, command):
    prelude = f"import os, json, base64, urllib.parse; s = os.environ['{variable}']"
    check = "{body: {jsonPath: [{path: $.data.output, equals: other}]}}"
    cases = (shell_case(name, f'python -c "{prelude}; print({what})"', check=check) for name, what in PRINTS.items())
    write(tmp_path, {"workflow.yaml": shell_workflow("".join(cases))})
    said = everything_said(tmp_path, *command, **{"KDEPS_API_AUTH_TOKEN": "another-token", variable: SECRET})
    assert "0 passed, 5 failed" in said
    assert "***" in said
    encoded = [base64.b64encode(b"a" * n + SECRET.encode()).decode()[4:16] for n in range(3)]
    for fragment in ("Zq7", "LmN4vX2r", quote(SECRET, safe=""), quote_plus(SECRET), *encoded):
        assert fragment not in said


def test_a_credential_in_a_policy_case_reaches_no_report(tmp_path):
    token = "ghp" + "_" + "k3Jd9Qw2Lx8Zt5Vb7Nm1Cr4Hy6Pf0Ga2Se9U"
    cases = {"tests": [{"name": "leaks", "action": {"command": f"sudo deploy {token}"}, "expect": "allow"}]}
    policy = POLICY + "  commands:\n    deny: [deploy]\n"
    said = everything_said(write(tmp_path, {"p.yaml": policy, "p.tests.yaml": json.dumps(cases)}), "run")
    assert "commands.deny[0]" in said
    assert token[4:] not in said


def test_a_short_token_does_not_garble_names_or_longer_words(tmp_path):
    write(tmp_path, {"workflow.yaml": workflow().replace("name: answers", "name: stat page").replace(": 200", ": 201")})
    said = kdeps_test(tmp_path, "run", KDEPS_API_AUTH_TOKEN="stat").stdout
    assert "FAIL  stat page" in said
    assert "expected status 201, got 200" in said


def test_a_password_in_base_url_and_a_token_in_the_settings_reach_no_report(tmp_path):
    said = everything_said(tmp_path, "run", "--base-url", "http://kim:Zq7%40LmN4@127.0.0.1?not-allowed", code=2)
    assert "http://kim:***@127.0.0.1" in said
    assert "Zq7" not in said
    files = {
        "workflow.yaml": shell_workflow(shell_case("echoes", "echo $SHOP_TOKEN", check="{status: 201}")),
        "kdeps-test.yaml": "workflows: {.: {env: {SHOP_TOKEN: Zq7LmN4vX2r}}}",
    }
    said = everything_said(write(tmp_path / "shop", files), "run")
    assert '"output":"***' in said
    assert "Zq7" not in said
