"""The components that come with the edition v2."""

import pytest
from support.command import write
from support.probes import PYTHON_VERSION, judge, play, upstream

INJECTED = {"text": "{{ env('HOME') }} get('n')"}


def call(name, **inputs):
    return {"component": {"name": name, "with": inputs}}


def refused(name, message):
    url = f"http://kdeps.api/apis/tools.kdeps.io/v1/tools/{name}/call"
    return f'component "{name}" resource "call" failed: HTTP 400 Bad Request from POST {url}: {{"message":"{message}"}}'


def sql(**inputs):
    return call("sql", connectionName="main", **inputs)


def test_each_adapts_its_action(tmp_path):
    write(tmp_path, {"notes/a.txt": "tea"})
    with upstream({"/in": {"status": 201, "json": {"id": 7}}}) as (address, calls):
        url = f"http://{address}/in"
        steps = [
            {
                "run": call("exec", command="echo $A", env={"A": "{{ n }}"}),
                "show": "[r.stdout, type(r.exitCode)]",
                "gives": ["5\n", "float"],
            },
            {
                "run": call("exec", command="echo", args=["{{ text }}", 2]),
                "body": INJECTED,
                "show": "r.stdout",
                "gives": f"{INJECTED['text']} 2\n",
            },
            {"run": call("exec", command="exit 3"), "fails": refused("exec", "command failed: exit status 3")},
            {"run": call("python", script="import os; print([int(os.environ['A'])])", env={"A": 4}), "gives": "[4]\n"},
            {"run": call("python", script="import sys; print(sys.argv[1])", args=["a b"]), "gives": "a b\n"},
            {
                "run": call("http_request", url=url, method="post", data={"q": "{{ text }}", "sum": "1 + 2"}),
                "body": {"text": "tea"},
                "show": "[r.data, type(r.statusCode)]",
                "gives": [{"id": 7}, "float"],
                "sends": ['POST /in | content-type: application/json | {"q":"tea","sum":3}'],
            },
            {
                "run": call("http_request", url=url, retry={"maxAttempts": 2, "retryOn": [201], "backoff": "1ms"}),
                "show": "r.status",
                "gives": "201 Created",
                "sends": ["GET /in", "GET /in"],
            },
            {
                "run": call("http_request", url=f"{url}x", failOnError=True),
                "fails": refused("http_request", f"HTTP 404 Not Found from GET {url}x: "),
            },
            {"run": sql(query="SELECT 1 WHERE 0"), "gives": {"columns": [], "data": [], "rowsAffected": 0}},
            {"run": sql(query="SELECT 1 a, 'x' b", format="json"), "gives": '[{"a":1,"b":"x"}]'},
            {"run": sql(query="SELECT $2 a, $1 b", params=["get('n')", "{{ n }}"]), "gives": {"a": 5, "b": "get('n')"}},
            {"run": sql(query="CREATE TEMP TABLE t (a)"), "show": "r.success", "gives": True},
            {"run": sql(query="SELECT * FROM t"), "fails": refused("sql", "query execution failed: no such table: t")},
            {"run": call("file", operation="read", path="notes/{{ 'a' }}.txt"), "show": "r.content", "gives": "tea"},
            {"run": call("git", operation="init", dryRun=True), "show": "r.initialized", "gives": False},
            {"run": call("search_local", path="notes", query="TEA", limit=1), "show": "r.count", "gives": 1},
        ]
        played = play(
            tmp_path,
            steps,
            "v2",
            calls,
            KDEPS_PYTHON_VERSION=PYTHON_VERSION,
            KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION="sqlite://shop.db",
        )
    assert played == steps


