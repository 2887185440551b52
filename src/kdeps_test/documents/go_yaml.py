"""Where yaml.v3, kdeps' reader, parts from libyaml, which it was ported from and which we use."""

from __future__ import annotations

import base64
import re

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError

# The two disagree on the escapes \' and \/, but only the parser can tell an escape from a plain backslash.
# So each becomes the escape \a and a noncharacter, which shows in the value how it was read.
_MARK = "\ufdd0"


def mark_escapes(text: str) -> str:
    return re.sub(r"\\(?=['/])", rf"\\a{_MARK}", text)


def scalar_text(node: Node, tag: str | None, in_flow: bool) -> str:
    """The text of a scalar from marked input. Raises what yaml.v3 refuses."""
    text = node.text
    if in_flow and not node.style and "?" in text:
        message = "kdeps' YAML reader cannot read an unquoted `?` inside `[ ]` or `{ }`"
        raise InputError(message, node.location, "put the text in quotes", "syntax")
    if _MARK in text:
        if f"\a{_MARK}/" in text:
            raise InputError("kdeps' YAML reader has no escape `\\/`", node.location, "remove the backslash", "syntax")
        text = re.sub(f"[a\a]{_MARK}", "", text)
    if tag != "tag:yaml.org,2002:binary":
        return text
    try:
        return base64.b64decode(text.replace("\n", ""), validate=True).decode(errors="surrogateescape")
    except ValueError:
        raise InputError("this !!binary value is not base64", node.location, "remove the tag", "syntax") from None
