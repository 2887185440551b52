"""`init` on a workflow: valid requests, honest expectations, and no effect but the lines that it adds."""

import random
import re
import subprocess

import pytest
import yaml
from support.command import COMMAND, cases_of, environment
from support.servers import by_path, stub_server
from support.workflows import COMPONENT, manifest, settings_file

from kdeps_test.init.workflow.patterns import matching_text

OUT = {"actionId": "out", "name": "Out", "apiResponse": {"response": {"ok": True}}}
ROUTES = "routes: [{path: /t, methods: [GET, DELETE]}]"


def only_on_delete(action, **options):
    work = {"actionId": "work", "name": "Work", "validations": {"methods": ["DELETE"]}, **action}
    return manifest([work, OUT | {"requires": ["work"]}], server=ROUTES, **options)


def call(name, **inputs):
    return {"component": {"name": name, "with": inputs}}


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "action",
    [
        {"exec": {"command": "rm data.csv"}},
        {"before": [{"python": {"script": "import os; os.remove('data.csv')"}}], "onError": {"action": "continue"}},
        {"file": {"operation": "delete", "path": "data.csv"}},
        {"sql": {"connectionName": "shop", "query": "CREATE TABLE t (a)"}},
        {"httpClient": {"method": "DELETE", "url": "{{ env('API') }}/orders"}},
        {"chat": {"model": "gpt-4o", "prompt": "hello"}},
        call("exec", command="rm", args=["data.csv"]),
        call("http_request", url="{{ env('API') }}/orders"),
        call("tidy"),
    ],
    ids=lambda action: "-".join(re.findall(r"\w+", str(action))[:3]),
)
def test_a_case_with_effects_is_written_untried(project, action):
    tidy = COMPONENT + "metadata: {name: tidy, version: 1.0.0}\nsetup: {commands: [rm data.csv]}\n"
    files = {
        "workflow.yaml": only_on_delete(action),
        "data.csv": "a,b",
        "note.txt.j2": "rendered",
        "components/tidy/component.yaml": tidy,
        "kdeps-test.yaml": settings_file({"setup": ["rm data.csv"]}),
    }
    with stub_server(by_path({})) as api:
        env = {"API": api.url, "KDEPS_LLM_BASE_URL": api.url, "KDEPS_DEFAULT_BACKEND": "openai"}
        done = project.write(files).command("init", KDEPS_SQL_CONNECTIONS_SHOP_CONNECTION="sqlite://shop.db", **env)
    assert done.returncode == 0, done.stdout
    assert (files_in(project.root), api.seen) == ({*files, ".github/workflows/kdeps-test.yml"}, [])
    assert re.findall(r"(\w+) /t was not tried", done.stdout) == ["DELETE"]
    assert project.read("workflow.yaml").count("# Untried, because it would") == 1
    assert [case["assert"] for case in yaml.safe_load(project.read("workflow.yaml"))["tests"]] == [{"status": 200}] * 2


def test_a_stubbed_call_is_tried(project):
    stubs = [{"request": {"url": "*/orders"}, "response": {"status": 200}}]
    workflow = only_on_delete(call("http_request", url="https://shop.invalid/orders"))
    project.write({"workflow.yaml": workflow, "kdeps-test.yaml": settings_file({"stubs": stubs})})
    assert "untried" not in project.command("init").stdout
    assert project.run("--strict")[0].returncode == 0


@pytest.mark.parametrize("v3", [False, True])
def test_requests_meet_the_validations(project, v3):
    validations = {
        "required": ["sku", "count"],
        "rules": [
            {"field": "sku", "type": "string", "pattern": r"^[A-Z]{3}-\d+$", "minLength": 8},
            {"field": "count", "type": "number", "min": 5},
            {"field": "page", "type": "integer"},
            {"field": "note", "type": "string", "maxLength": 3},
        ],
        "check": [
            "get('mode') in ['fast', 'slow'] && len(get('text')) > 20",
            "get('X-Tenant', 'header') == 'acme'",
            "request.query.link startsWith 'https://'",
            "int(get('age')) >= 18",
        ],
    }
    server = "routes: [{path: /t/*, methods: [GET, POST]}]"
    resource = OUT | {"validations": validations | {"routes": ["/t/orders"]}}
    done = project.write(manifest([resource], server=server, v3=v3)).command("init")
    assert "warning" not in done.stdout, project.read("workflow.yaml")
    assert ("evals:" if v3 else "tests:") in project.read("workflow.yaml")
    answers = [(case["name"], case["httpStatus"]) for case in cases_of(project.run()[1])]
    assert answers == [("GET /t/orders", 200), ("POST /t/orders", 200)]


def test_a_server_error_is_never_expected(project):
    done = project.write(manifest([OUT | {"before": ["{{ int('many') }}"]}], server=ROUTES)).command("init")
    assert "warning[fails-today] workflow.yaml:1: GET /t answers 500" in done.stdout
    assert "status: 5" not in project.read("workflow.yaml")
    assert project.run()[1]["totals"]["failed"] == 2


