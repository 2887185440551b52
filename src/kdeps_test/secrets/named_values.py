"""Find the secrets that a name gives away, in a text of any format: JSON, forms, XML, headers, URLs and logs.

The text is not parsed, because formats nest and get cut: a message quotes a body that holds JSON as a string.
The search goes from each telling name to the value that follows it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kdeps_test.secrets import names
from kdeps_test.secrets.names import Hint
from kdeps_test.secrets.patterns import lazy_pattern


class Span(NamedTuple):
    start: int
    end: int


_LONGEST_NAME = 64
_ANY_NAME_PART = lazy_pattern("|".join((*names.NAME_PARTS, rf"(?:{'|'.join(names.NAME_PARTS_AT_END)})\b")))
_ESCAPE_BEFORE_NAME = lazy_pattern(r"u00[0-9a-f]{2}|[nrt]")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"

# A quote has backslashes before it where JSON stands inside JSON. Go's JSON writes < and > as escapes.
_QUOTE = r"""\\{0,15}["']"""
_OPEN, _CLOSE = r"(?:<|\\+u003c)", r"(?:>|\\+u003e)"
_ASSIGNED = lazy_pattern(rf"(?P<closed>{_QUOTE})?(?:\]|%5[Dd])?(?P<sign>\s{{0,8}}(?::|=>|=(?!=))[ \t]{{0,8}})")
_LABELLED = lazy_pattern(rf"(?i){_QUOTE}[\s,]{{1,40}}(?:{_QUOTE})?(?:value|content)(?:{_QUOTE})?\s?[:=]\s?")
_MULTIPART = lazy_pattern(rf"{_QUOTE}(?:\r\n|\\+r\\+n){{2}}(?P<value>[^\r\n\\]+)")
_ELEMENT = lazy_pattern(
    rf"(?:\s[^<>]{{0,300}}?)?{_CLOSE}\s*(?:{_OPEN}!\[CDATA\[)?(?P<value>(?:[^<>\x22]|\x22(?![,:}}])){{1,8192}}?)(?:\]\]{_CLOSE})?\s*{_OPEN}/"
)
_OPENING_QUOTE = lazy_pattern(rf"\s{{0,80}}({_QUOTE})")
_END_OF_STRING = lazy_pattern(rf"{_QUOTE}\s*[,:}}\]]")
_LIST_START = lazy_pattern(r"\s*\[")
_LIST_COMMA = lazy_pattern(rf"{_QUOTE}\s*,")
_INNER_VALUE = lazy_pattern(rf"\s*\{{[^{{}}]{{0,300}}?{_QUOTE}(?:value|key|data|text|plain|current|new){_QUOTE}\s*:")
_GROUP = lazy_pattern(rf"{_QUOTE}\s?:\s{{0,80}}(?:\[\s{{0,80}})?(?:\{{[^{{}}]{{0,2000}}+\}}[\s,]{{0,80}}){{1,100}}")
_TEXT_FIELD = lazy_pattern(r""""(?P<name>[\w.-]{1,64})\\*+"\s?:\s?\\*+"(?P<value>[^"\\]++)(?=\\*+")""")
_NUMBER = lazy_pattern(r"\d{4,}(?=\s*[,}])")
_BARE_VALUE = lazy_pattern(r"""(?:(?i:bearer|basic|token) )?[^\s&#;,"'`\\<>(){}\[\]]{1,4096}+(?!\()""")
_QUERY_VALUE = lazy_pattern(r"""[^\s&#"\\<>]{0,4096}[^\s&#"\\<>')\],;]""")
_REST_OF_LINE = lazy_pattern(r"""[^\r\n"\\]{1,8192}""")

_SCHEME = lazy_pattern(r"(?i)(bearer|basic|token|digest|apikey|api-key|bot|key|oauth|negotiate)( +|$)")
_COOKIE = lazy_pattern(r"""(?:^|[;,])\s*([^\s=;,]+)=\\*"?([^\s;,"\\]+)""")
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite", "priority")
_BEARER = lazy_pattern(r"Bearer ([\w.~+/=-]+)")
_OPTION = lazy_pattern(r""" --([a-z-]{1,40}) ([^\s"'\\-][^\s"'\\]*)""")
_USER_INFO = lazy_pattern(r"""://([^\s/:@"'\\<>]{0,256})(?::([^\s/"\\<>]{1,256}))?@""")
_URL = lazy_pattern(r"""https?://[^\s/"'\\<>]+/([^\s"'\\<>#]{1,2048})""")
_WEBHOOK_PATH = lazy_pattern(
    r"(?i)(?:://hooks?\.[\w.-]+(?::\d+)?/|/(?:web|incoming-?web)?hooks?(?:b2)?/|/bot(?=\d+:))([\w/@:.~-]{8,2048})"
)


def secret_spans(text: str) -> Iterator[Span]:
    """The places of all the values that their name, or their place in a URL, shows to be secrets."""
    if "://" in text:
        yield from _in_addresses(text)
    if "Bearer " in text:
        tokens = _BEARER.finditer(text)
        yield from (Span(*token.span(1)) for token in tokens if names.is_secret(token[1], Hint.LIKELY))
    if " --" in text:
        yield from _after_options(text)
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    covered = 0  # a name inside a value that goes anyway is passed over, or long values would be read again and again
    for end in _name_ends(lowered):
        if end < covered:
            continue
        before = lowered[max(end - _LONGEST_NAME, 0) : end]
        start = end - (len(before) - len(before.rstrip(_NAME_CHARACTERS)))
        if text[start - 1 : start] == "\\" and (escape := _ESCAPE_BEFORE_NAME.match(text, start)):
            start = escape.end()
        if text[start - 1 : start + 2].upper() == "%5B":  # a form's `user[password]`
            start += 2
        name = text[start:end]
        if names.hint_of_field(name) or "hook" in name.lower():
            yield from _in_group(text, name, end)
            for span in _after_name(text, name, end):
                covered = span.end
                yield span


def spans_in_value(name: str, value: str, hint: Hint) -> Iterator[Span]:
    """The secret parts of one named value: all of it, what follows `Bearer`, or the values of cookies."""
    if name.lower().endswith("cookie") and "=" in value.rstrip("="):
        for cookie in _COOKIE.finditer(value):
            is_attribute = cookie[1].lower() in _COOKIE_ATTRIBUTES
            if not is_attribute and names.is_secret(cookie[2], names.hint_of_cookie(cookie[1])):
                yield Span(*cookie.span(2))
    elif "hook" in name.lower() and names.is_webhook_name(name) and (url := _URL.match(value)):
        if len(url[1]) >= 16 or names.is_secret(url[1], Hint.LIKELY):
            yield Span(*url.span(1))
    else:
        scheme = _SCHEME.match(value)
        start = scheme.end() if scheme else 0
        if names.is_secret(value[start:], hint):
            yield Span(start, len(value))


def _name_ends(lowered: str) -> list[int]:
    """Where each name that may be telling ends. In a long text, a search for each part is much the faster."""
    if len(lowered) < 2000 and not _ANY_NAME_PART.search(lowered):
        return []
    return sorted({match.end() for pattern in _name_patterns() for match in pattern.finditer(lowered)})


@cache
def _name_patterns() -> list[re.Pattern[str]]:
    followed = r"""(?=[\\"'\]:=>]|%5d| [:=]| [\w:]+=)"""
    anywhere = [re.compile(rf"{part}[\w.-]{{0,24}}+{followed}") for part in names.NAME_PARTS]
    return anywhere + [re.compile(part + followed) for part in names.NAME_PARTS_AT_END]


def _in_addresses(text: str) -> Iterator[Span]:
    for user_info in _USER_INFO.finditer(text):
        if names.is_secret(user_info[2] or "", Hint.CERTAIN):
            yield Span(*user_info.span(2))
        if names.is_secret(user_info[1], Hint.FAINT):  # a token in the place of the user
            yield Span(*user_info.span(1))
    if "ook" in text or "/bot" in text:
        paths = _WEBHOOK_PATH.finditer(text)
        yield from (Span(*path.span(1)) for path in paths if names.is_secret(path[1], Hint.FAINT))


def _after_options(text: str) -> Iterator[Span]:
    for option in _OPTION.finditer(text):
        if names.is_secret(option[2], min(names.hint_of_field(option[1]), Hint.LIKELY)):
            yield Span(*option.span(2))


def _after_name(text: str, name: str, position: int) -> Iterator[Span]:
    hint = names.hint_of_field(name)
    if assigned := _ASSIGNED.match(text, position):
        is_json_field = (assigned["closed"] or "").endswith('"')
        if not is_json_field and _END_OF_STRING.match(text, assigned.end()):  # as in {"label": "Password:"}
            return
        is_parameter = assigned["sign"] == "=" or name.lower().startswith("x-")
        hint = names.hint_of_parameter(name) if is_parameter else hint
        values = list(_quoted_values(text, assigned.end()))
        if not values and assigned["closed"]:
            number = _NUMBER.match(text, assigned.end())
            values = [Span(*number.span())] if number and hint is Hint.CERTAIN else []
        elif not values:
            bare = _unquoted_value(text, name, position).match(text, assigned.end())
            values = [Span(*bare.span())] if bare else []
            if assigned["sign"] != "=":  # prose has colons too: "Forgot your password: click here"
                hint = min(hint, Hint.LIKELY)
    elif labelled := _LABELLED.match(text, position):
        values = list(_quoted_values(text, labelled.end()))
    elif enclosed := _MULTIPART.match(text, position) or _ELEMENT.match(text, position):
        values = [Span(*enclosed.span("value"))]
    else:
        return
    for start, end in values:
        for inner in spans_in_value(name, text[start:end], hint):
            yield Span(start + inner.start, start + inner.end)


def _in_group(text: str, name: str, position: int) -> Iterator[Span]:
    """The secrets in the JSON object, or list of objects, that a telling name holds: `"tokens": {"access": ...}`."""
    group = _GROUP.match(text, position)
    hint = names.hint_of_field(name)
    if not group or hint < Hint.LIKELY:
        return
    for field in _TEXT_FIELD.finditer(text, *group.span()):
        if names.is_secret(field["value"], names.hint_in_group(field["name"], hint)):
            yield Span(*field.span("value"))


def _unquoted_value(text: str, name: str, name_end: int) -> re.Pattern[str]:
    """The pattern for a value with no quotes, whose end depends on where it stands."""
    if name.lower().endswith("cookie"):
        return _REST_OF_LINE
    is_in_query = text.endswith(("?", "&"), 0, name_end - len(name))
    return _QUERY_VALUE if is_in_query else _BARE_VALUE


def _quoted_values(text: str, position: int) -> Iterator[Span]:
    """The string that starts here, each string of a list, or the `value` of an object."""
    in_list = _LIST_START.match(text, position)
    if opening := in_list or _INNER_VALUE.match(text, position):
        position = opening.end()
    while quote := _OPENING_QUOTE.match(text, position):
        content = _string_content(quote[1]).match(text, quote.end())
        if not content:
            return
        yield Span(*content.span())
        comma = _LIST_COMMA.match(text, content.end())
        if not (in_list and comma):
            return
        position = comma.end()


@cache
def _string_content(quote: str) -> re.Pattern[str]:
    """What stands before the closing quote, which has as many backslashes as the opening one."""
    escaped_backslash = re.escape("\\" * 2 * len(quote))
    closing = re.escape(quote)
    return re.compile(rf"(?:[^\\\n{quote[-1]}]++|{escaped_backslash}|(?!{closing})\\++.){{0,2000}}+(?={closing})")
