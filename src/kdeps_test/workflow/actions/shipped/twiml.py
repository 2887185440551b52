"""`twiml`: a telephone provider's XML, from a list of verbs such as `{say: Hello}` or `{dial: {number: "1"}}`."""

from collections.abc import Iterator, Sequence
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.golang.printing import plain_print
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import not_built
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.model import Action

_HEADER = '<?xml version="1.0" encoding="UTF-8"?>'
_ELEMENTS = (
    "say", "play", "gather", "dial", "number", "sip", "client", "record", "hangup", "reject", "redirect", "pause",
    "message",
)  # fmt: skip
_CONTENT_KEYS = ("text", "url")
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;", "\n": "&#xA;", "\r": "&#xD;", "\t": "&#x9;"}
)


@frozen
class Verbs:
    verbs: Sequence[Any] = ()


def run(action: Action[Verbs], context: ActionContext) -> dict[str, str]:
    lines = _element("response", {"verbs": list(action.spec.verbs)})
    return {"twiml": "\n".join([_HEADER, *lines])}


def _verb(entry: Any) -> Iterator[str]:
    if not (isinstance(entry, dict) and len(entry) == 1 and next(iter(entry)).lower() in _ELEMENTS):
        raise not_built(f"the twiml verb {plain_print(entry)}, which is not a map with one verb as its key", None)
    [(name, settings)] = entry.items()
    if not isinstance(settings, dict):
        settings = {} if settings in (None, True) else {"text": settings}
    return _element(name, settings)


def _element(name: str, settings: dict[str, Any]) -> Iterator[str]:
    """The lines of an element. A setting is its text, an inner verb, a list of inner `verbs`, or an attribute."""
    attributes, text = "", ""
    inner: list[str] = []
    for key, value in settings.items():
        if key in _CONTENT_KEYS:
            text = plain_print(value).translate(_ESCAPES)
        elif key == "verbs" and isinstance(value, list):
            inner += (line for entry in value for line in _verb(entry))
        elif key in _ELEMENTS:
            inner += _verb({key: value})
        else:
            attributes += f' {key}="{plain_print(value).translate(_ESCAPES)}"'
    tag = name.capitalize()
    if inner:
        yield f"<{tag}{attributes}>{text}"
        yield from (f"  {line}" for line in inner)
        yield f"</{tag}>"
    else:
        yield f"<{tag}{attributes}>{text}</{tag}>"


COMPONENT = ShippedComponent("twiml", layout_of(Verbs), run)
