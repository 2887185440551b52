"""The few forms that nearly all detection rules take, as RE2 expressions."""

from typing import NamedTuple

ALPHABETS = {
    "<A>": "[A-Za-z0-9]",
    "<B>": "[A-Za-z0-9+/]",
    "<E>": r"[\w=-]",
    "<G>": "[0-9A-Ha-h]",
    "<H>": "[0-9A-Fa-f]",
    "<h>": "[0-9a-f]",
    "<l>": "[a-z0-9]",
    "<U>": "[A-Z0-9]",
    "<W>": r"[\w-]",
    "<UUID>": "[0-9A-Fa-f]{8}-(?:[0-9A-Fa-f]{4}-){3}[0-9A-Fa-f]{12}",
}
_STOP = r"""(?:[`'"\s;]|\\[nr]|$)"""
_ASSIGNMENT = r"""[ \t\w.-]{0,20}[\s'"]{0,3}(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)[`'"\s=]{0,5}"""


class Detector(NamedTuple):
    """The credential is the expression's first group that matched, or else the whole match.

    Entropy and exemptions are judged on it too, unless a group is named `judged`.
    """

    id: str
    keywords: str  # in lower case, apart by spaces; one must stand near the match
    expression: str
    entropy: float = 0  # the bits per character that the credential must exceed
    exempt: str = ""  # found in a credential that is only an example


def spelt_out(expression: str) -> str:
    for name, alphabet in ALPHABETS.items():
        expression = expression.replace(name, alphabet)
    return expression


def bounded(token: str) -> str:
    return rf"\b({token})\b"


def stopped(token: str) -> str:
    """After a word boundary, and before a quote, a space, a semicolon or the end."""
    return rf"\b({token}){_STOP}"


def loosened(expression: str) -> str:
    """The expression, for prose: a credential may end at any punctuation, and not only where a shell word would."""
    return expression.replace(_STOP, r"(?:[^\w-]|$)")


def assigned(name: str, value: str) -> str:
    """The value of a variable, field or option with such a name. Case is ignored, but for parts in `exact`."""
    return rf"(?i:[\w.-]{{0,50}}?(?:{name}){_ASSIGNMENT}({value}){_STOP})"


def exact(text: str) -> str:
    return f"(?-i:{text})"


def usual_cases(*words: str) -> str:
    """Each word in lower case, Capitalised or in capitals: no other mixture."""
    return exact("|".join(f"{word}|{word.capitalize()}|{word.upper()}" for word in words))
