"""The parts of `httpClient` that depend on the connection itself: TLS, keep-alive and a change of host."""

import ssl
import subprocess

from support.command import need_program
from support.probes import play, upstream


def get(url, **fields):
    return {"httpClient": {"method": "GET", "url": url, **fields}}


def test_tls_options(tmp_path):
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = [need_program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject]
    subprocess.run([*command, "-keyout", "key.pem", "-out", "cert.pem"], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tmp_path / "cert.pem")
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    context.verify_mode = ssl.CERT_REQUIRED
    identity = {"certFile": "cert.pem", "keyFile": "key.pem"}
    outcomes = [
        (identity | {"insecureSkipVerify": True}, "secret"),
        ({"insecureSkipVerify": True}, "refused"),
        (identity, "refused"),
        (identity | {"caFile": "cert.pem"}, "refused"),
    ]
    with upstream({"/": {"body": "secret"}}, context) as (address, _):
        steps = [
            {"run": get(f"https://{address}/", tls=tls), "show": "r.body ?? 'refused'", "gives": outcome}
            for tls, outcome in outcomes
        ]
        assert play(tmp_path, steps) == steps
        trusted = [steps[2] | {"gives": "secret"}]
        assert play(tmp_path, trusted, SSL_CERT_FILE="cert.pem") == trusted


def test_data_is_sent_again_only_on_a_connection_that_stayed_open(tmp_path):
    replies = {"/empty": {"status": 503, "keepAlive": True}, "/full": {"status": 503, "body": "busy"}}
    post = {"method": "POST", "data": 1, "retry": {"maxAttempts": 2, "backoff": "1ms"}}
    with upstream(replies) as (address, calls):
        steps = [
            {
                "run": get(f"http://{address}{path}", **post),
                "show": "r.statusCode",
                "gives": status,
                "sends": [f"POST {path} | content-type: application/json | 1"] * count,
            }
            for path, status, count in [("/empty", 503, 2), ("/full", None, 1)]
        ]
        assert play(tmp_path, steps, calls=calls) == steps


def test_credentials_do_not_follow_a_redirect_to_another_host(tmp_path):
    replies = {}
    with upstream(replies) as (address, calls):
        replies["/away"] = {
            "status": 302,
            "headers": {"Location": f"http://{address.replace('127.0.0.1', 'localhost')}/"},
        }
        step = {
            "run": get(f"http://{address}/away", headers={"authorization": "Bearer a", "X-Trace": "b"}),
            "show": "r.statusCode",
            "gives": 404,
            "sends": [
                "GET /away | authorization: Bearer a | x-trace: b",
                f"GET / | referer: http://{address}/away | x-trace: b",
            ],
        }
        assert play(tmp_path, [step], calls=calls) == [step]
