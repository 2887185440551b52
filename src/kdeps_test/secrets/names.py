"""Decide from a name, and from the look of its value, whether the value is a secret."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache

from kdeps_test.secrets.patterns import lazy_pattern


class Hint(IntEnum):
    """How strongly a name says that its value is a secret."""

    NONE = 0
    FAINT = 1  # `key`: only a value that looks generated
    LIKELY = 2  # `token`: any value but a word, a number or a symbol such as USDC
    CERTAIN = 3  # `password`: any value


# Every telling name holds one of these, so a text without them needs no closer look.
NAME_PARTS = ("token", "secret", "pass", "pw", "key", "auth", "credential", "cookie", "sess", "sig", "hook", "jwt")
NAME_PARTS_AT_END = ("pat", "pin", "otp", "sid", "appid", "srf", "bearer")

# These patterns read a name in the form `lower_case_words`.
_HARMLESS = lazy_pattern(
    r"(page|next|prev|previous|continuation|pagination|cursor|sync|resume)_?tokens?$"
    r"|(sort|order|group|partition|cache|object|project|issue|public|publishable|primary|foreign|idempotency|routing"
    r"|row|range|hash|lookup|translation|message|s3)_?keys?$"
    r"|(^|_)(has|is|use|require|requires|show|allow)_|allow_credentials$"
)
_CERTAIN = lazy_pattern(
    r"(passw(or)?d|pass_?phrase|passcode|secret|authorization|(^|_)(pwd?|otp|pin)|(^|db|user|smtp|mail|admin|sql)_?pass"
    r"|(api|access|private|secret|signing|encryption|master|subscription)_?key"
    r"|(access|refresh|(^|_)id|auth|api|session|bearer|bot|[cx]srf|security|private)_?token)s?$"
)
_LIKELY = lazy_pattern(r"(token|credential|jwt|cookie|[cx]srf|_key|(^|_)(pass|pat|auth|cred|sig|appid|bearer))s?$")
_FAINT = lazy_pattern(r"(keys?|signature|session|sess(ion)?_?id|(^|_)sid|auth(orization)?_code)$")
_NEUTRAL_ENDING = lazy_pattern(r"(_(value|base|hash|string|text|b64|base64|hex|pem|confirm|confirmation|v?\d+))+$")
# The last word of a variable that tells of a secret, or of something else that looks generated, and holds none.
_DESCRIPTIVE = lazy_pattern(
    r"(^|_)(file|path|dir|home|name|id|type|kind|mode|method|header|prefix|ttl|timeout|limit|length|size|count|region"
    r"|host|sock|url|uri|endpoint|user|username|model|version|sha|sha256|commit|ref|digest|checksum|enabled|owner)s?$"
)
_STAGE = lazy_pattern(r"_(prod|production|staging|dev|test|live|sandbox|local|old|new|primary|secondary)$")
_HOLDING_THE_SECRET = ("access", "refresh", "value")
_ABOUT_A_SECRET = lazy_pattern(
    r"(^|_)(at|date|time|expires|expiry|created|updated|label|title|email|scope|status|format|pattern|example|default)s?$"
)
_SET_BY_CI = ("GITHUB_", "RUNNER_", "CI_", "BUILD_", "GIT_", "SSH_", "XDG_", "LC_", "PYTEST_")

_SWITCH = r"true|false|yes|no|on|off|null|nil|none"
# What stands where a secret might: a word of a schema, a mark, a template, or the name of a header.
_STANDS_IN = lazy_pattern(
    rf"(?is){_SWITCH}|undefined|string|required|optional|invalid|missing|[*x.•$-]+|.*(_REDACTED_|\*\*\*).*"
    r"|(?=.*\{\{).*\}\}.*|\$(\{.*\}|\(.*\)|(?-i:[A-Z_]+))|<[\w -]+>|%[sv]|(x-[a-z-]*)?(api|access|auth)[-_]?(key|token)"
)
_MESSAGE = lazy_pattern(
    r"(?i)((the|this|your|a|an|password|secret|token|api|key|field|value) )*"
    r"(is|must|should|cannot|can't|does|not|too|required|invalid|incorrect|missing|wrong)( [\w ,.'-]*)?"
)
_PATH = lazy_pattern(r"(~|\.{1,2})?/([a-z0-9_/ -]*|[\w/ -]*\.[\w./ -]+)|[\w/-]+\.[a-z]{2,4}")
_PLAIN_WORDS = lazy_pattern(r"(?:(?:[A-Z]?[a-z]++|[A-Z]++|\d++)(?:[-_./:]|$))++|(?:[A-Z]?[a-z]{3,}+)++")
_WORD = lazy_pattern(r"[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|\d{1,15}")
_NUMBERED_WORD = lazy_pattern(r"[A-Za-z]+\d+|\d+[A-Za-z]+")
_CONTRACT_ADDRESS = lazy_pattern("0x[0-9A-Fa-f]{40}")
_CHUNK = lazy_pattern("[A-Za-z0-9]{12,}")


@lru_cache(maxsize=4096)
def hint_of_field(name: str) -> Hint:
    """The hint in the name of a JSON field or an XML element."""
    words = _NEUTRAL_ENDING.sub("", _lower_case_words(name))
    if _HARMLESS.search(words):
        return Hint.NONE
    for pattern, hint in ((_CERTAIN, Hint.CERTAIN), (_LIKELY, Hint.LIKELY), (_FAINT, Hint.FAINT)):
        if pattern.search(words):
            return hint
    return Hint.NONE


def hint_of_parameter(name: str) -> Hint:
    """The hint in the name of a query key or a form field, where `key` mostly is an API key."""
    hint = hint_of_field(name)
    return Hint.LIKELY if hint is Hint.FAINT else hint


def hint_in_group(name: str, of_group: Hint) -> Hint:
    """The hint for a field of an object with a telling name. Under `tokens`, most fields may describe a coin."""
    words = _lower_case_words(name)
    if words in _HOLDING_THE_SECRET:
        return Hint.LIKELY
    is_about_it = _DESCRIPTIVE.search(words) or _ABOUT_A_SECRET.search(words)
    return Hint.LIKELY if of_group is Hint.CERTAIN and not is_about_it else Hint.NONE


def hint_of_header(name: str) -> Hint:
    return Hint.CERTAIN if hint_of_field(name) else Hint.NONE


def hint_of_cookie(name: str) -> Hint:
    return Hint.CERTAIN if hint_of_field(name) or "sess" in name.lower() else Hint.LIKELY


@lru_cache(maxsize=4096)
def hint_of_variable(name: str) -> Hint:
    """The hint in the name of an environment variable, whose telling word may stand anywhere: `API_KEY_STAGING`."""
    words = _STAGE.sub("", _lower_case_words(name))
    if name in ("PWD", "OLDPWD") or _HARMLESS.search(words):
        return Hint.NONE
    if re.search("(pass|token)$", words):
        return Hint.CERTAIN
    if hint := hint_of_parameter(words):
        return hint
    if _DESCRIPTIVE.search(words):
        return Hint.NONE
    parts = words.split("_")
    beginnings = ("_".join(parts[:count]) for count in range(1, len(parts)))
    strongest = max(map(hint_of_field, beginnings), default=Hint.NONE)
    return min(strongest, Hint.LIKELY)


def is_credential_header(name: str) -> bool:
    return hint_of_header(name) is Hint.CERTAIN


def is_webhook_name(name: str) -> bool:
    return re.search(r"(web_?|^|_)hooks?($|_)", _lower_case_words(name)) is not None


def is_secret(value: str, hint: Hint) -> bool:
    """Whether a value under a name with this hint is a secret."""
    if hint is Hint.NONE or not value.strip() or _STANDS_IN.fullmatch(value):
        return False
    if hint is Hint.CERTAIN:
        return not (_is_path(value) or (" " in value and _MESSAGE.fullmatch(value)))
    if re.search(r"\s|://", value) or _PATH.fullmatch(value) or _CONTRACT_ADDRESS.fullmatch(value):
        return False
    if _looks_generated(value):
        return True
    if hint is Hint.FAINT or not value.isascii():
        return False
    if _PLAIN_WORDS.fullmatch(value):
        return len(value) >= 6 and _words_are_secret(value)
    return len(value) >= (6 if re.search("[a-z].*[0-9]|[0-9].*[a-z]", value) else 8)


def is_switch_or_path(value: str) -> bool:
    """Whether a variable only turns something on, counts something or says where a secret is."""
    return _is_path(value) or re.fullmatch(rf"(?i){_SWITCH}|\d{{0,5}}", value) is not None


def is_symbol_of_coin(name: str, value: str) -> bool:
    """Whether a variable is like `QUOTE_TOKEN=USDC`."""
    return name.lower().endswith("token") and re.fullmatch("[A-Z]{3,5}", value) is not None


def is_named_secret(name: str, value: str) -> bool:
    """Whether a variable's name makes its whole value a secret, even one that a person made up of words."""
    hint = hint_of_variable(name)
    if hint is Hint.NONE or "cookie" in name.lower():
        return False
    if hint is Hint.CERTAIN:
        return True
    if (
        len(value) < (8 if is_word(value) else 6)
        or "://" in value
        or _PATH.fullmatch(value)
        or _STANDS_IN.fullmatch(value)
    ):
        return False
    last_word = _NEUTRAL_ENDING.sub("", _STAGE.sub("", _lower_case_words(name))).rpartition("_")[2]
    is_login = last_word == "auth" and ":" in value
    return is_login or last_word in ("key", "keys", "pat", "credential", "credentials", "creds")


