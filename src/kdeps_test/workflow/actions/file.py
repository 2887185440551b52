"""`file`: reading, writing and listing. No field is interpolated."""

from __future__ import annotations

import base64
import os
import re
import shutil
import stat
from collections.abc import Callable
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.golang.times import LOCAL, Time
from kdeps_test.golang.values import MapList, StringList, to_bytes, to_text
from kdeps_test.workflow.actions import filesystem, patches
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import not_built, prefixed
from kdeps_test.workflow.actions.filesystem import system_call
from kdeps_test.workflow.model import Action

Fields = dict[str, Any]
_PARENT_MODE = 0o750


def run(action: Action, context: ActionContext) -> dict[str, Any]:
    fields = action.fields
    operation = fields.get("operation")
    if not operation:
        raise ResourceError("file: operation is required")
    if operation not in _OPERATIONS:
        raise ResourceError(f"file: unsupported operation {quote(operation)}", action.locate("operation"))
    transfers = operation in ("copy", "move")
    required = {"source": "source", "path": "path (destination)"} if transfers else {"path": "path"}
    for key, name in required.items():
        if not fields.get(key):
            raise ResourceError(f"file: {name} is required for {operation} operation")
    subject = {"source": fields["source"], "dest": fields["path"]} if transfers else {"path": fields["path"]}
    return {"success": True, **subject, **_OPERATIONS[operation](fields["path"], fields)}


def _read(path: str, fields: Fields) -> Fields:
    data = filesystem.read(path)
    encoding = "base64" if fields.get("encoding") == "base64" else "text"
    content = to_text(base64.b64encode(data) if encoding == "base64" else data)
    lines = StringList(content.split("\n"))
    return {"content": content, "encoding": encoding, "exists": True, "size": len(data), "lines": lines}


def _write(path: str, fields: Fields) -> Fields:
    with prefixed("file: failed to create parent directory"):
        _make_folders(os.path.dirname(path), _PARENT_MODE)
    data, existed = _content(fields), os.path.exists(path)
    if fields.get("dryRun"):
        return {"dryRun": True, "written": False, "size": len(data), "exists": existed}
    backup = _back_up(path) if fields.get("backup") and existed else None
    mode = _mode(fields, 0o644)
    with prefixed("file: failed to write"):
        _save(path, data, "wb", mode)
    return {
        "written": True,
        "size": len(data),
        "exists": existed,
        "mode": filesystem.mode_text(mode),
        "backup": backup is not None,
        "backupPath": backup,
    }


def _append(path: str, fields: Fields) -> Fields:
    data = _content(fields)
    if fields.get("dryRun"):
        return {"dryRun": True, "appended": False, "size": len(data)}
    with prefixed("file: failed to append"):
        _save(path, data, "ab", 0o600)
    return {"appended": True, "size": len(data)}


def _patch(path: str, fields: Fields) -> Fields:
    if not (patch := fields.get("patch")):
        raise ResourceError("file: patch content is required for patch operation")
    with prefixed("file: failed to read target file for patch"):
        original = to_text(filesystem.read(path))
    with prefixed("file: patch failed"):
        patched = patches.apply(original, patch)
    lines = patch.count("\n") + 1
    if fields.get("dryRun"):
        return {"dryRun": True, "patched": False, "patchLines": lines}
    if fields.get("backup"):
        _back_up(path)
    with prefixed("file: failed to write patched file"):
        _save(path, to_bytes(patched), "wb", 0o600)
    return {"patched": True, "patchLines": lines}


def _list(path: str, fields: Fields) -> Fields:
    with prefixed("file: cannot access path"), system_call("stat", path):
        is_folder = stat.S_ISDIR(os.stat(path).st_mode)
    paths = [filesystem.join(path, name) for name in _listed_names(path, fields)] if is_folder else [path]
    entries = [{"name": os.path.basename(each), "path": each, **_facts(each)} for each in paths if os.path.exists(each)]
    return {"entries": MapList(entries), "count": len(entries)}


def _listed_names(folder: str, fields: Fields) -> list[str]:
    """kdeps seeks a nested name in the top folder: it is lost, or doubles a top entry of the same name."""
    with prefixed("file: failed to list directory"), system_call("open", folder):
        names = os.listdir(folder)
    matches = filesystem.name_matcher(fields.get("pattern", ""))
    if fields.get("recursive"):
        names = [os.path.basename(path) for path, _ in filesystem.walk(folder)][1:]
        if names and not matches:
            raise ResourceError("file: failed to list directory: syntax error in pattern")
    return sorted(filter(matches, names)) if matches else []


