"""One workflow that meets a secret of every kind, and shows them all: in a failure, and in its recordings."""

import json

from support.servers import by_path, stub_server
from support.workflows import COMPONENT, manifest, settings_file

JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.MADEUPsignature"
REPLIES = {
    "/login": {
        "json": {"a": [{"session": {"uploadToken": "replyMADEUP1"}}], "note": f"({JWT})", "token": "USDC"},
        "headers": {"Set-Cookie": "sid=cookieMADEUP1; Path=/"},
    },
    "/xml": {"body": "<login><password>xmlMADEUP1</password><engine>postgresql</engine></login>"},
    "/services/T1/hookMADEUP12345": {"body": "ok"},
    "/echo": {"body": "replyMADEUP1 cookieMADEUP1 xmlMADEUP1 formMADEUP1 configMADEUP1 dotenvMADEUP1"},
}
NOTIFIER = """
metadata: {name: notify, version: "1.0.0", targetActionId: send}
resources:
  - {actionId: send, name: Send, exec: {command: echo, args: ["{{ env('BOT_TOKEN') }}"]}}
"""
VARIABLES = "[env('SHOP_KEY'), env('DATABASE_URL'), env('DB_PASS'), env('CHAT_WEBHOOK'), env('OF_SETTINGS_TOKEN')]"


def shop(project, server, status):
    form = {"headers": {"Content-Type": "application/x-www-form-urlencoded"}, "data": {"password": "formMADEUP1"}}
    steps = {
        "login": {"httpClient": {"method": "POST", "url": f"{server.url}/login", **form}},
        "xml": {"httpClient": {"method": "GET", "url": f"{server.url}/xml"}},
        "hook": {
            "httpClient": {"method": "POST", "url": "{{ env('CHAT_WEBHOOK') }}", "data": "{{ " + VARIABLES + " }}"}
        },
        "notify": {"component": {"name": "notify"}},
        "echo": {"httpClient": {"method": "GET", "url": f"{server.url}/echo"}, "requires": ["notify"]},
    }
    shown = {name: f"{{{{ output('{name}').body }}}}" for name in ("echo", "login", "xml")}
    shown["a"] = "{{ " + VARIABLES + " }}"
    resources = [{"actionId": name, "name": name, **step} for name, step in steps.items()]
    resources.append({"actionId": "out", "name": "Out", "requires": list(steps), "apiResponse": {"response": shown}})
    tests = [{"name": "shows", "request": {"path": "/t"}, "assert": {"status": status}}]
    config = {"http_connections": {"shop": {"auth": {"type": "api_key", "key": "X-Shop", "value": "configMADEUP1"}}}}
    project.write(
        {
            "workflow.yaml": manifest(resources, tests, "agentSettings: {env: {SHOP_KEY: agentMADEUP1}}"),
            "kdeps-test.yaml": settings_file({"edition": "v2.15", "env": {"OF_SETTINGS_TOKEN": "settingsMADEUP1"}}),
            "components/notify/component.yaml": COMPONENT + NOTIFIER,
            "components/notify/.env": "BOT_TOKEN=dotenvMADEUP1\n",
            "config.json": json.dumps(config),
        }
    )
    return {
        "KDEPS_CONFIG_PATH": project.root / "config.json",
        "DATABASE_URL": "postgres://kim:urlMADEUP1@db/shop",
        "DB_PASS": "variableMADEUP1",
        "POSTGRES_PASSWORD": "postgres",
        "CHAT_WEBHOOK": f"{server.url}/services/T1/hookMADEUP12345",
    }


def test_no_secret_reaches_the_log_or_a_report(project):
    reports = [f"--{kind}-file=out/{kind}" for kind in ("junit", "sarif", "summary")]
    with stub_server(by_path(REPLIES)) as server:
        done, report = project.run("--debug", *reports, **shop(project, server, status=201))
    said = [done.stdout, done.stderr, json.dumps(report), *(path.read_text() for path in project.root.glob("out/*"))]
    assert '"echo":"*** *** *** *** *** ***"' in done.stdout
    assert (done.returncode, len(said)) == (1, 6)
    assert "MADEUP" not in "".join(said)


def test_no_secret_reaches_the_recordings_which_still_replay(project):
    with stub_server(by_path(REPLIES)) as server:
        variables = shop(project, server, status=200)
        done, _ = project.run("--recordings", "record", **variables)
    assert done.returncode == 0, done.stdout
    recorded = project.read("kdeps-test.recordings.yaml")
    assert "MADEUP" not in recorded
    assert "USDC" in recorded
    assert "postgresql" in recorded
    assert project.run(**variables)[0].returncode == 0


def test_what_a_case_sends_and_what_a_header_answers_are_known_by_their_names(project):
    answer = {"headers": {"X-Session-Token": "headerMADEUP1"}, "response": {"a": "{{ get('password') }}"}}
    request = {"method": "POST", "path": "/t", "body": {"password": "caseMADEUP1"}}
    tests = [{"name": "logs in", "request": request, "assert": {"headers": {"X-Session-Token": "other"}}}]
    project.write(manifest([{"actionId": "out", "name": "Out", "apiResponse": answer}], tests))
    done, report = project.run("--edition", "v2")
    assert '"a":"***"' in done.stdout
    assert "MADEUP" not in done.stdout + json.dumps(report)


def test_what_a_command_or_a_query_names_is_known_apart_from_its_name(project):
    query = {"connectionName": "shop", "query": "SELECT 'row' || 'MADEUP1' AS api_key, 'Kim Lee' AS name"}
    shown = ["{{ fromJSON(output('file').stdout).password }}", "{{ join(sort(values(output('row'))), ' ') }}"]
    resources = [
        {"actionId": "file", "name": "File", "exec": {"command": "cat login.json"}},
        {"actionId": "row", "name": "Row", "sql": query},
        {"actionId": "out", "name": "Out", "requires": ["file", "row"], "apiResponse": {"response": {"a": shown}}},
    ]
    tests = [{"name": "a", "request": {"path": "/t/a"}, "assert": {"status": 201}}]
    project.write({"workflow.yaml": manifest(resources, tests), "login.json": '{"password": "fileMADEUP1"}'})
    done, report = project.run(KDEPS_SQL_CONNECTIONS_SHOP_CONNECTION="sqlite://shop.db")
    assert '["***","Kim Lee ***"]' in done.stdout
    assert "MADEUP" not in done.stdout + json.dumps(report)


def test_a_stock_password_is_followed_only_if_the_workflow_reads_it(project):
    answer = {"response": {"a": "{{ env('SMTP_PASSWORD') }}", "role": "admin"}}
    tests = [{"name": "a", "request": {"path": "/t/a"}, "assert": {"status": 201}}]
    project.write(manifest([{"actionId": "out", "name": "Out", "apiResponse": answer}], tests))
    done = project.command("run", SMTP_PASSWORD="changeme", GRAFANA_PASSWORD="admin")
    assert '{"a":"***","role":"admin"}' in done.stdout
