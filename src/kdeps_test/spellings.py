"""The forms in which a secret may turn up in a text."""

from __future__ import annotations

import base64
import json
from urllib.parse import quote, quote_plus

_GO_JSON_ESCAPES = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})
_URL_SAFE_BASE64 = str.maketrans("+/", "-_")


def spellings(secret: str) -> set[str]:
    """The secret as it is, escaped for JSON or a URL, and in Base64, alone or inside a longer text."""
    data = secret.encode(errors="replace")
    escaped = {json.dumps(secret, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
    escaped |= {text.translate(_GO_JSON_ESCAPES) for text in escaped} | {text.replace("/", "\\/") for text in escaped}
    encoded = {base64.b64encode(data).decode(), *(_embedded_base64(data, offset) for offset in range(3))}
    encoded |= {text.translate(_URL_SAFE_BASE64) for text in encoded}
    quoted = {quote(data), quote(data, safe=""), quote_plus(data), *(quote(text, safe="") for text in encoded)}
    return {secret, *escaped, *encoded, *quoted} - {""}


def _embedded_base64(data: bytes, offset: int) -> str:
    """The characters that depend on the data alone, when it starts this far into a group of three bytes."""
    text = base64.b64encode(bytes(offset) + data).decode()
    return text[-(-offset * 8 // 6) : (offset + len(data)) * 8 // 6]