def _exists(path: str, fields: Fields) -> Fields:
    return {"exists": True, **_facts(path)} if os.path.exists(path) else {"exists": False, "success": False}


def _mkdir(path: str, fields: Fields) -> Fields:
    if fields.get("dryRun"):
        return {"dryRun": True, "created": False}
    mode = _mode(fields, 0o755)
    with prefixed("file: failed to create directory"):
        _make_folders(path, mode)
    return {"created": True, "mode": filesystem.mode_text(mode)}


def _delete(path: str, fields: Fields) -> Fields:
    if not os.path.exists(path):
        return {"deleted": False, "reason": "not_found"}
    if fields.get("dryRun"):
        return {"dryRun": True, "deleted": False}
    if os.path.basename(path) == ".":
        raise ResourceError(f"file: failed to delete: RemoveAll {path}: invalid argument")
    with prefixed("file: failed to delete"), system_call("unlinkat", path):
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            os.unlink(path)
    return {"deleted": True}


def _copy(path: str, fields: Fields) -> Fields:
    if fields.get("dryRun"):
        return {"dryRun": True, "copied": False}
    source = fields["source"]
    with prefixed("file: source not accessible"), system_call("stat", source):
        kind = "directory" if stat.S_ISDIR(os.stat(source).st_mode) else "file"
    with prefixed(f"file: failed to copy {kind}"):
        for original, status in list(filesystem.walk(source)):
            copy = filesystem.join(path, os.path.relpath(original, source))
            if stat.S_ISDIR(status.st_mode):
                _make_folders(copy, _PARENT_MODE)
            else:
                _copy_file(original, copy)
    return {"copied": True}


def _move(path: str, fields: Fields) -> Fields:
    source = fields["source"]
    if not os.path.exists(source):
        raise ResourceError(f"file: source does not exist: {source}")
    if fields.get("dryRun"):
        return {"dryRun": True, "moved": False}
    if os.path.lexists(path) or not os.path.isfile(source) or not os.path.isdir(os.path.dirname(path) or "."):
        raise not_built("a move, unless it takes a file to a free name in a folder that exists", None)
    with prefixed("file: failed to move"), system_call("rename", source):
        shutil.move(source, path)
    return {"moved": True}


_OPERATIONS: dict[str, Callable[[str, Fields], Fields]] = {
    "read": _read,
    "write": _write,
    "append": _append,
    "patch": _patch,
    "list": _list,
    "exists": _exists,
    "mkdir": _mkdir,
    "delete": _delete,
    "copy": _copy,
    "move": _move,
}


def _content(fields: Fields) -> bytes:
    data = to_bytes(fields.get("content", ""))
    return data + b"\n" if fields.get("appendNewline") and not data.endswith(b"\n") else data


def _mode(fields: Fields, default: int) -> int:
    written = fields.get("mode", "")
    return int(written, 8) & 0o777 if re.fullmatch("[0-7]{1,10}", written) else default


def _facts(path: str) -> Fields:
    with system_call("stat", path):
        status = os.stat(path)
    return {
        "isDir": stat.S_ISDIR(status.st_mode),
        "size": status.st_size,
        "mode": filesystem.mode_text(status.st_mode),
        "modTime": str(Time(status.st_mtime_ns, LOCAL)),
    }


def _save(path: str, data: bytes, access: str, mode: int) -> None:
    with system_call("open", path), open(path, access, opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)


def _make_folders(path: str, mode: int) -> None:
    """Unlike `os.makedirs`, this gives the mode to every folder that it makes."""
    missing = []
    while path and not os.path.isdir(path):
        missing.append(path)
        path = os.path.dirname(path)
    for folder in reversed(missing):
        if os.path.isfile(folder):
            raise ResourceError(f"mkdir {folder}: not a directory")
        with system_call("mkdir", folder):
            os.makedirs(folder, mode, exist_ok=True)


def _copy_file(source: str, target: str) -> None:
    _make_folders(os.path.dirname(target), _PARENT_MODE)
    _save(target, filesystem.read(source), "wb", 0o666)
    with system_call("chmod", target):
        shutil.copymode(source, target)


def _back_up(path: str) -> str:
    with prefixed("file: failed to create backup"):
        _copy_file(path, f"{path}.bak")
    return f"{path}.bak"
