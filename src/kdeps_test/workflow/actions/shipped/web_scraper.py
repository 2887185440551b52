"""`web_scraper`: a page as Markdown text."""

import re
import warnings
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.values import to_text
from kdeps_test.workflow.actions import redirects, urls
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import prefixed
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.outbound.calls import USER_AGENT, Call, TransportError

TIMEOUT_SECONDS = 60
_UNSEEN = ("head", "script", "style", "noscript", "template", "svg")
_BLOCKS = (
    "p", "div", "section", "article", "main", "header", "footer", "nav", "aside", "ul", "ol", "table", "form", "figure",
)  # fmt: skip
# What stands before and after the text of an element.
_MARKS = {
    **dict.fromkeys(_BLOCKS, ("\n\n", "\n\n")),
    **{f"h{level}": (f"\n\n{'#' * level} ", "\n\n") for level in range(1, 7)},
    **dict.fromkeys(["b", "strong"], ("**", "**")),
    **dict.fromkeys(["i", "em"], ("*", "*")),
    **dict.fromkeys(["td", "th"], ("", " ")),
    **dict.fromkeys(["br", "tr"], ("\n", "")),
    "code": ("`", "`"),
    "li": ("\n- ", ""),
    "blockquote": ("\n\n> ", "\n\n"),
}


@frozen
class Page:
    url: str = ""


def run(action: Action[Page], context: ActionContext) -> str:
    url = action.spec.url
    if not url:
        raise ResourceError("web_scraper: url is required")
    with prefixed("web_scraper"):
        target = urls.normalise(url)
    call = Call("GET", target, {"User-Agent": USER_AGENT}, None, TIMEOUT_SECONDS, action.locate("url"))
    try:
        reply = redirects.follow(call, context.runtime)
    except TransportError as error:
        raise ResourceError(f"web_scraper: {error}", call.location) from error
    if reply.status >= 400:
        raise ResourceError(f"web_scraper: HTTP {reply.status} {reply.reason} from {url}", call.location)
    page = to_text(reply.body)
    is_markup = "html" in reply.headers.get("Content-Type", "") or page.lstrip().startswith("<")
    return _markdown(page) if is_markup else page


def _markdown(page: str) -> str:
    import bs4  # noqa: PLC0415 - slow to import, and few workflows need it

    with warnings.catch_warnings(action="ignore"):  # its advice on pages that look like XML or a file name
        document = bs4.BeautifulSoup(page, "html5lib")
    pieces: list[str] = []
    if document.title:
        pieces.append(f"# {document.title.get_text().strip()}\n\n")
    pending: list[Any] = [document]  # nodes, and the texts that close their parents
    while pending:
        node = pending.pop()
        if type(node) is str:
            pieces.append(node)
        elif type(node) is bs4.element.NavigableString:
            pieces.append(re.sub(r"\s+", " ", node))
        elif isinstance(node, bs4.Tag) and node.name == "pre":
            pieces.append(f"\n\n```\n{node.get_text().rstrip()}\n```\n\n")
        elif isinstance(node, bs4.Tag) and node.name not in _UNSEEN:
            is_link = node.name == "a" and node.get("href")
            before, after = ("[", f"]({node['href']})") if is_link else _MARKS.get(node.name, ("", ""))
            pieces.append(before)
            pending += [after, *reversed(node.contents)]
    lines = [line.rstrip() for line in "".join(pieces).split("\n")]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


COMPONENT = ShippedComponent("web_scraper", layout_of(Page), run)
