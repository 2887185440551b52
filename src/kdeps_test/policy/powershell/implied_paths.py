"""Paths that a cmdlet uses although none of its path parameters names them."""

import re
from collections.abc import Callable

from kdeps_test.policy.commands.analysis import Kind, Word
from kdeps_test.policy.commands.references.finder import file_url_path
from kdeps_test.policy.platforms.drives import has_drive
from kdeps_test.policy.powershell.cmdlet_call import CmdletCall
from kdeps_test.policy.powershell.cmdlets import Use
from kdeps_test.policy.powershell.drives import use_path, use_unknown_path
from kdeps_test.policy.powershell.syntax import tree
from kdeps_test.policy.powershell.words import cmdlet_word, word_of

_LINK_TYPES = ("symboliclink", "junction", "hardlink")
_REMOTE_SCHEMES = ("http://", "https://", "ftp://")
_FILE_URL = re.compile(r"file:(?://(?P<host>[^/?#]*))?(?P<path>.*)", re.IGNORECASE | re.DOTALL)


def _get_child_item(call: CmdletCall) -> None:
    if call.binding and not call.binding.paths() and not call.is_piped:
        use_path(Word(Kind.FIXED, ".", call.source), Use.LIST, call.scope)


def _rename_item(call: CmdletCall) -> None:
    old = call.literal("Path", "LiteralPath")
    for node in call.values("NewName"):
        new = tree.literal_of(node)
        if old is None or new is None:
            use_unknown_path(Use.WRITE, node.source, call.scope)
        else:
            path = new if call.scope.namespace.is_absolute(new) else _folder_of(old, call) + new
            use_path(Word(Kind.FIXED, path, node.source), Use.WRITE, call.scope)


def _folder_of(path: str, call: CmdletCall) -> str:
    """The path up to its last name, with the separator or the drive's colon."""
    slashed = call.scope.namespace.with_slashes(path).rstrip("/")
    end = slashed.rfind("/") if "/" in slashed else slashed.rfind(":")
    return path[: end + 1]


def _new_item(call: CmdletCall) -> None:
    folders = [tree.literal_of(node) for node in call.values("Path")] or ["."]
    for node in call.values("Name"):
        name = tree.literal_of(node)
        for folder in folders:
            if name is None:
                use_unknown_path(Use.WRITE, node.source, call.scope)
            elif folder is None:
                use_path(Word(Kind.SINGLE, f"*/{name}", node.source), Use.WRITE, call.scope)
            else:
                use_path(Word(Kind.FIXED, f"{folder}/{name}", node.source), Use.WRITE, call.scope)
    item_type = call.literal("ItemType")
    if item_type is None or item_type.lower() in _LINK_TYPES:
        for node in call.values("Value"):
            use_path(cmdlet_word(node, call.scope), Use.READ, call.scope)


def _web_request(call: CmdletCall) -> None:
    for node in call.values("Uri"):
        uri = tree.literal_of(node)
        if uri is not None:
            use_path(Word(Kind.FIXED, _local_path(uri.strip()), node.source), Use.READ, call.scope)
        elif not _is_visibly_remote(node):
            use_unknown_path(Use.READ, node.source, call.scope)
    for node in call.values("Form"):
        if not _is_table_of_words(node):  # a file among its values would be uploaded
            use_unknown_path(Use.READ, node.source, call.scope)


def _local_path(uri: str) -> str:
    """The file that a URI names; empty if it names none."""
    slashed = uri.replace("\\", "/")
    if has_drive(uri) or slashed.startswith("//"):
        return uri
    url = _FILE_URL.fullmatch(slashed)
    if not url:
        return ""
    host = url["host"] or ""
    path = url["path"]
    if has_drive(f"{host}/"):
        path = f"/{host}{path}"
    elif host and host.lower() != "localhost":
        path = f"//{host}{path}"
    elif not path.startswith("/"):
        path = f"/{path}"
    return file_url_path(f"file://{path}")


def _is_visibly_remote(uri: tree.Syntax) -> bool:
    start = uri.parts[0] if isinstance(uri, tree.Template) else None
    return isinstance(start, str) and start.lower().startswith(_REMOTE_SCHEMES)


def _is_table_of_words(form: tree.Syntax) -> bool:
    if not isinstance(form, tree.HashTable):
        return False
    return not any(word_of(tree.sole_expression(entry.value)).spread for entry in form.entries)


IMPLIED_PATHS: dict[str, Callable[[CmdletCall], None]] = {
    "get-childitem": _get_child_item,
    "rename-item": _rename_item,
    "new-item": _new_item,
    "invoke-webrequest": _web_request,
    "invoke-restmethod": _web_request,
}
