"""Scenarios, run by the real command against a workflow that keeps a note and echoes its requests."""

import json
import textwrap

import pytest
from support.command import TOKEN, cases_of, findings_of, run_report, write
from support.project import line_of
from support.servers import stub_server
from support.workflows import manifest, settings_file

RESOURCES = """
    - actionId: save
      name: Save
      validations: {routes: [/t/save]}
      before: ["set('note', request.body)", "set('who', request.body.who, 'session')"]
      apiResponse: {response: {}}
    - actionId: ask
      name: Ask
      validations: {routes: [/t/ask]}
      chat: {model: small, prompt: "Label {{ get('q') }}"}
    - actionId: out
      name: Out
      requires: [save, ask]
      apiResponse:
        response:
          note: "{{ get('note') }}"
          who: "{{ get('who', 'session') }}"
          path: "{{ request.path }}"
          query: "{{ request.query }}"
          body: "{{ request.body }}"
          trace: "{{ request.header('X-Trace') }}"
          file: "{{ request.file('doc') }}"
          type: "{{ request.filetype('doc') }}"
          label: "{{ output('ask')?.message?.content }}"
          items: [{id: 1, tag: new}, {id: 2, tag: open}]
          html: "<b>"
          crash: "{{ request.path == '/t/crash' ? len(get('nothing')) : 0 }}"
"""
WORKFLOW = manifest(RESOURCES, settings="session: {type: sqlite}")
ODD = 'a/b c&d="e" <f>.é?'


def scenarios(text):
    return "version: 1\n" + textwrap.dedent(text).lstrip("\n")


def step(check, request="{path: /t}"):
    return f"{{request: {request}, assert: {check}}}"


def at(path, check, request="{path: /t}"):
    return step(f'{{body: {{jsonPath: [{{path: "{path}", {check}}}]}}}}', request)


