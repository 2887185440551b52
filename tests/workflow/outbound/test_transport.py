"""One exchange on a real socket."""

import gzip
import select
import socket
import ssl
import subprocess
import threading
import time

import pytest
from support.command import need_program
from support.servers import refusing_address, stub_server

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.outbound import calls, transport
from kdeps_test.workflow.outbound.calls import Call, Tls, TransportError


def get(url, headers=None, timeout=20.0, **more):
    return transport.exchange(Call("GET", url, headers or {}, None, timeout, **more), {})


def failure_of(url, **more):
    with pytest.raises(TransportError) as caught:
        get(url, **more)
    return caught.value


def test_only_the_given_headers_are_sent_and_the_query_is_as_written(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password hidden\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with stub_server(lambda _: (302, {"Location": "/next", "ETag": "7"}, b"moved")) as server:
        reply = get(f"{server.url}/a/../b%2f?q={{x|y}}%zz#part", {"x-team": "bleu é", "Host": "other"})
    [request] = server.seen
    assert request.path == "/a/../b%2f?q={x|y}%zz"
    assert dict(request.headers) == {
        "Host": server.url.removeprefix("http://"),
        "Accept-Encoding": "gzip",
        "X-Team": "bleu é".encode().decode("latin-1"),
    }
    assert reply[:4] == (302, "Found", {"Content-Length": "5", "Location": "/next", "Etag": "7"}, b"moved")


def test_user_info_becomes_basic_auth_unless_a_header_is_given():
    with stub_server(lambda _: {}) as server:
        url = server.url.replace("//", "//ann:p%40ss@")
        get(url)
        get(url, {"authorization": "Bearer x"})
    assert [request.headers["Authorization"] for request in server.seen] == ["Basic YW5uOnBAc3M=", "Bearer x"]


def test_gzip_is_undone_only_when_we_asked_for_it():
    zipped = gzip.compress(b"plain")
    with stub_server(lambda _: (200, {"Content-Encoding": "gzip"}, zipped)) as server:
        assert get(server.url)[2:4] == ({}, b"plain")
        assert get(server.url, {"Accept-Encoding": "gzip"}).body == zipped


def test_a_body_is_capped_while_reading():
    def endless(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while True:
            request.wfile.write(bytes(2**20))

    with stub_server(endless) as server:
        assert get(server.url, max_bytes=10).body == bytes(11)
        with pytest.raises(CannotRun, match="limit of 64 MiB"):
            get(server.url)


def test_the_cap_counts_unzipped_bytes():
    bomb = gzip.compress(bytes(transport.MAX_BODY_BYTES + 1), 1)
    with stub_server(lambda _: (200, {"Content-Encoding": "gzip"}, bomb)) as server, pytest.raises(CannotRun):
        get(server.url)


@pytest.mark.parametrize(("head", "reading"), [(b"HTTP/1.0 200 OK\r\nX: ", False), (b"HTTP/1.0 200 OK\r\n\r\n", True)])
def test_the_timeout_covers_a_reply_that_trickles(head, reading):
    def trickle(request):
        request.wfile.write(head)
        while True:
            request.wfile.write(b"x")
            time.sleep(0.02)

    with stub_server(trickle) as server:
        error = failure_of(server.url, timeout=1.0)
    assert error.cause.startswith("context deadline exceeded (Client.Timeout")
    assert (error.reading, error.unreachable) == (reading, False)


def test_a_refused_connection_is_unreachable_and_hides_the_password():
    with refusing_address() as address:
        error = failure_of(f"http://ann:secret@{address}/a")
    assert str(error) == f'Get "http://ann:***@{address}/a": dial tcp {address}: connect: connection refused'
    assert error.unreachable


@pytest.mark.parametrize(("reply", "cause"), [(None, "EOF"), ((200, {"Content-Length": 9}, b"cut"), "unexpected EOF")])
def test_a_server_that_hangs_up_was_reached(reply, cause):
    with stub_server(lambda _: reply) as server:
        error = failure_of(server.url)
    assert (error.cause, error.unreachable) == (cause, False)


@pytest.mark.parametrize(
    ("url", "headers", "cause"),
    [
        ("shop/a", {}, 'unsupported protocol scheme ""'),
        ("ftp://shop/a", {}, 'unsupported protocol scheme "ftp"'),
        ("http:///a", {}, "http: no Host in request URL"),
        ("http://shop/", {"x-a": "1\n2"}, 'net/http: invalid header field value for "X-A"'),
        ("http://shop/", {"a b": "1"}, 'net/http: invalid header field name "a b"'),
    ],
)
def test_requests_that_go_would_not_send(url, headers, cause):
    with pytest.raises(TransportError) as caught:
        calls.check(Call("GET", url, headers, None, 1))
    assert caught.value.cause == cause


def test_a_proxy_gets_the_whole_url():
    with stub_server(lambda _: {}) as proxy, refusing_address() as address:
        assert get(f"http://{address}/a?b=|", proxy=proxy.url).status == 200
    assert proxy.seen[0].path == f"http://{address}/a?b=|"


@pytest.mark.parametrize(
    ("url", "is_proxied"),
    [
        ("http://shop.test/", True),
        ("https://shop.test/", False),
        ("http://localhost:81/", False),
        ("http://127.0.0.2/", False),
        ("http://a.inside.test/", False),
        ("http://192.0.2.7/", False),
    ],
)
def test_which_urls_use_the_environments_proxy(url, is_proxied):
    environ = {"http_proxy": "http://proxy.test", "https_proxy": "", "no_proxy": "inside.test, 192.0.2.0/24"}
    assert transport.proxies_for(url, environ) == ({"all": "http://proxy.test"} if is_proxied else {})


def test_a_query_that_is_not_ascii_goes_as_bytes():
    with stub_server(lambda _: {}) as server:
        get(f"{server.url}/?q=é")
    assert server.seen[0].path.encode("latin-1") == "/?q=é".encode()


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """A folder with a plain `openssl req -x509` authority in `trusted/`, and a server's context that it signed."""
    folder = tmp_path_factory.mktemp("authority")
    (folder / "trusted").mkdir()
    (folder / "trusted/notes.txt").write_text("no certificate")
    (folder / "names").write_text("subjectAltName=IP:127.0.0.1\n")
    new_key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    for command in (
        f"req -x509 {new_key} -subj /CN=authority -keyout ca.key -out trusted/ca.pem",
        f"req {new_key} -subj /CN=localhost -keyout server.key -out server.csr",
        "x509 -req -in server.csr -CA trusted/ca.pem -CAkey ca.key -set_serial 1 -extfile names -out server.pem",
    ):
        subprocess.run([need_program("openssl"), *command.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return folder, context


@pytest.mark.parametrize(
    "variables",
    [
        {"SSL_CERT_FILE": "{}/trusted/ca.pem"},
        {"SSL_CERT_FILE": "{}/server.pem"},
        {"SSL_CERT_DIR": "{0}/missing:{0}/trusted"},
        {"SSL_CERT_FILE": "{}/missing", "SSL_CERT_DIR": "{}/trusted"},
    ],
)
def test_authorities_are_trusted_as_in_go(authority, variables):
    folder, context = authority
    environ = {name: value.format(folder) for name, value in variables.items()}
    with stub_server(lambda _: {}, context) as server:
        assert transport.exchange(Call("GET", server.url, {}, None, 20), environ).status == 200
        assert "unknown authority" in failure_of(server.url).cause
        by_common_name = Call("GET", server.url.replace("127.0.0.1", "localhost"), {}, None, 20)
        with pytest.raises(TransportError, match="not valid for this host name"):
            transport.exchange(by_common_name, environ)


def test_a_proxy_gives_a_tunnel_for_https(authority):
    folder, context = authority

    def tunnel(listener, port):
        client, _ = listener.accept()
        with client, socket.create_connection(("127.0.0.1", port)) as upstream:
            asked.append(client.recv(4096).split()[:2])
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while data := (source := select.select([client, upstream], [], [])[0][0]).recv(4096):
                (upstream if source is client else client).sendall(data)

    asked = []
    with stub_server(lambda _: {}, context) as server, socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=tunnel, args=(listener, server.server_port), daemon=True).start()
        call = Call("GET", f"{server.url}/a?b=|", {}, None, 20, proxy=f"http://127.0.0.1:{listener.getsockname()[1]}")
        assert transport.exchange(call, {"SSL_CERT_DIR": str(folder / "trusted")}).status == 200
    assert (asked, server.seen[0].path) == ([[b"CONNECT", server.address.encode()]], "/a?b=|")


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
def test_tls_options(tmp_path):
    certificate, key = str(tmp_path / "certificate.pem"), str(tmp_path / "key.pem")
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([need_program("openssl"), *options.split(), *names], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    context.load_cert_chain(certificate, key)
    context.verify_mode = ssl.CERT_OPTIONAL
    with stub_server(lambda request: {"known": bool(request.connection.getpeercert())}, context) as server:
        error = failure_of(server.url)
        assert error.cause == "tls: failed to verify certificate: x509: certificate signed by unknown authority"
        assert get(server.url, tls=Tls(verify=False)).body == b'{"known": false}'
        assert get(server.url, tls=Tls(True, certificate, certificate, key)).body == b'{"known": true}'
