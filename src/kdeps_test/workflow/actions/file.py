"""`file`: reading, writing and listing. No field of the built-in type is evaluated."""

import base64
import os
import re
import shutil
import stat
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.printing import quote
from kdeps_test.golang.times import LOCAL, Time
from kdeps_test.golang.values import MapList, StringList, to_bytes, to_text
from kdeps_test.workflow.actions import filesystem, patches
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import not_built, prefixed
from kdeps_test.workflow.actions.filesystem import Disk, system_call
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action

Fields = dict[str, Any]


@frozen
class File:
    operation: str = ""
    path: str = ""
    source: str = ""
    content: str = ""
    patch: str = ""
    encoding: str = ""
    pattern: str = ""
    mode: str = ""
    recursive: bool = False
    backup: bool = False
    dry_run: bool = False
    append_newline: bool = False


Operation = Callable[[Disk, str, File], Fields]


def run(action: Action[File], context: ActionContext) -> Fields:
    return _perform(action, Disk(context.runtime), _OPERATIONS)


def run_component(action: Action[File], context: ActionContext) -> Fields:
    return _perform(action, Disk(context.runtime), _COMPONENT_OPERATIONS)


def _perform(action: Action[File], disk: Disk, operations: Mapping[str, Operation]) -> Fields:
    spec, operation = action.spec, action.spec.operation
    if not operation:
        raise ResourceError("file: operation is required")
    if operation not in operations:
        raise ResourceError(f"file: unsupported operation {quote(operation)}", action.locate("operation"))
    transfers = operation in ("copy", "move")
    required = {"source": spec.source, "path (destination)": spec.path} if transfers else {"path": spec.path}
    for name, value in required.items():
        if not value:
            raise ResourceError(f"file: {name} is required for {operation} operation")
    subject = {"source": spec.source, "dest": spec.path} if transfers else {"path": spec.path}
    return {"success": True, **subject, **operations[operation](disk, spec.path, spec)}


def _read(disk: Disk, path: str, spec: File) -> Fields:
    data = disk.read(path)
    encoding = "base64" if spec.encoding == "base64" else "text"
    content = to_text(base64.b64encode(data) if encoding == "base64" else data)
    lines = StringList(content.split("\n"))
    return {"content": content, "encoding": encoding, "exists": True, "size": len(data), "lines": lines}


def _write(disk: Disk, path: str, spec: File) -> Fields:
    with prefixed("file: failed to create parent directory"):
        disk.make_folders(os.path.dirname(path))
    data, existed = _content(spec), disk.exists(path)
    if spec.dry_run:
        return {"dryRun": True, "written": False, "size": len(data), "exists": existed}
    backup = _back_up(disk, path) if spec.backup and existed else None
    mode = _mode(spec, 0o644)
    with prefixed("file: failed to write"):
        disk.save(path, data, "wb", mode)
    return {
        "written": True,
        "size": len(data),
        "exists": existed,
        "mode": filesystem.mode_text(mode),
        "backup": backup is not None,
        "backupPath": backup,
    }


def _append(disk: Disk, path: str, spec: File) -> Fields:
    data = _content(spec)
    if spec.dry_run:
        return {"dryRun": True, "appended": False, "size": len(data)}
    with prefixed("file: failed to append"):
        disk.save(path, data, "ab", 0o600)
    return {"appended": True, "size": len(data)}


def _patch(disk: Disk, path: str, spec: File, *, strict: bool = False) -> Fields:
    patch = spec.patch
    if not patch:
        raise ResourceError("file: patch content is required for patch operation")
    with prefixed("file: failed to read target file for patch"):
        original = to_text(disk.read(path))
    with prefixed("file: patch failed"):
        patched = patches.apply(original, patch, strict=strict)
    lines = patch.count("\n") + 1
    if spec.dry_run:
        return {"dryRun": True, "patched": False, "patchLines": lines}
    if spec.backup:
        _back_up(disk, path)
    with prefixed("file: failed to write patched file"):
        disk.save(path, to_bytes(patched), "wb", 0o600)
    return {"patched": True, "patchLines": lines}


def _list(disk: Disk, path: str, spec: File, *, reaches_nested: bool = False) -> Fields:
    with prefixed("file: cannot access path"):
        is_folder = stat.S_ISDIR(disk.stat(path).st_mode)
    if not is_folder:
        paths = [path]
    elif spec.recursive and reaches_nested:
        paths = _nested_paths(disk, path, spec.pattern)
    else:
        paths = [filesystem.join(path, name) for name in _listed_names(disk, path, spec)]
    entries = [
        {"name": os.path.basename(each), "path": each, **_facts(disk, each)} for each in paths if disk.exists(each)
    ]
    return {"entries": MapList(entries), "count": len(entries)}


