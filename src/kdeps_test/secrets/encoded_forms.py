"""The forms in which a secret may turn up in a text, and the way back from them."""

from __future__ import annotations

import base64
import binascii
import html
import json
import re
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote, unquote_plus

_GO_JSON_ESCAPES = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})
_GO_HTML_ESCAPES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;", "'": "&#39;", '"': "&#34;"})
_URL_SAFE_BASE64 = str.maketrans("+/", "-_")
_STANDARD_BASE64 = str.maketrans("-_", "+/")
# What each URL encoder leaves alone: a query's, a path's, JavaScript's, and Go's for a path and for a password.
_LEFT_IN_URLS = ("", "/", "!*'()", "$&+=:@", "$&+,;=")
_JSON_LAYERS = 3  # JSON inside a JSON body, quoted once more by a failure message
_PRINTABLE = bytes(range(0x09, 0x7F))


def encoded_forms(secret: str) -> set[str]:
    """The secret as it is, escaped for JSON, HTML or a URL, in hex, and in Base64, alone or inside a longer text."""
    data = secret.encode(errors="replace")
    encoded = {base64.b64encode(data).decode(), *(_embedded_base64(data, offset) for offset in range(3))}
    forms = {secret, data.hex(), data.hex().upper(), *encoded}
    for text in encoded:
        if not text.isalnum():
            forms |= {text.translate(_URL_SAFE_BASE64), text.replace("/", "\\/"), *_url_escaped(text, ("",))}
    if not re.fullmatch(r"[\w.-]+", secret, re.ASCII):
        escaped = {secret, *_html_escaped(secret)}
        for _ in range(_JSON_LAYERS):
            escaped |= {form for text in escaped for form in _json_escaped(text)}
        forms |= escaped | _url_escaped(secret, _LEFT_IN_URLS)
    return forms - {""}


def unescaped_forms(written: str) -> set[str]:
    """A value as it was written, and what it stands for if it was escaped for JSON, HTML or a URL."""
    forms = {written}
    value = written
    with suppress(ValueError):
        for _ in range(_JSON_LAYERS if "\\" in written else 0):
            value = json.loads(f'"{value}"')
            forms.add(value)
    if re.search("[%+&]", value):
        forms |= {unquote(value), unquote_plus(value), html.unescape(value)}
    return forms


def decoded_layer(text: str, shortest: int = 24) -> str:
    """What the encoded parts of a text stand for, a line each: Base64, and the text of a URL or of HTML."""
    if len(text) < shortest:
        return ""
    runs = dict.fromkeys(re.findall(rf"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{{{shortest},}}+", text))
    parts = [_from_base64(run) for run in runs]
    if "%" in text:
        words = re.findall(r"""(?<![^\s"'&=])[^\s"'&=%]*+%[^\s"'&]++""", text)
        parts += [unquote_plus(word) for word in words if re.search("%(22|3[ADad])", word)]
    if ":\\/\\/" in text:  # some encoders of JSON escape each slash
        parts.append(text.replace("\\/", "/"))
    if "&quot;" in text or "&#34;" in text or "&lt;" in text:
        parts.append(html.unescape(text))
    return "\n".join(filter(None, parts))


def _from_base64(run: str) -> str:
    try:
        data = binascii.a2b_base64(run.translate(_STANDARD_BASE64) + "==")
    except binascii.Error:
        return ""
    return "" if data.translate(None, _PRINTABLE) else data.decode()


def _url_escaped(text: str, left_alone: tuple[str, ...]) -> set[str]:
    data = text.encode(errors="replace")
    forms = {quote_plus(data), *(quote(data, safe=characters) for characters in left_alone)}
    forms.add(quote(quote(data, safe=""), safe=""))  # a URL that is a parameter of another
    return forms | {re.sub("%..", lambda escape: escape[0].lower(), form) for form in forms}


def _html_escaped(text: str) -> set[str]:
    python_form = html.escape(text)
    xml_form = python_form.replace("&#x27;", "&apos;")
    return {text.translate(_GO_HTML_ESCAPES), html.escape(text, quote=False), python_form, xml_form}


def _json_escaped(text: str) -> set[str]:
    escaped = {json.dumps(text, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
    return {form for text in escaped for form in (text, text.translate(_GO_JSON_ESCAPES), text.replace("/", "\\/"))}


def _embedded_base64(data: bytes, offset: int) -> str:
    """The characters that depend on the data alone, when it starts this far into a group of three bytes."""
    text = base64.b64encode(bytes(offset) + data).decode()
    return text[-(-offset * 8 // 6) : (offset + len(data)) * 8 // 6]
