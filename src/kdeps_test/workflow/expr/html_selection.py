"""The parts of an HTML page that a CSS selector picks, as Go's libraries pick them."""

from __future__ import annotations

import re
import warnings
from typing import Any

from kdeps_test.errors import NotBuilt
from kdeps_test.frozen import frozen
from kdeps_test.results import Location

_QUOTED = re.compile(r"""\\.|"[^"]*"|'[^']*'""")
_NOSCRIPT = re.compile(r"<noscript>([^<]*+(?:<(?!/?noscript>)[^<]*+)*+)</noscript>")
_ONLY_IN_GO = re.compile(r":(contains|containsOwn|matches|matchesOwn|haschild|input)\b|#=", re.IGNORECASE)
_NOT_IN_GO = re.compile(r":(is|where|scope|any-link|required|optional)\b|:has\(\s*[>+~]", re.IGNORECASE)


@frozen
class Element:
    attributes: dict[str, str]
    text: str  # of all that is inside it, not trimmed


def select(page: str, selector: str, location: Location | None = None) -> list[Element]:
    """The matches in document order. A selector that Go's library cannot read picks nothing."""
    import bs4  # noqa: PLC0415 - slow to import, and few workflows need it
    import soupsieve  # noqa: PLC0415 - likewise

    syntax = _QUOTED.sub("", selector)
    if extension := _ONLY_IN_GO.search(syntax):
        message = f"the selector syntax {extension[0]} is not built in kdeps-test"
        raise NotBuilt(message, location, "use standard CSS")
    if not selector or _NOT_IN_GO.search(syntax):
        return []
    # html5lib builds Go's tree, but for noscript, whose content Go keeps as raw text as both do for noframes.
    markup = _NOSCRIPT.sub(r"<noframes>\1</noframes>", page)
    with warnings.catch_warnings(action="ignore"):  # its advice on pages that look like XML or a file name
        document = bs4.BeautifulSoup(markup, "html5lib", multi_valued_attributes=None)
    for element in document.find_all("noframes"):
        element.name = "noscript"
    try:
        matches = document.select(selector)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        return []

    def text_of(match: Any) -> str:
        return "".join(node for node in match.descendants if type(node) is bs4.element.NavigableString)

    return [
        Element({str(name): str(value) for name, value in match.attrs.items()}, text_of(match)) for match in matches
    ]


def selected_text(page: str, selector: str, location: Location | None = None) -> str:
    """The matches' texts on lines of their own, with only the whole trimmed. An empty selector gives the page."""
    if not selector:
        return page
    return "\n".join(element.text for element in select(page, selector, location)).strip()
