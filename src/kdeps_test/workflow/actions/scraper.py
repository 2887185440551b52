"""`scraper`: a page, or the text of the parts that a CSS selector picks. No field is interpolated."""

from typing import Annotated, Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.values import to_text
from kdeps_test.workflow.actions import redirects, urls
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import duration, prefixed, with_json
from kdeps_test.workflow.actions.layouts import Scanned, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.expr.html_selection import selected_text
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.outbound.calls import Call, TransportError

DEFAULT_TIMEOUT = 30 * SECOND


@frozen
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
    content = selected_text(to_text(reply.body), selector, action.locate("selector"))
    return with_json({"content": content, "url": url, "status": reply.status})


TYPE = ResourceType(layout_of(Scraper), run)
