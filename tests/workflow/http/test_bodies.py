"""Bodies, forms, uploads and their limits. The expected values are those of kdeps v2.15.1."""

import random

import pytest
from support.serving import serving
from support.workflows import EVERY_PATH, manifest

ECHO = """
    - actionId: out
      name: Out
      apiResponse:
        response:
          body: "{{ request.body }}"
          query: "{{ request.query }}"
          names: "{{ info('filenames') }}"
          types: "{{ request.filetypes() }}"
          first: "{{ request.file('file') }}"
          ip: "{{ request.IP }}"
"""
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=cut"
END = "--cut--\r\n"
TOO_LARGE = (
    '{"success":false,"error":{"code":"REQUEST_TOO_LARGE","message":"request body exceeds limit of 64 bytes"},'
    '"meta":{...,"path":"%s","method":"POST"}}\n'
)


def part(field, content="x", name=None, kind=None):
    disposition = f'Content-Disposition: form-data; name="{field}"' + ("" if name is None else f'; filename="{name}"')
    return f"--cut\r\n{disposition}\r\n" + (f"Content-Type: {kind}\r\n" if kind else "") + f"\r\n{content}\r\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(
        tmp_path_factory.mktemp("bodies"), manifest(ECHO, server=f"{EVERY_PATH}\nmaxBodyBytes: 64")
    ) as started:
        yield started


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ('{"a":1,"a":2}', {"a": 2}),
        (' {"a":1} {"b":2}', {"a": 1}),
        ('{"a":"\\ud800"}', {"a": "\ufffd"}),
        ("null", None),
        *[(sent, {}) for sent in ("", "[1]", '"text"', '{"a":', '{"a":NaN}', '{"a":1e999}', '\ufeff{"a":1}')],
    ],
)
def test_any_body_is_read_as_a_json_object(server, sent, read):
    assert server.ask(body=sent, method="GET", Content_Type="text/plain").data["body"] == read


@pytest.mark.parametrize(
    ("line", "sent", "kind", "read"),
    [
        ("PATCH /t", "a=1&a=2&=v&&b&c=x+%C3%A9", FORM, {"a": "1", "": "v", "b": "", "c": "x é"}),
        ("POST /t", "a=1", f"{FORM}; charset=utf-8", {"a": "1"}),
        ("POST /t", "a=1", f"{FORM}; broken", None),
        ("POST /t", "a=1", FORM.upper(), {}),
        ("POST /t", "a=1;b=2", FORM, None),
        ("POST /t", "a=%", FORM, None),
        ("POST /t?x=%zz", "a=1", FORM, None),
        ("DELETE /t", "a=1", FORM, {}),
    ],
)
def test_forms(server, line, sent, kind, read):
    method, path = line.split()
    assert server.ask(path, sent, method, Content_Type=kind).data["body"] == read


def test_a_query_keeps_first_values_and_drops_bad_pairs(server):
    query = server.ask("/t?tag=a&tag=b&flag&text=a+b%2Bc&eq=1=2&bad=%zz&semi=1;2").data["query"]
    assert query == {"tag": "a", "flag": "", "text": "a b+c", "eq": "1=2"}


def test_forwarding_headers_need_a_trusted_peer(server):
    reply = server.ask(X_Forwarded_For="203.0.113.5", X_Forwarded_Proto="https")
    assert (reply.data["ip"], "Secure" in reply.headers["Set-Cookie"]) == ("127.0.0.1", False)


def test_a_long_body_is_cut_and_its_refusal_trails_the_answer(server):
    assert server.ask(body={"a": "x" * 55}).data["body"] == {"a": "x" * 55}
    served = server.ask(body={"a": "x" * 56})
    assert served.status == 200
    assert served.steady_text.startswith('{"data":{"body":{},')
    assert served.steady_text.endswith('"success":true}' + TOO_LARGE % "/t")
    assert server.ask(body="a=" + "x" * 80, Content_Type=FORM).text.startswith('{"data":{"body":null,')
    assert server.ask("/other", "x" * 80).steady_text == "404 page not found\n" + TOO_LARGE % "/other"
    assert server.ask(body="x" * 80, Authorization=None).error["code"] == "UNAUTHORIZED"


