"""The requests of real child processes meet the suite's stubs and recordings.

Every address is that of a server which the test started, so that a request which escapes reaches nothing else.
"""

import json
import shlex
import socket
import ssl
import sys
import threading
import zipfile

import pytest
import trustme
from support.chats import verdicts
from support.command import cases_of, commit_all, findings_of, git, need_program, run_report, write
from support.probes import PYTHON
from support.project import line_of
from support.projects import shell_case, shell_workflow
from support.servers import refusing_address, stub_server
from support.workflows import manifest, settings_file

FILE = "kdeps-test.recordings.yaml"
RECORD = ("--recordings", "record")
KEY = "sk-live-key-0123456789abcdef"
NO_PROXIES = dict.fromkeys(
    name for kind in ("http", "https", "all", "no") for name in (f"{kind}_proxy", f"{kind}_proxy".upper())
)


def python(script):
    return shlex.join([sys.executable, "-c", script])


def node(script):
    return shlex.join(["node", "-e", script])


def clients(url):
    """For each client, a command that prints the body at the URL."""
    scheme = url.partition(":")[0]
    return {
        "curl": f"curl -sS {url}/curl",
        "requests": python(f"import requests; print(requests.get('{url}/requests').text)"),
        "httpx": python(f"import httpx; print(httpx.get('{url}/httpx').text)"),
        "urllib": python(f"import urllib.request as u; print(u.urlopen('{url}/urllib').read().decode())"),
        "fetch": node(f"fetch('{url}/fetch').then(reply => reply.text()).then(console.log)"),
        "agent": node(
            f"const web = require('{scheme}');"
            f"web.get('{url}/agent', {{agent: new web.Agent()}}, reply => reply.pipe(process.stdout))"
        ),
    }


def commands(root, by_name, prints="", **settings):
    """A suite with a case for each command, which passes if the command succeeds and prints the text."""
    check = json.dumps({"status": 200, **({"body": {"contains": prints}} if prints else {})})
    cases = "".join(shell_case(name, command, "120s", check) for name, command in by_name.items())
    entry = {"edition": "v2.15", **settings}
    return write(root, {"workflow.yaml": shell_workflow(cases), "kdeps-test.yaml": settings_file(entry)})


def run(root, *arguments, **env):
    return run_report(root, *arguments, **NO_PROXIES | {"KDEPS_EXEC_TIMEOUT": "100s"} | env)


def passes(root, *arguments, **env):
    done, report = run(root, *arguments, **env)
    assert done.returncode == 0, done.stdout
    return report


def stub(url="*", **response):
    return {"request": {"url": url}, "response": response or {"body": "stubbed"}}


def live(request):
    return 200, {}, "from-afar"


@pytest.fixture
def server():
    with stub_server(live) as running:
        yield running