def _listed_names(disk: Disk, folder: str, spec: File) -> list[str]:
    """kdeps seeks a nested name in the top folder: it is lost, or doubles a top entry of the same name."""
    with prefixed("file: failed to list directory"), system_call("open", folder):
        names = os.listdir(disk.locate(folder))
    matches = filesystem.name_matcher(spec.pattern)
    if spec.recursive:
        names = [os.path.basename(path) for path, _ in disk.walk(folder)][1:]
        if names and not matches:
            raise ResourceError("file: failed to list directory: syntax error in pattern")
    return sorted(filter(matches, names)) if matches else []


def _nested_paths(disk: Disk, folder: str, pattern: str) -> list[str]:
    matches = filesystem.name_matcher(pattern)
    if matches is None:
        raise ResourceError("file: failed to list directory: syntax error in pattern")
    return [path for path, _ in disk.walk(folder) if path != folder and matches(os.path.basename(path))]


def _exists(disk: Disk, path: str, spec: File) -> Fields:
    return {"exists": True, **_facts(disk, path)} if disk.exists(path) else {"exists": False, "success": False}


def _mkdir(disk: Disk, path: str, spec: File) -> Fields:
    if spec.dry_run:
        return {"dryRun": True, "created": False}
    mode = _mode(spec, 0o755)
    with prefixed("file: failed to create directory"):
        disk.make_folders(path, mode)
    return {"created": True, "mode": filesystem.mode_text(mode)}


def _delete(disk: Disk, path: str, spec: File) -> Fields:
    if not disk.exists(path):
        return {"deleted": False, "reason": "not_found"}
    if spec.dry_run:
        return {"dryRun": True, "deleted": False}
    if os.path.basename(path) == ".":
        raise ResourceError(f"file: failed to delete: RemoveAll {path}: invalid argument")
    with prefixed("file: failed to delete"), system_call("unlinkat", path):
        if os.path.isdir(disk.locate(path)) and not os.path.islink(disk.locate(path)):
            shutil.rmtree(disk.locate(path))
        else:
            os.unlink(disk.locate(path))
    return {"deleted": True}


def _copy(disk: Disk, path: str, spec: File) -> Fields:
    if spec.dry_run:
        return {"dryRun": True, "copied": False}
    source = spec.source
    with prefixed("file: source not accessible"):
        kind = "directory" if stat.S_ISDIR(disk.stat(source).st_mode) else "file"
    with prefixed(f"file: failed to copy {kind}"):
        for original, status in list(disk.walk(source)):
            copy = filesystem.join(path, os.path.relpath(disk.locate(original), disk.locate(source)))
            if stat.S_ISDIR(status.st_mode):
                disk.make_folders(copy)
            else:
                _copy_file(disk, original, copy)
    return {"copied": True}


def _move(disk: Disk, path: str, spec: File, *, makes_folders: bool = False) -> Fields:
    source = spec.source
    if not disk.exists(source):
        raise ResourceError(f"file: source does not exist: {source}")
    if spec.dry_run:
        return {"dryRun": True, "moved": False}
    parent = os.path.dirname(path) or "."
    if makes_folders and not disk.is_folder(path):
        with prefixed("file: failed to create parent directory"):
            disk.make_folders(parent)
    elif disk.exists(path) or disk.is_folder(source) or not disk.is_folder(parent):
        raise not_built("a move, unless it takes a file to a free name in a folder that exists", None)
    with prefixed("file: failed to move"), system_call("rename", source):
        shutil.move(disk.locate(source), disk.locate(path))
    return {"moved": True}


_OPERATIONS: dict[str, Operation] = {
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
_COMPONENT_OPERATIONS: dict[str, Operation] = {
    **_OPERATIONS,
    "patch": partial(_patch, strict=True),
    "list": partial(_list, reaches_nested=True),
    "move": partial(_move, makes_folders=True),
}


def _content(spec: File) -> bytes:
    data = to_bytes(spec.content)
    return data + b"\n" if spec.append_newline and not data.endswith(b"\n") else data


def _mode(spec: File, default: int) -> int:
    written = spec.mode
    return int(written, 8) & 0o777 if re.fullmatch("[0-7]{1,10}", written) else default


def _facts(disk: Disk, path: str) -> Fields:
    status = disk.stat(path)
    return {
        "isDir": stat.S_ISDIR(status.st_mode),
        "size": status.st_size,
        "mode": filesystem.mode_text(status.st_mode),
        "modTime": str(Time(status.st_mtime_ns, LOCAL)),
    }


def _copy_file(disk: Disk, source: str, target: str) -> None:
    disk.make_folders(os.path.dirname(target))
    disk.save(target, disk.read(source), "wb", 0o666)
    with system_call("chmod", target):
        shutil.copymode(disk.locate(source), disk.locate(target))


def _back_up(disk: Disk, path: str) -> str:
    with prefixed("file: failed to create backup"):
        _copy_file(disk, path, f"{path}.bak")
    return f"{path}.bak"


TYPE = ResourceType(
    layout_of(File),
    run,
    has_success_key=True,
    component=ShippedComponent("file", layout_of(File), run_component, required=("operation",)),
)