CAPTURE = f"{{request: {{method: POST, path: /t, body: {{odd: '{ODD}', n: 7}}}}, capture: {{odd: $.data.body.odd, n: $.data.body.n}}}}"  # noqa: E501
SAVE = "{request: {method: POST, path: /t/save, body: {who: kim}}}"
POST = "method: POST, path: /t"
# The steps of a scenario, and the end of its message, which is empty for a pass.
VERDICTS = [
    ([SAVE, at("$.data.note", "equals: {who: kim}"), at("$.data.who", "equals: kim")], ""),
    ([at("$.data.note", "equals: null"), at("$.data.who", "equals: null")], ""),
    ([SAVE, at("$.data.who", "equals: null", "{path: /t, headers: {Cookie: kdeps_session_id=other}}")], ""),
    ([at("$.data.items[-1]", "equals: {id: 2, tag: open}")], ""),
    ([at("$.data.items[0].id", "equals: 1.0")], ""),
    ([at("$.data.items[0].id", "equals: true")], "expected true, got 1"),
    ([at("$.data.items[0].id", "equals: '1'")], 'expected "1", got 1'),
    ([at("$.data.items[*].id", "equals: [1, 2]")], ""),
    ([at("$.data.items[?@.id == 2].tag", "equals: open")], ""),
    ([at("$.data.items[*].tag", "equals: new")], 'at $.data.items[1].tag, expected "new", got "open"'),
    ([at("$.data.items[?@.id == 3]", "notContains: a")], "path not found"),
    ([at("$['data'].items[ -3 ]", "exists: true")], "expected exists=true, found=false"),
    ([at("$['data']['items'][0].id", "equals: [1]")], "expected [1], got 1"),
    ([at("$..password", "exists: false")], ""),
    ([at("$..tag", "exists: false")], "expected exists=false, found=true"),
    ([at("$.data.items[*].tag", "schema: {enum: [new, open]}, matches: '^[a-z]+$', notContains: x")], ""),
    ([at("$.data.items", "schema: {maxItems: 1}")], "is too long"),
    ([at("$.data.html", "schema: {format: date-time}")], "'<b>' is not a 'date-time'"),
    ([at("$.meta.timestamp", "schema: {format: date-time}")], ""),
    ([at("$.data.items[0].tag", "matches: ^e")], "new does not match ^e"),
    ([at("$.data", "notContains: <b>")], 'contains "<b>"'),
    ([step("{body: {notContains: <b>}}")], 'response body contains "<b>"'),
    ([step("{body: {notContains: password, matches: 'id.:2', schema: {required: [data]}}}")], ""),
    ([step("{body: {schema: {required: [error]}}}")], "'error' is a required property"),
    ([step("{status: 404, body: {schema: {type: object}}}", "{path: /typo}")], "line 1 column 5 (char 4)"),
    ([step("{body: {notContains: password}}", "{path: /t/crash}")], "a 500, and no assertion expects an error"),
    ([step("{status: 401}", "{path: /t, auth: false}")], ""),
    ([at("$.data.body", "equals: {a: x y&z, n: '1.10'}", f"{{{POST}, form: {{a: x y&z, n: 1.10}}}}")], ""),
    ([at("$.data.body", "equals: {a: 1}", f"""{{{POST}, raw: '{{"a":  1}}'}}""")], ""),
    ([at("$.data.file", "equals: hello", f"{{{POST}, files: {{doc: in/doc.txt}}}}")], ""),
    ([at("$.data.type", "equals: text/plain", f"{{{POST}, files: {{doc: in/doc.txt}}}}")], ""),
    ([at("$.data.body.a", "equals: b", f"{{{POST}, form: {{a: b}}, files: {{doc: in/doc.txt}}}}")], ""),
    ([CAPTURE, at("$.data.path", f"equals: '/t/{ODD}'", "{path: '/t/${odd}'}")], ""),
    ([CAPTURE, at("$.data.query", f"equals: {{q: '{ODD}'}}", "{path: '/t?q=${odd}'}")], ""),
    ([CAPTURE, at("$.data.query.q", "equals: '${odd}'", "{path: /t, query: {q: '${odd}'}}")], ""),
    ([CAPTURE, at("$.data.trace", "equals: n7", "{path: /t, headers: {X-Trace: 'n${n}'}}")], ""),
    ([CAPTURE, at("$.data.body", "equals: {a: 7, b: '#7'}", "{path: /t, body: {a: '${n}', b: '#${n}'}}")], ""),
    ([CAPTURE, at("$.data.body", "equals: {a: '${odd}'}", """{path: /t, raw: '{"a": "${odd}"}'}""")], ""),
    ([CAPTURE, at("$.data.body[?@ == '${odd}']", "matches: '^${odd}$'", "{path: /t, body: {a: '${odd}'}}")], ""),
    ([CAPTURE, step("{body: {contains: '${odd}'}}", "{path: /t, body: {a: '${odd}'}}")], ""),
    ([at("$.data.body.a", "matches: '^.[{]x}$'", "{path: /t, body: {a: '$${x}'}}")], ""),
    (["{request: {path: /t}, capture: {t: {header: Content-Type}}}", step("{headers: {Content-Type: '${t}'}}")], ""),
    (["{request: {path: /t}, capture: {id: $.data.id}}", step("{status: 200}")], '"$.data.id": path not found'),
    (["{request: {path: /t}, capture: {id: $..id}}"], "selects 2 values, and must select one"),
    (["{request: {path: /t}, capture: {n: $.data.html}}", step("{status: '${n}'}")], "must be a whole number"),
]
OTHERS = """
  - name: every failing check
    steps:
      - request: {path: /t}
      - name: read
        request: {path: /t}
        assert:
          status: 201 # first
          body:
            jsonPath:
              - {path: $.data.html, equals: x, matches: y} # others
      - request: {path: /t/save}
  - name: "${path} gives ${code}"
    each: [{path: /t, code: 200}, {path: /typo, code: 404}, {path: /t/crash, code: 200}]
    steps: [{request: {path: "${path}"}, assert: {status: "${code}"}}]
  - name: shared steps
    each: [{user: ana}]
    steps:
      - {use: sign in, with: {name: "${user}"}}
      - {request: {path: /t}, assert: {body: {jsonPath: [{path: $.data.who, equals: "${signed}"}]}}}
  - name: stubs of a scenario and of a step
    each: [{label: billing}]
    stubs: [{reply: "${label}"}]
    steps:
      - {request: {path: /t/ask}, assert: {body: {contains: billing}}}
      - {request: {path: /t/ask}, assert: {body: {contains: other}}, stubs: [{reply: other}]}
  - name: an unmet demand
    stubs: [{reply: billing, expect: {prompt: printer}}]
    steps: [{request: {path: /t/ask, query: {q: mouse}}}]
  - name: two of three
    repeat: 3
    threshold: 0.6
    stubs: [{reply: sales, times: 1}, {reply: billing}]
    judges: [{name: label, graders: [{kind: contains, pattern: billing}]}]
    steps: [{request: {path: /t/ask}}]
  - name: a token is captured
    steps:
      - request: {method: POST, path: /t, body: {pass: k9Xq2LmZ7vTw4RbN}}
        capture: {accessToken: $.data.body.pass}
      - {request: {path: /t, body: {a: "${accessToken}"}}, assert: {status: 201}}
"""
SHARED = """
shared:
  sign in:
    - {request: {method: POST, path: /t/save, body: {who: "${name}"}}, capture: {signed: $.data.body.who}}
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    listed = "".join(f"  - {{name: s{n}, steps: [{', '.join(steps)}]}}\n" for n, (steps, _) in enumerate(VERDICTS))
    text = "version: 1\nscenarios:\n" + listed + OTHERS
    files = {"workflow.yaml": WORKFLOW, "flows/a.scenarios.yaml": text, "flows/in/doc.txt": "hello"}
    # As an editor on Windows saves it.
    files["shared.scenarios.yml"] = scenarios(SHARED).replace("\n", "\r\n").encode("utf-8-sig")
    done, report = run_report(write(tmp_path_factory.mktemp("scenarios"), files))
    return {case["name"]: case for case in cases_of(report)}, text, done, report


@pytest.mark.parametrize("number", range(len(VERDICTS)))
def test_verdict(suite, number):
    case, ending = suite[0][f"s{number}"], VERDICTS[number][1]
    assert case["message"].endswith(ending), case
    assert (case["status"] == "passed") == (ending == ""), case


def test_all_the_failing_checks_of_a_step_are_shown_and_later_steps_do_not_run(suite):
    cases, text, done, _ = suite
    case = cases["every failing check"]
    assert case["message"] == "step 2 (read): expected status 201, got 200"
    assert (case["file"], case["line"]) == ("flows/a.scenarios.yaml", line_of(text, "# first"))
    assert [note["line"] for note in case["alsoFailed"]] == [line_of(text, "# others")] * 2
    assert "<b> does not match y" in done.stdout


def test_each_row_is_a_case(suite):
    names = ("/t gives 200", "/typo gives 404", "/t/crash gives 200")
    assert [suite[0][name]["status"] for name in names] == ["passed", "passed", "failed"]
    assert suite[0][names[2]]["cause"]["line"] == line_of(WORKFLOW, "crash:")


def test_shared_steps_and_stubs(suite):
    cases, _, _, report = suite
    assert cases["shared steps (row 1)"]["status"] == "passed"
    assert cases["stubs of a scenario and of a step (row 1)"]["status"] == "passed"
    assert cases["an unmet demand"]["message"].startswith("stub: ")
    assert report["suites"][0]["upstreams"] == ["stubbed"]


def test_repeat_threshold_and_judges_work_in_every_edition(suite):
    case = suite[0]["two of three"]
    assert (case["status"], case["runs"]) == ("passed", {"passed": 2, "total": 3, "threshold": 0.6})
    assert [review["verdict"] for review in case["reviews"]] == ["rejected", "approved", "approved"]


def test_a_captured_credential_is_masked(suite):
    cases, _, done, report = suite
    assert '"a":"***"' in cases["a token is captured"]["body"]
    assert "k9Xq2LmZ7vTw4RbN" not in done.stdout + json.dumps(report)


def test_scenarios_count_for_coverage(suite):
    targets = suite[3]["suites"][0]["coverage"]["targets"]
    assert {"save", "ask", "POST /t/*"} <= {target["name"] for target in targets if target["reached"]}


def test_a_scenario_runs_against_a_server_with_its_own_cookie_jar(project):
    def answer(request):
        cookies = {"/t/in": ["a=1; Path=/", "b=2; Path=/t/admin"], "/t/out": ["a=; Path=/; Max-Age=0"]}
        return 200, {"Set-Cookie": cookies.get(request.path, [])}, "{}"

    text = """
        scenarios:
          - name: one
            stubs: [{reply: unused}]
            steps: [{request: {path: /t/in}}, {request: {path: /t}}, {request: {path: /t/out}}, {request: {path: /t}}]
          - {name: two, steps: [{request: {path: /t/in}}]}
          - {name: three, steps: [{request: {path: /t}}]}
    """
    project.write({"workflow.yaml": WORKFLOW, "a.scenarios.yaml": scenarios(text)})
    with stub_server(answer) as server:
        done, report = project.run("--base-url", server.url, KDEPS_API_AUTH_TOKEN=TOKEN)
    assert done.returncode == 0, done.stdout
    assert [request.headers["Cookie"] for request in server.seen] == [None, "a=1", "a=1", None, None, None]
    assert "stubs-ignored" in [finding["code"] for finding in findings_of(report)]


ONE = scenarios("scenarios: [{name: one, steps: [{request: {path: /t}}]}]")


def test_a_file_belongs_to_the_nearest_workflow_above_it(project):
    files = {"workflow.yaml": manifest(), "a/a.scenarios.yaml": ONE}
    files |= {"b/workflow.yaml": manifest(), "b/c/b.scenarios.yaml": ONE.replace("one", "two")}
    _, report = project.write(files).run()
    names = {suite["file"]: [case["name"] for case in suite["cases"]] for suite in report["suites"]}
    assert names == {"workflow.yaml": ["one"], "b/workflow.yaml": ["two"]}


@pytest.mark.parametrize("path", ["flows", "flows/a.scenarios.yaml"])
def test_naming_a_scenarios_file_or_its_folder_runs_its_workflow(project, path):
    done, report = project.write({"workflow.yaml": manifest(), "flows/a.scenarios.yaml": ONE}).run(path)
    assert (done.returncode, [case["name"] for case in cases_of(report)]) == (0, ["one"])


@pytest.mark.parametrize("name", ["b/a.scenarios.yaml", "a/a.scenario.yaml", "a/scenarios.yaml"])
def test_scenarios_that_would_never_run_are_an_error(project, name):
    files = {"a/workflow.yaml": manifest(), "a/good.scenarios.yaml": ONE, name: ONE}
    done, report = project.write(files).run()
    assert done.returncode == 1
    assert [case["file"] for case in cases_of(report) if case["status"] == "error"] == [name]


@pytest.mark.parametrize(("exclude", "names"), [("a/slow.*", ["one"]), ("a/workflow.yaml", [])])
def test_exclude_hides_a_file_or_its_whole_workflow(project, exclude, names):
    files = {
        "a/workflow.yaml": manifest(),
        "a/a.scenarios.yaml": ONE,
        "a/slow.scenarios.yaml": ONE.replace("one", "two"),
    }
    _, report = project.write(files | {"kdeps-test.yaml": settings_file(exclude=[exclude])}).run()
    assert [case["name"] for case in cases_of(report)] == names
    assert "left-out" in [finding["code"] for finding in findings_of(report)]


def test_one_scenario_runs_alone_without_a_warning(project):
    two = scenarios(f"scenarios: [{{name: saves, steps: [{SAVE}]}}]")
    project.write({"workflow.yaml": WORKFLOW, "a.scenarios.yaml": ONE, "b.scenarios.yaml": two})
    project.write({"kdeps-test.yaml": settings_file({"cases": {"one": {"stubs": []}}}, paths=["workflow.yaml"])})
    _, report = project.run("--filter=saves", "--recordings=replay")
    assert [(case["name"], case["status"]) for case in cases_of(report)] == [("saves", "passed")]
    assert {"filter-with-state", "left-out"}.isdisjoint(finding["code"] for finding in findings_of(report))


@pytest.mark.parametrize("edition", ["v2.15", "v2"])
def test_a_judged_and_repeated_scenario_is_recorded_and_replayed(project, edition):
    labels = iter(["billing", "sales"])

    def answer(request):
        is_judge = b"reply with JSON only" in request.body
        content = json.dumps({"approved": b"billing" in request.body}) if is_judge else next(labels)
        return {"choices": [{"message": {"role": "assistant", "content": content}}]}

    text = """
        scenarios:
          - name: half
            repeat: 2
            threshold: 0.5
            judgeModel: {name: judge}
            judges: [{name: label, criteria: The label fits.}]
            steps: [{request: {path: /t}}, {request: {path: /t/ask}}]
    """
    project.write({"workflow.yaml": WORKFLOW, "a.scenarios.yaml": scenarios(text)})
    with stub_server(answer) as model:
        done = project.command("run", "--edition", edition, "--recordings=record", KDEPS_LLM_BASE_URL=model.url)
    assert done.returncode == 0, done.stdout
    (case,) = cases_of(project.run("--edition", edition, "--recordings=replay")[1])
    assert (case["status"], [review["verdict"] for review in case["reviews"]]) == ("passed", ["approved", "rejected"])