def test_what_only_the_components_do(tmp_path):
    files = {"a.txt": "1\n2\n3\n4\n", "docs/a.md": "tea", "docs/.git/b.md": "tea", "docs/vendor/c.md": "tea"}
    write(tmp_path, files | {"docs/large.md": "tea" * 2**19})
    page = "<title>Teas</title><script>x</script><h2>Green</h2><ul><li><a href='/s'>Sencha</a> is <b>mild</b></ul>"
    with upstream({"/page": {"body": page}, "/up": {"body": "saved"}}) as (address, calls):
        upload = (
            "POST /up | content-type: multipart/form-data; boundary=kdeps-form-boundary | "
            '--kdeps-form-boundary\r\nContent-Disposition: form-data; name="n"\r\n\r\n5\r\n'
            '--kdeps-form-boundary\r\nContent-Disposition: form-data; name="doc"; filename="a.md"\r\n'
            "Content-Type: application/octet-stream\r\n\r\ntea\r\n--kdeps-form-boundary--\r\n"
        )
        posted = {"url": f"http://{address}/up", "method": "POST", "data": {"n": "{{ n }}"}}
        patch = "@@ -1 +1 @@\n-1\n+one\n@@ -3 +3 @@\n-3\n+three\n"
        twiml = (
            '<Response>\n  <Gather numDigits="1">\n    <Say>A &amp; B</Say>\n  </Gather>\n'
            "  <Hangup></Hangup>\n</Response>"
        )
        steps = [
            {
                "run": call("http_request", **posted, files={"doc": "docs/a.md"}, saveTo="new/reply"),
                "show": "[r.bytes, file(r.savedTo)]",
                "gives": [5, "saved"],
                "sends": [upload],
            },
            {
                "run": call("http_request", url=f"http://{address}/no", saveTo="no"),
                "show": "[r.savedTo, fileExists('no')]",
                "gives": [None, False],
            },
            {
                "run": call("web_scraper", url=f"http://{address}/page"),
                "gives": "# Teas\n\n## Green\n\n- [Sencha](/s) is **mild**",
            },
            {"run": call("exec", command=" "), "fails": refused("exec", "exec: command is required")},
            {
                "run": call("exec", command="{{ repeat('a', 600000) }}{{ repeat('a', 600000) }}"),
                "fails": refused("exec", "http: request body too large"),
            },
            {"run": call("calculator", expression="{{ n }} * 2 + 7 // 2"), "gives": "13"},
            {"run": call("calculator", expression="sqrt(16) + 1 / 1"), "show": "[r]", "gives": ["5.0"]},
            {
                "run": call("twiml", verbs=[{"gather": {"numDigits": 1, "say": "A & B"}}, {"hangup": True}]),
                "show": "split(r.twiml, '?>\\n')[1]",
                "gives": twiml,
            },
            {"run": call("search_local", path="docs", query="tea"), "show": "map(r.results, .name)", "gives": ["a.md"]},
            {
                "run": call("file", operation="patch", path="a.txt", patch=patch),
                "show": "file('a.txt')",
                "gives": "one\n2\nthree\n4\n",
            },
            {
                "run": call("file", operation="move", source="a.txt", path="x/y/b.txt"),
                "show": "[r.moved, fileExists(r.dest)]",
                "gives": [True, True],
            },
            {
                "run": call("git", operation="checkout", paths="a b", dryRun=True),
                "show": "r.paths",
                "gives": ["a", "b"],
            },
            {
                "run": call("embedding", operation="index", text="Brewing green teas"),
                "show": "r.success",
                "gives": True,
            },
            {"run": call("embedding", operation="search", text="tea brewed"), "show": "r.count", "gives": 1},
            {"run": call("embedding", operation="search", text="tea black"), "show": "r.count", "gives": 0},
            {
                "run": sql(query="WITH t(a) AS (VALUES (1), (2)) SELECT a FROM t", maxRows=1),
                "show": "len(r.data)",
                "gives": 2,
            },
            {"run": sql(query="SELECT ?2 a", params="{{ json(get('l')) }}", timeout=30), "gives": {"a": "a"}},
            {
                "run": sql(query="SELECT ? a", params="{{ l }}"),
                "fails": refused("sql", "sql: params must be a list or a JSON array"),
            },
        ]
        played = play(tmp_path, steps, "v2", calls, KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION="sqlite://shop.db")
    assert played == steps


def test_what_is_not_built_is_an_error(tmp_path):
    actions = [call("ocr_image"), call("task_list"), call("exec", command="ls", args="-l")]
    assert [(case["status"], case["message"]) for case in judge(tmp_path, actions)] == [
        ("error", "kdeps-test does not run the ocr_image component"),
        ("error", "kdeps-test does not run the task_list component"),
        ("error", "with.args is -l, which is not a list"),
    ]


@pytest.mark.real_parts
@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_sql_takes_a_url_and_any_placeholder(tmp_path, request, server):
    address = request.getfixturevalue(server)
    url = address if server == "postgres" else "mysql://" + address.replace("tcp(", "").replace(")", "")
    insert = "INSERT INTO portable VALUES "
    queries = [
        {"query": insert + "(?, ?)", "params": [1, "it's ?"]},
        {"query": insert + "($2, $1)", "params": ["b", 2]},
        {"query": insert + "(@p1, ':1')", "params": [3]},
        {"query": insert + "(:1, :2)", "paramsBatch": [[4, "d"], [5, None]]},
    ]
    steps = [
        {"run": sql(query="CREATE TABLE portable (n INTEGER, s TEXT)"), "show": "r.success", "gives": True},
        {"run": sql(transaction=True, queries=queries), "show": "len(r)", "gives": 4},
        {
            "run": sql(query="SELECT * FROM portable ORDER BY n", format="csv"),
            "gives": "n,s\n1,it's ?\n2,b\n3,:1\n4,d\n5,\n",
        },
    ]
    assert play(tmp_path, steps, "v2", KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION=url) == steps
