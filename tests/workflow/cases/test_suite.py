"""What the documentation of `kdeps test` promises, and what `run` adds, through the command line."""

import re
import subprocess
import sys
import tarfile

import pytest
from support.command import TOKEN, cases_of, environment, findings_of, kdeps_test, run_report, write
from support.project import line_of
from support.serving import is_alive
from support.workflows import manifest

ECHO = """
    apiVersion: kdeps.io/v1
    kind: Workflow
    metadata: {name: echo, version: "1.0.0", targetActionId: response}
    settings:
      apiServer:
        portNum: 16395
        routes:
          - {path: /api/v1/echo, methods: [POST]}
      agentSettings: {timezone: "UTC"}
    resources:
      - actionId: response
        name: Response
        apiResponse: {success: true, response: {ok: true}}
    tests:
      - name: health
        request: {path: /health}
        assert: {status: 200, body: {jsonPath: [{path: $.status, equals: ok}]}}
      - name: echo
        timeout: 10s
        request: {method: POST, path: /api/v1/echo, query: {dryRun: "1"}, headers: {X-Trace: local}, body: {q: hi}}
        assert:
          headers: {Content-Type: application/json}
          body: {contains: '"success":true', jsonPath: [{path: $.data.ok, equals: true}]}
"""
ANY_CASE = "- {name: one, request: {path: /t}, assert: {status: 200}}"


def workflow_test(root, *arguments, **env):
    return kdeps_test(root, "workflow", "test", *arguments, **{"KDEPS_API_AUTH_TOKEN": TOKEN} | env)


def answering(expression):
    return f'- {{actionId: out, name: Out, apiResponse: {{response: {{value: "{{{{ {expression} }}}}"}}}}}}'


def expecting(*values, request="{path: /t}"):
    check = "{{body: {{jsonPath: [{{path: $.data.value, equals: {}}}]}}}}"
    return "\n".join(f"- {{name: is {value}, request: {request}, assert: {check.format(value)}}}" for value in values)


@pytest.mark.parametrize("path", [".", "workflow.yaml"])
def test_the_documented_example(tmp_path, path):
    done = workflow_test(write(tmp_path, {"workflow.yaml": ECHO}), path)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.sub(r"[\d.]+m?s\)", "0s)", done.stdout) == (
        f"Workflow: {tmp_path}/workflow.yaml\n\nRunning 2 test(s) for echo\n\n"
        "  PASS  health (200, 0s)\n  PASS  echo (200, 0s)\n\n2 passed, 0 failed\n"
    )


def test_without_a_token_kdeps_refuses_and_run_makes_one(tmp_path):
    refused = workflow_test(write(tmp_path, {"workflow.yaml": ECHO}), ".", KDEPS_API_AUTH_TOKEN=None)
    assert (refused.returncode, "Running" in refused.stdout) == (1, False)
    assert "apiServer requires KDEPS_API_AUTH_TOKEN or api_auth_token in ~/.kdeps/config.yaml" in refused.stderr
    assert "set KDEPS_API_AUTH_TOKEN to any text" in refused.stderr
    done, report = run_report(tmp_path, "--strict")
    assert (done.returncode, [(each["level"], each["code"]) for each in findings_of(report)]) == (
        0,
        [("notice", "throwaway-token")],
    )


def test_fail_fast_and_the_first_400_bytes(tmp_path):
    text = manifest(answering("repeat('x', 500)"), tests=expecting("a", "b"))
    done = workflow_test(write(tmp_path, {"workflow.yaml": text}), ".", "--fail-fast")
    lines = done.stdout.splitlines()
    assert (done.returncode, lines[2], lines[-1]) == (1, "Running 2 test(s) for shop", "0 passed, 1 failed")
    assert lines[5:7] == ["        status: 200", '        body: {"data":{"value":"' + "x" * 382 + "..."]
    assert "is b" not in done.stdout


def test_a_timeout_stops_the_work_and_later_cases_run(tmp_path):
    resources = """
        - actionId: sleep
          name: Sleep
          validations: {routes: [/t/sleep]}
          onError: {action: continue}
          exec: {command: "env -i sleep 300 & echo $! > child; python3 escape.py"}
        - actionId: spin
          name: Spin
          validations: {routes: [/t/spin]}
          loop: {while: "true", maxIterations: 900000}
          before: ["all(1..1000, # > 0)"]
        - {actionId: out, name: Out, requires: [sleep, spin], apiResponse: {response: 1}}
    """
    escape = "import os, time\nos.setsid()\nopen('escaped', 'w').write(str(os.getpid()))\ntime.sleep(300)\n"
    tests = f"""
        - {{name: sleeps, timeout: 2.5s, request: {{path: /t/sleep}}}}
        - {{name: spins, timeout: 50ms, request: {{path: /t/spin}}}}
        - {{name: instant, timeout: 1ns, request: {{path: /t}}}}
        {ANY_CASE}
    """
    _, report = run_report(write(tmp_path, {"workflow.yaml": manifest(resources, tests=tests), "escape.py": escape}))
    assert [(case["status"], case.get("message") or "") for case in cases_of(report)] == [
        ("failed", "timed out after 2.5s"),
        ("failed", "timed out after 50ms"),
        ("failed", "timed out after 1ns"),
        ("passed", ""),
    ]
    assert "sleep" in cases_of(report)[0]["cause"]["message"]
    assert "memory-lost" not in [finding["code"] for finding in findings_of(report)]
    assert not is_alive(tmp_path / "child")
    assert not is_alive(tmp_path / "escaped")


