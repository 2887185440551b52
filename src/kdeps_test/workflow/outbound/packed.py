"""Look inside compressed bodies, where a search of the bytes would miss a secret."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from kdeps_test.secrets.known import REDACTED, Secrets

_MAX_BYTES = 64 * 2**20  # of all that one body unpacks to
_MAX_DEPTH = 4
_MAX_STREAMS = 1000
_SIGNATURES = {
    "gzip": rb"\x1f\x8b\x08",
    "deflate": rb"\x78[\x01\x9c\xda]",
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
    "zip": rb"PK\x03\x04",
    "zstd": rb"\x28\xb5\x2f\xfd",
}
_DAMAGED = (zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError, EOFError, RuntimeError, ValueError)


class Unsafe(Exception):
    """The body may hold a secret that cannot be taken out. The text goes on from "the body"."""


def texts_inside(body: bytes, content_encoding: str) -> list[str]:
    """What the body unpacks to, at every depth. Empty if it is not compressed. Raises `Unsafe`."""
    texts = []
    room = _MAX_BYTES
    for content in _contents(body, _codings(content_encoding), _MAX_DEPTH):
        room -= len(content)
        if room < 0:
            raise Unsafe(f"unpacks to more than {_MAX_BYTES >> 20} MiB, so it cannot be searched for secrets")
        texts.append(content.decode(errors="surrogateescape"))
    return texts


def without_secrets(body: bytes, content_encoding: str, secrets: Secrets) -> bytes | None:
    """A compressed body with its secrets replaced, or None if it is not compressed. Raises `Unsafe`."""
    texts = texts_inside(body, content_encoding)
    if not texts:
        return None
    outside = body.decode(errors="surrogateescape")  # which may hold a file's name
    if all(secrets.remove(text, REDACTED) == text for text in [outside, *texts]):
        return body
    packing = _packing(body, _codings(content_encoding))
    if len(texts) > 1 or packing not in ("gzip", "deflate"):
        raise Unsafe(f"holds a secret, which cannot be taken out of {packing} data like this")
    content = secrets.remove(texts[0], REDACTED).encode(errors="surrogateescape")
    return gzip.compress(content, mtime=0) if packing == "gzip" else zlib.compress(content)


def _codings(content_encoding: str) -> list[str]:
    """In the order in which they were applied."""
    return [name for name in re.findall(r"[\w-]+", content_encoding.lower()) if name != "identity"]


def _packing(data: bytes, codings: Sequence[str]) -> str:
    """The name of the outermost compression, if any. A server may name an encoding that it did not apply."""
    for name, signature in _SIGNATURES.items():
        if re.match(signature, data):
            return name
    if not codings:
        return ""
    with suppress(UnicodeDecodeError):
        if re.search(r"[\x00-\x08]", data.decode()) is None:
            return ""
    return codings[-1]


def _contents(data: bytes, codings: Sequence[str], depth: int) -> Iterator[bytes]:
    packing = _packing(data, codings)
    if not packing:
        return
    if not depth:
        raise Unsafe("is compressed too many times over to be searched for secrets")
    try:
        for content in _unpack(data, packing):
            yield content
            yield from _contents(content, codings[:-1], depth - 1)
    except _DAMAGED:
        raise Unsafe(f"is {packing} data that cannot be unpacked, so it cannot be searched for secrets") from None


def _unpack(data: bytes, packing: str) -> Iterator[bytes]:
    """Each file of an archive, or the one content of any other packing."""
    if packing == "zip":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                with archive.open(member) as stream:
                    yield stream.read(_MAX_BYTES + 1)
        return
    content = bytearray()
    for _ in range(_MAX_STREAMS):  # one stream may follow another
        decompressor = _decompressor(data, packing)
        content += decompressor.decompress(data, _MAX_BYTES + 1)
        data = decompressor.unused_data.lstrip(b"\0")
        if not data or len(content) > _MAX_BYTES:
            yield bytes(content)
            return
    raise ValueError("too many streams")


def _decompressor(data: bytes, packing: str) -> Any:
    match packing:
        case "gzip":
            return zlib.decompressobj(16 + zlib.MAX_WBITS)
        case "deflate":  # some servers leave out zlib's header, whose two bytes are a multiple of 31
            has_header = data[0] & 15 == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
            return zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        case "bzip2":
            return bz2.BZ2Decompressor()
        case "xz":
            return lzma.LZMADecompressor()
    raise Unsafe(f"is compressed with {packing}, which cannot be searched for secrets")