def is_unnamed_secret(name: str, value: str) -> bool:
    """Whether a variable holds a key although its name does not say so."""
    if name.startswith(_SET_BY_CI) or _DESCRIPTIVE.search(_lower_case_words(name)):
        return False
    return re.fullmatch(r"[\w+=-][\w+/=.-]+", value) is not None and is_random(value)


def is_random(text: str) -> bool:
    """Whether a text holds a long run that mixes both cases and digits, or a longer one of hex digits."""
    for chunk in _CHUNK.findall(text):
        has_both_cases = chunk not in (chunk.lower(), chunk.upper())
        if not (chunk.isalpha() or chunk.isdigit()) and (has_both_cases or len(chunk) >= 32):
            return True
    return False


def is_word(text: str) -> bool:
    """Whether a text could as well be an ordinary word or number."""
    return _WORD.fullmatch(text) is not None


def _is_path(value: str) -> bool:
    return value.startswith(("/", "./", "~/")) and _PATH.fullmatch(value) is not None


def _looks_generated(value: str) -> bool:
    """Whether a value holds a run of letters and digits that nobody would choose as a name."""
    for chunk in re.findall("[A-Za-z0-9]{8,}", value):
        is_mixed = not (chunk.isalpha() or chunk.isdigit())
        if len(chunk) >= 24 or (is_mixed and (len(chunk) >= 12 or not _NUMBERED_WORD.fullmatch(chunk))):
            return True
    return False


def _words_are_secret(value: str) -> bool:
    """`wrapped-bitcoin` and `PROJ-1234` name things, while `my-secret-token` and `tok-48213977` were made up."""
    says_so = re.search("(?i)secret|token|pass|key", value) and not is_word(value)
    has_serial = re.search(r"[a-z].*\d{4}|\d{9}", value)
    return (
        bool(says_so or has_serial)
        or len(value) >= (14 if value.isalpha() else 20)
        or len(re.findall("[a-z]+[-_]", value)) >= 2
    )


def _lower_case_words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()