def test_the_cases_after_a_lost_worker_run_in_a_new_one(tmp_path):
    resources = """
        - {actionId: kill, name: Kill, validations: {routes: [/t/kill]}, exec: {command: "kill -9 $PPID"}}
        - {actionId: out, name: Out, requires: [kill], apiResponse: {response: 1}}
    """
    tests = f"{ANY_CASE}\n- {{name: kills, request: {{path: /t/kill}}}}\n{ANY_CASE}"
    _, report = run_report(write(tmp_path, {"workflow.yaml": manifest(resources, tests=tests)}))
    assert [case["status"] for case in cases_of(report)] == ["passed", "error", "passed"]
    codes = [finding["code"] for finding in findings_of(report)]
    assert len(codes) == len(set(codes))


def test_templates_are_rendered_and_only_run_removes_their_outputs(tmp_path):
    files = {
        "shop/workflow.yaml": manifest(answering("file('greeting')"), tests=expecting("hello Kim")),
        "shop/greeting.j2": "hello {{ env.CUSTOMER }}",
    }
    write(tmp_path, files)
    assert run_report(tmp_path, CUSTOMER="Kim")[0].returncode == 0
    assert not (tmp_path / "shop/greeting").exists()
    assert workflow_test(tmp_path, "shop", CUSTOMER="Kim").returncode == 1  # kdeps reads from the caller's folder
    assert (tmp_path / "shop/greeting").read_text() == "hello Kim"


def test_the_workflows_environment_may_hold_the_token_which_is_then_masked(tmp_path):
    settings = "agentSettings: {env: {KDEPS_API_AUTH_TOKEN: from-the-manifest, SHOP: tea}}"
    text = manifest(answering("[env('SHOP'), request.header('Authorization')]"), tests=expecting(1), settings=settings)
    done = workflow_test(write(tmp_path, {"workflow.yaml": text}), ".", KDEPS_API_AUTH_TOKEN=None)
    assert "expected 1, got [tea Bearer ***]" in done.stdout
    assert "from-the-manifest" not in done.stdout + done.stderr


def test_cases_share_a_session_that_run_does_not_keep(tmp_path):
    resources = """
        - actionId: out
          name: Out
          before: ["set('visits', default(get('visits', 'session'), 0) + 1, 'session')"]
          apiResponse: {response: {value: "{{ get('visits', 'session') }}"}}
    """
    tests = expecting(1, 2, request="{path: /t, headers: {Cookie: kdeps_session_id=kim}}") + "\n" + expecting(1)
    write(tmp_path, {"workflow.yaml": manifest(resources, tests=tests, settings="session: {type: sqlite}")})
    assert [run_report(tmp_path)[0].returncode for _ in range(2)] == [0, 0]
    assert [workflow_test(tmp_path, ".").returncode for _ in range(2)] == [0, 1]


def test_a_filter_selects_cases_and_a_workflow_without_any_is_still_listed(tmp_path):
    write(
        tmp_path,
        {"a/workflow.yaml": manifest(answering("0 + 1"), tests=expecting(1, 2)), "b/workflow.yaml": manifest()},
    )
    done, report = run_report(tmp_path, "-k", "is 1")
    assert (done.returncode, [[case["name"] for case in suite["cases"]] for suite in report["suites"]]) == (
        0,
        [["is 1"], []],
    )


def test_a_bare_500_has_its_line_and_a_trap_is_told_with_its_failure(tmp_path):
    resources = """
        - actionId: broken
          name: Broken
          validations: {routes: [/t/broken]}
          apiResponse:
            response: "{{ 1 + get('missing') }}"
        - actionId: out
          name: Out
          requires: [broken]
          apiResponse:
            statusCode: 201
            response: {id: 7}
    """
    tests = "\n".join(
        f"- {{name: a, request: {{path: {path}}}, assert: {{status: 201}}}}" for path in ("/t/broken", "/t")
    )
    text = manifest(resources, tests=tests)
    broken, created = cases_of(run_report(write(tmp_path, {"workflow.yaml": text}))[1])

    def lines(notes):
        return [text.splitlines()[note["line"] - 1].strip() for note in notes if note.get("line")]

    assert lines([broken["cause"]]) == ["""response: "{{ 1 + get('missing') }}\""""]
    assert "statusCode: 201" in lines(note for note in created["notes"] if "trap" in note["message"])
    assert "statusCode: 201" not in lines(broken.get("notes", []))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"agency.yaml": "kind: Agency", "workflow.yaml": ECHO}, "is an agency"),
        ({"component.yaml": "kind: Component"}, "workflow.yaml not found in directory"),
        ({"workflow.yaml": manifest()}, "no tests defined: add a tests: list to "),
        ({"workflow.yaml": ECHO.replace("$.status", "'$.a[*]'")}, "invalid jsonPath"),
    ],
)
def test_what_is_refused_before_any_case(tmp_path, files, message):
    done = workflow_test(write(tmp_path, files), ".")
    assert (done.returncode, "PASS" in done.stdout) == (1, False)
    assert message in done.stderr


