"""The media type of a file by its first bytes: the part of the WHATWG MIME Sniffing standard that Go follows."""

from __future__ import annotations

import re

UNKNOWN_TYPE = "application/octet-stream"
_BYTES_READ = 512
_HTML_TAGS = rb"!DOCTYPE HTML|HTML|HEAD|SCRIPT|IFRAME|H1|DIV|FONT|TABLE|A|STYLE|TITLE|B|BODY|BR|P|!--"
_SIGNATURES = {
    rb"[\t\n\f\r ]*<(?i:" + _HTML_TAGS + rb")[ >]": "text/html; charset=utf-8",
    rb"[\t\n\f\r ]*<\?xml": "text/xml; charset=utf-8",
    rb"%PDF-": "application/pdf",
    rb"%!PS-Adobe-": "application/postscript",
    rb"\xfe\xff..": "text/plain; charset=utf-16be",
    rb"\xff\xfe..": "text/plain; charset=utf-16le",
    rb"\xef\xbb\xbf.": "text/plain; charset=utf-8",
    rb"\0\0[\x01\x02]\0": "image/x-icon",
    rb"BM": "image/bmp",
    rb"GIF8[79]a": "image/gif",
    rb"RIFF....WEBPVP": "image/webp",
    rb"\x89PNG\r\n\x1a\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"FORM....AIFF": "audio/aiff",
    rb"ID3": "audio/mpeg",
    rb"OggS\0": "application/ogg",
    rb"MThd\0\0\0\x06": "audio/midi",
    rb"RIFF....AVI ": "video/avi",
    rb"RIFF....WAVE": "audio/wave",
    rb"\0\0..ftyp(?:.{8}(?:.{4}){0,16})?mp4": "video/mp4",
    rb"\x1a\x45\xdf\xa3": "video/webm",
    rb".{34}LP": "application/vnd.ms-fontobject",
    rb"\0\x01\0\0": "font/ttf",
    rb"OTTO": "font/otf",
    rb"ttcf": "font/collection",
    rb"wOFF": "font/woff",
    rb"wOF2": "font/woff2",
    rb"\x1f\x8b\x08": "application/x-gzip",
    rb"PK\x03\x04": "application/zip",
    rb"Rar!\x1a\x07(?:\0|\x01\0)": "application/x-rar-compressed",
    rb"\0asm": "application/wasm",
    rb"[^\0-\x08\x0b\x0e-\x1a\x1c-\x1f]*\Z": "text/plain; charset=utf-8",
}


def sniff(content: bytes) -> str:
    start = content[:_BYTES_READ]
    return next((kind for mark, kind in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), UNKNOWN_TYPE)
