"""Find the secrets that their shape gives away: those of the detection rules, JWTs and private keys."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kdeps_test.secrets.patterns import lazy_pattern

_JWT = lazy_pattern(r"eyJ(?:(?<![\w-]eyJ)|(?<=%..eyJ))[\w-]{8,}+(?:\.[\w-]*+){2}(?:(?:\.[\w-]++){2})?", re.ASCII)
_PRIVATE_KEY = lazy_pattern(r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[nr])*+((?:[\w+/=\s:,\\]|-(?!-)){40,}+)")
# Nearly every key holds a long run with a digit in it. Most short texts have none, and are spared the rules.
_MAY_HOLD_KEY = lazy_pattern(r"[A-Za-z][\w+/=-]{7}\d|\d[\w+/=-]{7}[A-Za-z]|[A-Za-z0-9]{16}|curl ", re.ASCII)
# An escape glues its last letter to a key that follows it, where a rule wants the start of a word.
_ESCAPE = lazy_pattern(r"""\\{1,16}+(?:[nrt]|u00[0-9a-f]{2}|(?=["']))""")


def shaped_secrets(text: str) -> Iterator[str]:
    if len(text) < 2000 and not _MAY_HOLD_KEY.search(text):
        return
    # Imported here, because building the table of rules would slow the start of runs that never need it.
    from kdeps_test.secrets.scanning import credentials_in_prose  # noqa: PLC0415

    prose = _ESCAPE.sub(" ", text) if "\\" in text else text
    yield from _JWT.findall(prose)
    for body in _PRIVATE_KEY.findall(text):
        yield re.sub(r"\\+r", "", re.sub(r"\\+n", "\n", body))
    yield from credentials_in_prose(prose)