@pytest.fixture
def secure(tmp_path_factory):
    """A server whose authority is in the file `authority`."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with stub_server(live, context) as running:
        running.authority = str(tmp_path_factory.mktemp("authority") / "authority.pem")
        authority.cert_pem.write_to_path(running.authority)
        yield running


def test_each_client_is_stubbed_over_http_despite_no_proxy(tmp_path, server):
    need_program("node")
    report = passes(commands(tmp_path, clients(server.url), "stubbed", stubs=[stub()]), NO_PROXY="*", no_proxy="*")
    assert (len(cases_of(report)), server.seen) == (6, [])


def test_each_client_is_recorded_and_replayed_over_https(tmp_path, secure):
    need_program("node")
    passes(commands(tmp_path, clients(secure.url), "from-afar"), *RECORD, REQUESTS_CA_BUNDLE=secure.authority)
    assert [request.path[1:] for request in secure.seen] == list(clients(secure.url))
    secure.seen.clear()
    report = passes(tmp_path)
    assert (report["suites"][0]["upstreams"], secure.seen) == (["replayed", "direct-calls-unchecked"], [])


def test_a_miss_is_an_error_at_the_resource_though_the_command_ignores_it(tmp_path, server):
    _, report = run(commands(tmp_path, {"miss": f"curl -s {server.url}/a || true"}), "--recordings", "replay")
    (case,) = cases_of(report)
    assert (case["status"], server.seen) == ("error", [])
    assert f"there is no recording of GET {server.url}/a" in case["message"]
    assert f'"line": {line_of(tmp_path / "workflow.yaml", "get(")}' in json.dumps(case)


def test_a_python_resource_is_replayed_and_its_packages_are_no_call(tmp_path):
    wheel = tmp_path.parent / f"{tmp_path.name}.zip"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "from urllib.request import urlopen")
        archive.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("tiny-1.dist-info/RECORD", "")

    def package(request):
        return 200, {"Connection": "close"}, wheel.read_bytes()

    with stub_server(package) as index, stub_server(live) as server:
        script = f"import tiny; print(tiny.urlopen('{server.url}/a').read().decode())"
        resources = [
            {"actionId": "ask", "name": "ask", "python": {"script": script}},
            {"actionId": "out", "name": "out", "requires": ["ask"], "apiResponse": {"response": "{{ get('ask') }}"}},
        ]
        case = {"name": "a", "request": {"path": "/t/0"}, "assert": {"status": 200, "body": {"contains": "from-afar"}}}
        settings = PYTHON.replace("}", f", pythonPackages: ['{index.url}/tiny-1-py3-none-any.whl']}}")
        write(tmp_path, {"workflow.yaml": manifest(resources, [case], settings)})
        passes(tmp_path, *RECORD, "--edition", "v2.15")
        passes(tmp_path, "--edition", "v2.15")
    assert (len(server.seen), bool(index.seen)) == (1, True)
    assert "tiny" not in (tmp_path / FILE).read_text()


def test_the_users_proxy_takes_live_calls_but_not_those_for_loopback(tmp_path, server):
    with stub_server(lambda request: (200, {}, "from-afar, by proxy")) as theirs:
        calls = {"far": "curl -sS http://shop.invalid/a", "near": f"curl -sS {server.url}/b"}
        passes(commands(tmp_path, calls, "from-afar"), *RECORD, HTTP_PROXY=theirs.url, http_proxy=theirs.url)
    assert [request.path for request in theirs.seen + server.seen] == ["http://shop.invalid/a", "/b"]


def test_cookies_uploads_and_keys_replay_with_no_secret_in_the_file(tmp_path):
    cookies = ["session=9f8e7d6c5b4a39281706", "csrf_token=00aa11bb22cc33dd44ee"]
    with stub_server(lambda request: (200, {"Set-Cookie": cookies}, "")) as server:
        command = f'curl -sSi -F note=hello -H "X-Api-Key: $SHOP_API_KEY" {server.url} | grep -c ^Set-Cookie | grep 2'
        passes(commands(tmp_path, {"upload": command}), *RECORD, SHOP_API_KEY=KEY)
    passes(tmp_path)
    recorded = (tmp_path / FILE).read_text()
    assert [secret for secret in (KEY, cookies[0][-20:], cookies[1][-20:]) if secret in recorded] == []


def test_a_child_feels_a_stubs_delay_and_refusal(tmp_path, server):
    stubs = [stub("*/slow", delay="20s"), stub("*/down", refused=True)]
    calls = {"slow": f"curl -s -m 1 {server.url}/slow; test $? = 28", "down": f"! curl -s {server.url}/down"}
    passes(commands(tmp_path, calls, stubs=stubs))


def test_what_cannot_be_answered_is_an_error(tmp_path, secure):
    released = threading.Event()
    with refusing_address() as dead, stub_server(lambda request: released.wait(60) and None) as silent:
        calls = {
            "dead": f"curl -s http://{dead} || true",
            "silent": f"curl -s -m 1 {silent.url} || true",
            "pinned": f"curl -s --cacert {secure.authority} {secure.url} || true",
            "socket": f"curl -s -H 'Upgrade: websocket' {silent.url} || true",
        }
        found = verdicts(run(commands(tmp_path, calls), *RECORD)[1])
        released.set()
    assert {status for status, _ in found.values()} == {"error"}
    assert f"cannot reach {dead}" in found["dead"][1]
    assert "had not answered" in found["silent"][1]
    assert "did not accept the certificate" in found["pinned"][1]
    assert "asks for websocket" in found["socket"][1]


def test_a_replay_refuses_a_program_that_is_written_to_pass_the_proxy_by(tmp_path, server):
    write(tmp_path, {"ask.py": f"import httpx\nhttpx.get('{server.url}', trust_env=False)"})
    calls = {
        "flag": f"curl --noproxy '*' {server.url}",
        "variable": f"no_proxy=127.0.0.1 curl {server.url}",
        "unset": f"unset http_proxy; curl {server.url}",
        "library": python(f"import http.client as c; c.HTTPConnection('{server.address}').request('GET', '/')"),
        "file": f"{sys.executable} ask.py",
    }
    found = verdicts(run(commands(tmp_path, calls), "--recordings", "replay")[1])
    assert [name for name, (_, message) in found.items() if "cannot be recorded or replayed" in message] == list(calls)
    assert server.seen == []


def test_a_replay_says_when_a_program_may_have_gone_live(tmp_path, server):
    script = f"import socket; socket.create_connection(('127.0.0.1', {server.server_port})).close()"
    report = passes(commands(tmp_path, {"raw": python(script)}), "--recordings", "replay")
    assert "not-intercepted" in [finding["code"] for finding in findings_of(report)]


def test_a_call_that_nothing_gives_away_is_not_reported_as_plainly_replayed(tmp_path, server):
    hidden = f"import httpx; httpx.get('{server.url}/direct', **{{'trust_env': False}})"
    passes(commands(tmp_path, {"mixed": f"curl -sS {server.url}/a && {python(hidden)}"}), *RECORD)
    server.seen.clear()
    done, _ = run(tmp_path)
    assert [request.path for request in server.seen] == ["/direct"]
    assert "replayed, direct-calls-unchecked)" in done.stdout


def test_the_proxy_is_on_loopback_for_one_suite_and_leaves_no_key(tmp_path):
    command = 'echo "$HTTPS_PROXY" > address; cp "$SSL_CERT_FILE" bundle; ! grep -rl "PRIVATE K[E]Y" "$TMPDIR"'
    (tmp_path / "temporary").mkdir()
    passes(commands(tmp_path, {"look": command}), "--recordings", "replay", TMPDIR=str(tmp_path / "temporary"))
    host, _, port = (tmp_path / "address").read_text().strip().rpartition(":")
    assert host == "http://127.0.0.1"
    assert b"PRIVATE" not in (tmp_path / "bundle").read_bytes()
    socket.create_server(("127.0.0.1", int(port))).close()  # the port is free again


def test_a_suite_with_no_stubs_or_recordings_has_no_proxy(tmp_path):
    passes(commands(tmp_path, {"look": 'test -z "$HTTPS_PROXY"'}))


def test_a_clone_replays_without_its_server(tmp_path, tmp_path_factory):
    origin = write(tmp_path_factory.mktemp("origin"), {"menu.txt": "tea"})
    commit_all(origin)
    git(origin, "update-server-info")

    def file(request):
        path = origin / ".git" / request.path.partition("?")[0].lstrip("/")
        return (200, {}, path.read_bytes()) if path.is_file() else (404, {}, "")

    with stub_server(file) as server:
        command = f'cd "$KDEPS_TEST_SCRATCH" && git clone -q {server.url} copy && cat copy/menu.txt'
        passes(commands(tmp_path, {"clone": command}, "tea", env={"GIT_TERMINAL_PROMPT": "0"}), *RECORD)
    passes(tmp_path)
