"""What must hold of a recordings file that is written: no secret in a compressed body, and the same owner."""

import base64
import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib

import pytest
from support.chats import case, suite
from support.command import findings_of, need, run_report, write
from support.servers import stub_server

from kdeps_test.errors import InputError
from kdeps_test.secrets.known import Secrets
from kdeps_test.workflow.outbound.calls import Call, Outgoing, Reply
from kdeps_test.workflow.outbound.recorder import Credentials, Recorder
from kdeps_test.workflow.outbound.recording_file import RECORDINGS, RecordingFile
from kdeps_test.workflow.outbound.varying import Varying

TEXT = b'{"padding": "' + b"abc " * 50 + b'", "access_token": "9f8e7d6c5b4a39281706"}'
CLEANED = TEXT.replace(b"9f8e7d6c5b4a39281706", b"_REDACTED_")
BROTLI = base64.b64decode("GxsA+I2UrcZUrHcqn3Nq9vYk")


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("data.json"), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def recorded_reply(folder, body, encoding="", sent=None):
    recorder, secrets = Recorder(RecordingFile(folder / RECORDINGS), Varying(())), Secrets()
    recorder.start_case("a")
    reply = Reply(200, "OK", {"Content-Encoding": encoding} if encoding else {}, body)
    recorder.add(Outgoing(Call("POST", "https://shop.example/", {}, sent, 0), "live", reply), secrets)
    (entry,) = recorder.recorded("a", Credentials(secrets, {}, ())).entries
    return entry["response"]


@pytest.mark.parametrize(
    ("body", "encoding"),
    [
        (gzip.compress(TEXT), "gzip"),
        (gzip.compress(TEXT), "X-Gzip"),
        (gzip.compress(TEXT), ""),
        (gzip.compress(TEXT[:100]) + gzip.compress(TEXT[100:]), "gzip"),
        (gzip.compress(TEXT)[:-4], "gzip"),
        (zlib.compress(TEXT), "deflate"),
        (zlib.compress(TEXT, wbits=-15), "deflate"),
    ],
    ids=["gzip", "old name", "a file", "two streams", "cut short", "deflate", "bare deflate"],
)
def test_a_secret_is_taken_out_of_a_compressed_reply(tmp_path, body, encoding):
    saved = base64.b64decode(recorded_reply(tmp_path, body, encoding)["base64"])
    assert zlib.decompress(saved, 32 + zlib.MAX_WBITS) == CLEANED


@pytest.mark.parametrize(
    ("body", "encoding"),
    [
        (BROTLI, "br"),
        (gzip.compress(BROTLI), "br, gzip"),
        (b"\x28\xb5\x2f\xfd\x00\x58", ""),
        (gzip.compress(gzip.compress(TEXT)), "gzip, gzip"),
        (gzip.compress(TEXT)[:-8] + b"damaged!", "gzip"),
        (bz2.compress(TEXT), ""),
        (lzma.compress(TEXT), ""),
        (zipped(TEXT), ""),
    ],
    ids=["brotli", "brotli inside", "zstd", "twice", "damaged", "bzip2", "xz", "zip"],
)
def test_a_reply_that_cannot_be_cleaned_is_refused(tmp_path, body, encoding):
    with pytest.raises(InputError, match=r"the reply of shop\.example:443 .* secret"):
        recorded_reply(tmp_path, body, encoding)


def test_a_compressed_request_with_a_secret_is_refused(tmp_path):
    with pytest.raises(InputError, match="the compressed request"):
        recorded_reply(tmp_path, b"", sent=gzip.compress(TEXT))


def test_a_body_with_no_secret_is_kept_as_it_came(tmp_path):
    assert base64.b64decode(recorded_reply(tmp_path, zipped(b"tea"))["base64"]) == zipped(b"tea")
    assert recorded_reply(tmp_path, b"tea", "UTF-8")["body"] == "tea"


def record(root, reply):
    with stub_server(lambda request: reply) as server:
        write(root, suite({"httpClient": {"method": "GET", "url": server.url}}, [case("a")]))
        return run_report(root, "--recordings", "record")


def test_a_refusal_fails_the_run_and_writes_nothing(tmp_path):
    done, report = record(tmp_path, (200, {"Content-Encoding": "br"}, BROTLI))
    (error,) = [finding for finding in findings_of(report) if finding["level"] == "error"]
    assert (done.returncode, error["code"], (tmp_path / RECORDINGS).exists()) == (1, "not-recorded", False)
    assert "compressed with br" in error["message"]


def test_a_file_that_root_rewrites_keeps_its_owner_and_mode(tmp_path):
    need(os.geteuid() == 0, "root")
    file = tmp_path / RECORDINGS
    record(tmp_path, {"drink": "tea"})
    os.chown(file, 1234, 5678)
    file.chmod(0o640)
    record(tmp_path, {"drink": "milk"})
    status = file.stat()
    assert ("milk" in file.read_text(), status.st_uid, status.st_gid, status.st_mode & 0o777) == (
        True,
        1234,
        5678,
        0o640,
    )
