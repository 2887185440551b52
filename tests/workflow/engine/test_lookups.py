"""`get()`, `set()` and the other names in scope. For `v2.15` the expected values are the answers of kdeps."""

import os
import time

import pytest

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.actions.context import Upload
from kdeps_test.workflow.engine import files

FILES = {"a.txt": "A", "d/b.txt": "B", "d/.h": "H", "d/e/f.md": "F", "plain": "P"}
COUNTER = """
    - actionId: out
      name: Out
      before: ["set('n', default(get('n'), 0) + 1, get('store'))"]
      apiResponse: {response: "get('n')"}
"""


@pytest.mark.parametrize(
    ("block", "value"),
    [
        (
            "[get('all'), get('two'), get('x-one'), get('name'), get('nope')]",
            ["query", "body", "header", "probe", None],
        ),
        ("[get('all', 'body'), get('all', 'header'), get('all', 'query')]", ["body", "header", None]),
        ("[get('nope', 'text'), get('void', 'text'), get('nope', 'param', 'text')]", ["text", None, None]),
        (
            "[set('all', 1, 'session'), get('all'), set('all', 2), get('all'), session()]",
            [True, 1, True, 2, {"all": 1}],
        ),
        ("set('n', 1); set('m', 1, 'item'); [type(get('n')), type(get('m'))]", ["float", "int"]),
        ("[set('', 1), set('n', 1 / 0), set('n', 1, 'request')]", [False, False, False]),
        ("set('a', 1, 'loop'); [get('a'), get('loop.a'), get('a', 'loop')]", [None, 1, 1]),
        ("[get('total', 'item'), get('list', 'item'), item.prev(), loop.results()]", [0, [], None, []]),
        ("[info('request.method'), info('ID') == request.ID, info('nope')]", ["POST", True, None]),
        ("[request.query.nope, request.header('x-one'), request.params('two'), input.two]", ["", None, None, "body"]),
        ("[exec.stdout('x'), python.exitCode('x'), llm.response('x'), http.responseBody('x')]", ["", 0, None, ""]),
        ("request.query.all", ""),
        ("request.body.all", "body"),
        ("[resource.out.validations.routes, 'exec' in resource.out]", [["/*"], False]),
        ("[get('a.txt'), get('plain'), get('plain', 'file'), get('no.txt', 'none')]", ["A", None, "P", "none"]),
        ("[file('/a.txt'), file('d'), file('d/*')]", ["A", ["d/.h", "d/b.txt"], ["H", "B", ["d/e/f.md"]]]),
        ("[file('d/*', 'count'), file('*/*/*', 'last'), file('d/*', 'mime:text/plain')]", [3, "F", ["B"]]),
        ("[get('workflow.metadata.name'), get('workflow.name'), get('config.x', 'param')]", ["probe", None, "param"]),
        ("[get('workflow.metadata').TargetActionID, resource.out.name]", ["out", "Out"]),
        (
            "map(workflow.settings.apiServer.routes, [.Public, keys(fromJSON(json(#)))])",
            [[False, ["Methods", "Path", "Public"]]],
        ),
        ("[set('workflow.metadata.name', 'b'), workflow.metadata.name, get('name')]", [True, "probe", "b"]),
        ("[workflow.settings.agentSettings.env['X'], get('workflow.settings.agentSettings.env.X', 'd')]", ["", "d"]),
        ("[len(workflow.resources), get('resource.out') != nil, 'session' in workflow.settings]", [1, True, False]),
        ("[set('resource.out.nope', 1), set('resource.out', 1), set('agency.a', 1)]", [False, False, False]),
        ("set('config.llm.backend', 'x'); [get('config.llm.backend'), env('KDEPS_DEFAULT_BACKEND')]", ["x", "x"]),
    ],
)
def test_values(evaluate, block, value):
    body, headers = {"all": "body", "two": "body", "void": None}, {"All": "header", "X-One": "header"}
    assert evaluate(block, body, FILES, query={"all": "query"}, headers=headers) == value


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("file('no.txt')", "file not found: no.txt"),
        ("file('*.no', 'first')", "no files match pattern: *.no"),
        ("file('*[')", "syntax error in pattern"),
        ("workflow.settings.apiServer.routes[0].path", "cannot fetch path from domain.Route"),
        ("input('q')", "is not callable"),
        ("outputs == nil", "unknown name outputs"),
        ("env('A', 'b')", "too many arguments"),
        ("fileExists('a')", "unknown name fileExists"),
    ],
)
def test_failures(evaluate, block, cause):
    assert cause in evaluate(block)


