"""`scraper`: a page, or the text of the parts that a CSS selector picks. No field is interpolated."""

import re
import warnings
from dataclasses import dataclass
from typing import Annotated, Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.values import to_text
from kdeps_test.workflow.actions import redirects, urls
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import duration, not_built, prefixed, with_json
from kdeps_test.workflow.actions.layouts import Scanned, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.outbound.calls import Call, TransportError

DEFAULT_TIMEOUT = 30 * SECOND
_QUOTED = re.compile(r"""\\.|"[^"]*"|'[^']*'""")
_NOSCRIPT = re.compile(r"<noscript>([^<]*+(?:<(?!/?noscript>)[^<]*+)*+)</noscript>")
_ONLY_IN_GO = re.compile(r":(contains|containsOwn|matches|matchesOwn|haschild|input)\b|#=", re.IGNORECASE)
_NOT_IN_GO = re.compile(r":(is|where|scope|any-link|required|optional)\b|:has\(\s*[>+~]", re.IGNORECASE)


@dataclass(frozen=True)
class Scraper:
    url: Annotated[str, Scanned()] = ""
    selector: str = ""
    timeout: str = ""


def run(action: Action[Scraper], context: ActionContext) -> dict[str, Any]:
    url, selector = action.spec.url, action.spec.selector
    if not url:
        raise ResourceError("scraper: url is required")
    with prefixed(f"scraper: failed to create request for {url}"):
        target = urls.normalise(url)
    timeout = max(duration(action.spec.timeout) or DEFAULT_TIMEOUT, 0) / SECOND
    call = Call("GET", target, {"User-Agent": "Go-http-client/1.1"}, None, timeout, action.locate("url"))
    try:
        reply = redirects.follow(call, context.runtime)
    except TransportError as error:
        if error.reading:
            step = "parse HTML" if selector else "read response body"
            raise ResourceError(f"scraper: failed to {step}: {error.cause}") from error
        raise ResourceError(f"scraper: failed to fetch {url}: {error}", call.location) from error
    page = to_text(reply.body)
    return with_json({"content": _select(page, action) if selector else page, "url": url, "status": reply.status})


def _select(page: str, action: Action[Scraper]) -> str:
    """A selector that Go's library cannot read picks nothing."""
    import bs4  # slow to import, and few workflows need it
    import soupsieve  # likewise

    selector = action.spec.selector
    syntax = _QUOTED.sub("", selector)
    if extension := _ONLY_IN_GO.search(syntax):
        raise not_built(f"the selector syntax {extension[0]}", action.locate("selector"))
    if _NOT_IN_GO.search(syntax):
        return ""
    # html5lib builds Go's tree, but for noscript, whose content Go keeps as raw text as both do for noframes.
    with warnings.catch_warnings(action="ignore"):  # its advice on pages that look like XML or a file name
        document = bs4.BeautifulSoup(_NOSCRIPT.sub(r"<noframes>\1</noframes>", page), "html5lib")
    for element in document.find_all("noframes"):
        element.name = "noscript"
    try:
        matches = document.select(selector)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        return ""
    texts = ((node for node in match.descendants if type(node) is bs4.element.NavigableString) for match in matches)
    return "\n".join(map("".join, texts)).strip()


TYPE = ResourceType(layout_of(Scraper), run)