def test_a_crash_of_ours_is_never_the_500_that_a_case_expects(tmp_path):
    program = (
        "import sys; from kdeps_test.cli import main; from kdeps_test.workflow.engine.core import Engine;"
        "Engine.handle = lambda *_: 1 / 0; sys.exit(main(['run']))"
    )
    tests = "- {name: crashes, request: {path: /t}, assert: {status: 500}}\n- {name: later, request: {path: /health}}"
    write(tmp_path, {"workflow.yaml": manifest(tests=tests)})
    argv = [sys.executable, "-I", "-c", program]
    done = subprocess.run(argv, cwd=tmp_path, env=environment(tmp_path), capture_output=True, text=True)
    assert (done.returncode, "ZeroDivisionError" in done.stdout, "PASS  later" in done.stdout) == (1, True, True)


def test_without_an_api_server_there_are_only_the_built_in_routes_and_no_token(tmp_path):
    tests = """
        - {name: health, request: {path: /health}, assert: {status: 200}}
        - {name: site, request: {path: /t, body: {}, headers: {X-Api-Key: any}}, assert: {status: 404}}
    """
    text = manifest(server="routes: [{path: /, serverType: static, publicPath: .}]", tests=tests)
    write(tmp_path, {"workflow.yaml": text.replace("apiServer", "webServer")})
    assert workflow_test(tmp_path, ".", KDEPS_API_AUTH_TOKEN=None).stdout.endswith("2 passed, 0 failed\n")


def test_common_slips_are_named_and_a_guessed_edition_is_not_blamed(tmp_path):
    resources = """
        - actionId: out
          name: Out
          before: ["set('total', 7)"]
          apiResponse:
            success: "{{ get('fail') == nil }}"
            headers: {X-Stage: beta}
            response:
              value: get('total')
    """
    tests = f"""
        - {{name: no data, request: {{path: /t}}, assert: {{body: {{jsonPath: [{{path: $.value, equals: 7}}]}}}}}}
        - {{name: JSON text, request: {{path: /t, body: '[1]'}}, assert: {{status: 400}}}}
        - {{name: not a success, request: {{path: '/t?fail=1'}}, assert: {{status: 200}}}}
        {expecting(8)}
    """
    said = workflow_test(write(tmp_path, {"workflow.yaml": manifest(resources, tests=tests)}), ".").stdout
    assert "note: kdeps wraps the result in an envelope: write $.data.value" in said
    assert said.count("the case's body is not a map") == said.count("this request stored it here") == 1
    line = line_of(tmp_path / "workflow.yaml", "success:")
    assert f'cause: workflow.yaml:{line}: the output of "out" has a `success` key' in said
    assert "edition-guessed" not in said


def test_a_package_runs_in_its_own_folder(tmp_path):
    files = {"workflow.yaml": manifest(answering("file('greeting')"), tests=expecting("hello")), "greeting": "hello"}
    with tarfile.open(tmp_path / "shop.kdeps", "w:gz") as package:
        for path in write(tmp_path / "source", files).iterdir():
            package.add(path, path.name)
    assert run_report(tmp_path, "shop.kdeps")[0].returncode == 0


def test_secrets_from_every_source_are_masked(tmp_path):
    echo = answering("[env('KDEPS_API_AUTH_TOKEN'), env('OPENAI_API_KEY'), env('ANTHROPIC_API_KEY')]")
    settings = "agentSettings: {env: {OPENAI_API_KEY: hidden-in-manifest}}"
    files = {
        "shop/workflow.yaml": manifest(echo, tests=expecting(1), settings=settings),
        "kdeps-test.yaml": "version: 1\nworkflows:\n  shop: {env: {ANTHROPIC_API_KEY: hidden-in-settings}}\n",
        "config.yaml": "api_auth_token: hidden-in-config\n",
    }
    done, report = run_report(write(tmp_path, files), KDEPS_CONFIG_PATH=str(tmp_path / "config.yaml"))
    assert cases_of(report)[0]["message"].endswith("got [*** *** ***]")
    assert "hidden-in" not in done.stdout + done.stderr + str(report)