def test_the_later_edition_has_more_functions_and_input_is_one(evaluate):
    block = "[input('q'), env('NOPE', 'b'), fileExists('workflow.yaml'), fileExists('no'), request.rawBody]"
    answer = evaluate(block, {"q": "body"}, edition="v2", headers={"q": "header"}, raw_body=b"{ }")
    assert answer == ["header", "b", True, False, "{ }"]
    assert "failed to evaluate" in evaluate("input.q == 1", {"q": 1.0}, edition="v2")


@pytest.mark.parametrize("block", ["set('resource.out.apiResponse.response', 1)", "workflow.resources[0].name == 1"])
def test_what_is_not_imitated_is_an_error_of_the_case(evaluate, block):
    with pytest.raises(CannotRun, match="does not imitate"):
        evaluate(block)


def test_a_file_past_the_limit_is_an_error_of_the_case(evaluate, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1)
    with pytest.raises(CannotRun, match="passes the limit"):
        evaluate("file('*.txt')", files={"a.txt": "A", "b.txt": "B"})


def test_uploads(evaluate):
    uploads = (Upload("cv", "me.txt", "text/plain", "a.txt"), Upload("pic", "me.png", "image/png", "plain"))
    block = "[get('cv'), request.file('x[1]'), get('me.png', 'filetype'), request.filepath('file'), info('filenames')]"
    assert evaluate(block, files=FILES, uploads=uploads) == ["A", "P", "image/png", "a.txt", ["me.txt", "me.png"]]


def test_with_file_input_the_body_has_further_names(project):
    resource = "- {actionId: out, name: Out, apiResponse: {response: \"{{ [get('file'), inputFilePath] }}\"}}"
    body = {"content": "text", "path": "a.txt"}
    assert project(resource).answer(body) == [None, ""]
    assert project(resource, settings="input: {sources: [api, file]}").answer(body) == ["text", "a.txt"]


def test_an_allow_list_hides_the_request_and_metadata_from_get(project):
    service = project("""
        - actionId: out
          name: Out
          validations: {params: [p, X-A]}
          apiResponse: {response: "{{ [get('p'), get('q'), get('q', 'body'), get('X-A'), get('X-B'), get('name')] }}"}
    """)
    assert service.answer({"p": 1, "q": 2}, headers={"X-A": "a", "X-B": "b"}) == [1, None, 2, "a", None, None]


def test_a_command_has_its_own_scope(project):
    service = project("""
        - {actionId: a, name: A, apiResponse: {response: 1}}
        - actionId: b
          name: B
          requires: [a]
          exec: {command: printf, args: ["%s|", "{{ outputs.a.data }}", "{{ input('q') }}", "{{ request.data() }}"]}
        - {actionId: out, name: Out, requires: [b], apiResponse: {response: "get('b').stdout"}}
    """)
    assert service.answer(query={"q": "x"}) == "1|{{ input('q') }}|{{ request.data() }}|"
    assert service.answer(None, query={"q": "x"}) == "1|x|{{ request.data() }}|"


@pytest.mark.parametrize(("store", "counts"), [("memory", [1, 2]), ("session", [1, 1]), ("item", [1, 1])])
def test_only_memory_outlives_a_request_by_default(project, store, counts):
    service = project(COUNTER)
    assert [service.answer({"store": store}, session_id="s") for _ in counts] == counts


def test_memory_outlives_the_process_only_with_a_path(project, tmp_path):
    assert [project(COUNTER).answer({"store": "memory"}) for _ in range(2)] == [1, 1]
    theirs = tmp_path / "memory.db"
    theirs.write_text("kdeps' own format")
    os.environ["KDEPS_MEMORY_DB_PATH"] = str(theirs)
    assert [project(COUNTER).answer({"store": "memory"}) for _ in range(2)] == [1, 2]
    assert theirs.read_text() == "kdeps' own format"


def test_a_session_lasts_for_its_lifetime_across_processes(project, monkeypatch):
    def count(session_id):
        return project(COUNTER, settings="session: {ttl: 1h}").answer({"store": "session"}, session_id=session_id)

    assert [count("a"), count("a"), count("b")] == [1, 2, 1]
    later = time.time_ns() + 3601 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert count("a") == 1


def test_a_private_home_keeps_sessions_out_of_the_checkout(project, tmp_path):
    service = project(COUNTER, settings="session: {path: here.db}", kdeps_home=tmp_path / "private")
    assert [service.answer({"store": "session"}, session_id="a") for _ in range(2)] == [1, 2]
    assert os.listdir() == ["workflow.yaml"]