def test_a_refusal_is_never_expected(project):
    refusing = OUT | {"validations": {"check": ["len(split(get('code'), '-')) == 3"], "error": {"code": 422}}}
    done = project.write(manifest([refusing], server=ROUTES)).command("init")
    assert "warning[fails-today] workflow.yaml:1: GET /t answers 422" in done.stdout
    assert set(re.findall(r"status: (\d+)", project.read("workflow.yaml"))) == {"200"}
    assert project.run()[1]["totals"]["failed"] == 2


@pytest.mark.parametrize("v3", [False, True])
def test_a_call_of_another_agent_has_no_effects(project, v3):
    removing = OUT | call("exec", command="rm", args=[str(project.root / "data.csv")])
    files = {
        "agency.yaml": "apiVersion: kdeps.io/v1\nkind: Agency\nmetadata: {name: all, targetAgentId: shop}",
        "agents/front/workflow.yaml": only_on_delete({"agent": {"name": "back"}}, v3=v3),
        "agents/back/workflow.yaml": manifest(
            [removing], [{"name": "a", "request": {"path": "/health"}}], name="back", v3=v3
        ),
        "data.csv": "a,b",
    }
    done = project.write(files).command("init")
    assert "DELETE /t was not tried, because it would run `exec`" in done.stdout
    assert (project.root / "data.csv").exists()
    assert project.run()[0].returncode == 0
    assert not (project.root / "data.csv").exists()


def test_a_template_is_left_alone_while_its_output_exists(project):
    done = project.write({"workflow.yaml.j2": manifest(), "workflow.yaml": manifest().rstrip()}).command("init")
    assert (done.returncode, project.read("workflow.yaml.j2")) == (1, manifest())
    assert "delete workflow.yaml, and run init again" in done.stdout


def test_a_missing_connection_is_named(project):
    done = project.write(only_on_delete(call("sql", connectionName="shop", query="SELECT 1"))).command("init")
    assert 'the SQL connection "shop" is not configured' in done.stdout


@pytest.mark.parametrize("v3", [False, True])
def test_the_stub_of_a_model_answers_in_json_where_that_is_asked(project, v3):
    chat = {"model": "llama3.2:1b", "prompt": "hello", "jsonResponse": True, "jsonResponseKeys": ["mood"]}
    done = project.write(only_on_delete({"chat": chat}, v3=v3)).command("init")
    assert "a stub that answers for the model" in done.stdout
    assert "mood" in project.read("kdeps-test.yaml")
    assert project.run("--strict")[0].returncode == 0


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"kdeps-test.yaml": "version: 1\r\nstrict: true"},
        {"kdeps-test.yaml": "workflows:\n  a:  # mine\n    env: {A: b}\n  b:\n    env: {A: b}\n"},
        {"a/kdeps-test.yaml": "workflows:\n    ../b: {edition: v2.15}\n", "b/kdeps-test.yaml": ""},
    ],
)
def test_a_guess_that_matters_is_pinned(project, settings):
    workflow = only_on_delete({"exec": {"command": "true"}})
    project.write({"a/workflow.yaml": workflow, "b/workflow.yaml": workflow, **settings}).command("init")
    done = project.run("--strict")[0]
    assert done.returncode == 0, done.stdout
    assert all(line in project.read(name) for name, text in settings.items() for line in text.splitlines())


def test_one_workflows_profile_does_not_reach_the_next(project):
    refusing = OUT | {"validations": {"check": ["env('KDEPS_DEFAULT_BACKEND') == ''"], "error": {"code": 418}}}
    files = {f"{name}/workflow.yaml": manifest([refusing], name=name) for name in ("alpha", "beta")}
    project.write(files | {"config.yaml": "agents: {alpha: {llm: {backend: openai}}}"})
    project.command("init", KDEPS_CONFIG_PATH=str(project.root / "config.yaml"))
    assert ["# Fails today" in project.read(name) for name in files] == [True, False]


def test_a_full_disk_leaves_the_manifest_whole(project):
    text = manifest() + "# a note\n" * 500
    limited = ["sh", "-c", 'ulimit -f 2; exec "$@"', "sh", *COMMAND, "init"]
    root = project.write(text).root
    done = subprocess.run(limited, cwd=root, env=environment(root), capture_output=True, text=True)
    assert (done.returncode, project.read("workflow.yaml")) == (1, text)
    assert "cannot write this file" in done.stdout


def test_a_text_is_found_for_any_plain_pattern():
    draws = random.Random(0)
    atoms = ["a", r"\d", r"\w", "[A-F]", "[^a-z]", r"\.", ".", "(x|yz)", "(?:[0-9]{2}-)", r"[\]_]", "-"]
    repeats = ["", "", "*", "+", "?", "{3}", "{2,4}", "{1,}", "+?"]
    for _ in range(200):
        pattern = "^" + "".join(draws.choice(atoms) + draws.choice(repeats) for _ in range(4)) + "$"
        assert re.search(pattern, matching_text(pattern)), pattern
    assert matching_text("(unclosed") is None