@pytest.mark.parametrize(
    ("sent", "body", "names"),
    [
        (part("a", "1") + part("a", "2") + part("file", "3", "") + END, {"a": "1", "file": "3"}, []),
        (part("file", name="1") + part("file", name="2") + END, {}, ["1"]),
        (part("file", name="1") + part("files", name="2") + part("files", name="3") + END, {}, ["2", "3"]),
        (part("files", name="1") + part("file[]", name="2") + END, {}, ["2"]),
        (part("z", name="1") + part("z", name="2") + END, {}, ["1", "2"]),
        ("preamble\r\n" + part("a", "x\r\n--cutlery") + END + "epilogue", {"a": "x\r\n--cutlery"}, []),
        ((part("a", "x\ny") + part("b") + END).replace("\r\n", "\n"), {"a": "x\ny", "b": "x"}, []),
        ("--cut\r\nContent-Disposition: form-data; name=f; filename*=UTF-8''%C3%A9\r\n\r\n\r\n" + END, {}, ["é"]),
        (END, {}, []),
    ],
)
def test_which_parts_are_fields_and_which_are_files(server, sent, body, names):
    data = server.ask(body=sent, Content_Type=MULTIPART).data
    assert (data["body"], data["names"]) == (body, names)


def test_file_names_are_made_safe(server):
    names = {"../../x.txt": "x.txt", "C:\\dir\\x": "Cdirx", " a?. ": "a", "..": "file", "con.txt": "CON_.txt"}
    sent = "".join(part("files", name=name) for name in names) + END
    assert server.ask(body=sent, Content_Type=MULTIPART).data["names"] == list(names.values())


def test_a_missing_or_generic_type_is_sniffed(server):
    types = {
        ("%PDF-1.4", None): "application/pdf",
        ("GIF89a", "application/octet-stream"): "image/gif",
        ("GIF89a", "text/csv"): "text/csv",
        ("  <!doctype html>", None): "text/html; charset=utf-8",
        ("<br/>", None): "text/plain; charset=utf-8",
        ("<?xml", None): "text/xml; charset=utf-8",
        ("RIFFxxxxWAVE", None): "audio/wave",
        ("\0\1", None): "application/octet-stream",
    }
    sent = "".join(part("files", content, "f", kind) for content, kind in types) + END
    assert server.ask(body=sent, Content_Type=MULTIPART).data["types"] == list(types.values())


def test_an_upload_keeps_its_content(server):
    chance = random.Random(7)
    for _ in range(25):
        content = "".join(chance.choices(["\r", "\n", "-", "--cu", "é", "x"], k=chance.randrange(40)))
        assert server.ask(body=part("file", content, "f") + END, Content_Type=MULTIPART).data["first"] == content


@pytest.mark.parametrize(
    ("kind", "sent", "reason"),
    [
        ("multipart/form-data", "{}", "no multipart boundary param in Content-Type"),
        ("multipart/form-data; boundary=", "{}", "request Content-Type isn't multipart/form-data"),
        (MULTIPART, "{}", "multipart: NextPart: EOF"),
        (f"{MULTIPART}lery", part("a") + END, "multipart: NextPart: EOF"),
        (MULTIPART, part("a"), "unexpected EOF"),
        (MULTIPART, "--cut\r\nbroken\r\n\r\nx\r\n" + END, 'malformed MIME header: missing colon: "broken"'),
        pytest.param(MULTIPART, part("a") * 1001 + END, "multipart: message too large", id="1001 parts"),
    ],
)
def test_malformed_multipart(server, kind, sent, reason):
    reply = server.ask(body=sent, Content_Type=kind)
    message = f"File upload failed: failed to parse multipart form: {reason}"
    assert (reply.status, reply.error) == (400, {"code": "BAD_REQUEST", "message": message})


def test_multipart_has_a_clean_limit_of_its_own(server):
    reply = server.ask("/other", b"x" * (10 * 2**20 + 1), Content_Type=MULTIPART)
    assert (reply.status, reply.error["message"]) == (413, "Request body too large: 10485761 bytes (max: 10485760)")
