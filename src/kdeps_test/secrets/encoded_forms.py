"""The forms in which a secret may turn up in a text."""

from __future__ import annotations

import base64
import json
import re
from urllib.parse import quote, quote_plus

_GO_JSON_ESCAPES = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})
_GO_HTML_ESCAPES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;", "'": "&#39;", '"': "&#34;"})
_URL_SAFE_BASE64 = str.maketrans("+/", "-_")


def spellings(secret: str) -> set[str]:
    """The secret as it is, escaped for JSON, HTML or a URL, and in Base64, alone or inside a longer text."""
    data = secret.encode(errors="replace")
    escaped = {secret}
    for _ in range(3):  # JSON inside a JSON body, quoted once more by a failure message
        escaped |= {spelling for text in escaped for spelling in _json_escaped(text)}
    encoded = {base64.b64encode(data).decode(), *(_embedded_base64(data, offset) for offset in range(3))}
    encoded |= {text.translate(_URL_SAFE_BASE64) for text in encoded}
    quoted = {quote(data), quote(data, safe=""), quote_plus(data), *(quote(text, safe="") for text in encoded)}
    quoted |= {re.sub("%..", lambda escape: escape[0].lower(), text) for text in quoted}
    return {secret.translate(_GO_HTML_ESCAPES), *escaped, *encoded, *quoted} - {""}


def _json_escaped(text: str) -> set[str]:
    escaped = {json.dumps(text, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
    return {form for text in escaped for form in (text, text.translate(_GO_JSON_ESCAPES), text.replace("/", "\\/"))}


def _embedded_base64(data: bytes, offset: int) -> str:
    """The characters that depend on the data alone, when it starts this far into a group of three bytes."""
    text = base64.b64encode(bytes(offset) + data).decode()
    return text[-(-offset * 8 // 6) : (offset + len(data)) * 8 // 6]
