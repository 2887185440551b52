"""Which files below a folder are ours. Their text decides, so that breaking a file cannot hide it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from kdeps_test.config.settings import FILE_NAMES
from kdeps_test.documents import reader
from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.workflow.loading.manifest import PACKAGE_SUFFIX, spellings

Role = Literal["workflow", "policy", "cases", "settings"]

MANIFESTS = spellings("workflow")
CASES_SUFFIXES = (".tests.yaml", ".tests.yml")
_SLIPS_OF_SUFFIX = (".test", "_test", "-test", "_tests", "-tests")
_SUFFIXES = (".yaml", ".yml", ".j2")
_PASSED_OVER = frozenset((".git", "node_modules"))
_ENVIRONMENT_MARKS = frozenset(("pyvenv.cfg", "conda-meta"))
_TELLING_ENDS = (*_SUFFIXES, "pyvenv.cfg")
# Any file may be searched with these, so none may backtrack far.
_KEY = r"""["']?[ \t]*+:[ \t]*+["']?"""
_OUR_VERSION = rf"(?i)apiVersion{_KEY}(?:\n[ \t]++)?[^\s,]{{0,40}}?(kdeps|cyberboar)"
_TESTS = rf"""(?m)^["']?tests{_KEY}"""
_ANCHOR = r"\s*(- |[\w-]+: )?&"
_OTHER_KINDS = ("Agency", "Component", "Resource")


class Candidate(NamedTuple):
    role: Role
    path: Path
    error: InputError | None = None
    template: Path | None = None  # the `.j2` manifest that this one was rendered from


def below(start: Path) -> Iterator[Candidate]:
    pending = [top := str(start)]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = [e for e in listing if e.name.endswith(_TELLING_ENDS) or e.is_dir(follow_symlinks=False)]
        except OSError:
            continue  # git could not have checked a suite out into a folder that we cannot list
        if entries and (folder == top or _ENVIRONMENT_MARKS.isdisjoint([entry.name for entry in entries])):
            pending += [e.path for e in entries if e.is_dir(follow_symlinks=False) and e.name not in _PASSED_OVER]
            yield from _in_folder(folder, {e.name for e in entries if e.name.endswith(_SUFFIXES) and _is_file(e)})


def _is_file(entry: os.DirEntry[str]) -> bool:
    """A link that leads nowhere counts, so that it is reported if it has the name of one of ours."""
    return (os.path.isfile(entry) or not os.path.exists(entry)) if entry.is_symlink() else entry.is_file()


def _in_folder(folder: str, names: set[str]) -> Iterator[Candidate]:
    manifests = (classify(os.path.join(folder, name)) for name in MANIFESTS if name in names)
    if first := next(filter(None, manifests), None):
        templates = (Path(folder, name) for name in MANIFESTS if name in names and name.endswith(".j2"))
        yield first._replace(template=next(templates, None))
    for name in names.difference(MANIFESTS):
        if name in FILE_NAMES:
            yield Candidate("settings", Path(folder, name))
        elif not name.endswith(".j2") and (candidate := classify(os.path.join(folder, name))):
            yield candidate


def classify(file: str, named: bool = False) -> Candidate | None:
    """`named` is for a file given by hand, which need not have the usual name."""
    name = os.path.basename(file)
    if named and name.endswith(PACKAGE_SUFFIX):
        return Candidate("workflow", Path(file))
    try:
        text = text_of(file)
    except OSError as error:
        role: Role | None = "workflow" if name in MANIFESTS else "cases" if name.endswith(CASES_SUFFIXES) else None
        advice = "check where the link leads" if os.path.islink(file) else "check its permissions"
        problem = InputError(f"open {file}: {(error.strerror or '').lower()}", Location(file), advice)
        return role and Candidate(role, Path(file), problem)
    owner = _owner(text, file) if "kdeps" in (lowered := text.lower()) or "cyberboar" in lowered else None
    if owner == "cyberboar":
        return Candidate("policy", Path(file))
    if owner == "kdeps" or (name in MANIFESTS and re.search(rf"targetActionId{_KEY}|\A\s*\Z", text)):
        return _workflow(text, Path(file), is_manifest=named or name in MANIFESTS)
    if (named or name.endswith(CASES_SUFFIXES)) and _holds_cases(text, file):
        return Candidate("cases", Path(file))
    return None


def misnamed_cases(policy: Path) -> Iterator[Candidate]:
    """Cases beside the policy, under a name that nearly pairs them with it."""
    stem = os.path.splitext(policy)[0]
    for file in (stem + slip + extension for slip in _SLIPS_OF_SUFFIX for extension in (".yaml", ".yml")):
        if os.path.isfile(file) and (found := classify(file, named=True)) and found.role == "cases":
            message = f"under this name the file does not pair with {policy.name}, so its cases would never run"
            advice = f"rename it to {policy.stem}.tests.yaml, or name the pair under `policies:` in kdeps-test.yaml"
            yield found._replace(error=InputError(message, Location(file), advice))


def lists_tests(manifest: Path) -> bool:
    """What does not parse may be a template, so there the key is enough."""
    text = text_of(manifest)
    if isinstance(root := _parsed(text, manifest), InputError):
        return bool(re.search(r"\btests\W*:", text))
    return bool((tests := root.get("tests")) and tests.value)


def text_of(file: str | Path) -> str:
    """Only for searching. Without its NULs, a UTF-16 file is found, and then refused for what it is."""
    with open(file, "rb", buffering=0) as stream:
        data = stream.read(min(os.fstat(stream.fileno()).st_size, reader.KDEPS.max_bytes))
    return data.replace(b"\0", b"").decode("utf-8-sig", "ignore").replace("\r", "\n" if b"\n" not in data else "")


def _parsed(text: str, file: str | Path) -> Node | InputError:
    try:
        return reader.parse(text, str(file), reader.KDEPS).root
    except InputError as error:
        return error


def _owner(text: str, file: str) -> str | None:
    """The tool that the file's own `apiVersion` names, rather than one in a comment or an embedded script."""
    if match := re.search(_OUR_VERSION.replace("(?i)", "(?im)^"), text):
        return match[1].lower()
    if not (match := re.search(_OUR_VERSION, re.sub(r"(?m)^[ \t]*#.*", "", text))):
        return None
    root = _parsed(text, file)
    return match[1].lower() if isinstance(root, InputError) or _names(root.get("apiVersion"), match[1]) else None


def _names(version: Node | None, tool: str) -> bool:
    return version is not None and tool in version.text


def _holds_cases(text: str, file: str) -> bool:
    if re.search(rf"(?i)\bexpect{_KEY}(allow|ask|deny)\b", text):
        return True
    has_actions = re.search(rf"(?i)\baction{_KEY}[\s{{\"']*(read|write|list|command|mcp){_KEY}", text)
    return bool(has_actions) or (
        bool(re.search(rf"(?i)\bexpect{_KEY}", text))
        and (bool(re.search(rf"(?i)\baction{_KEY}", text)) or isinstance(_parsed(text, file), InputError))
    )


def _workflow(text: str, path: Path, is_manifest: bool) -> Candidate | None:
    """Under another name than a manifest's, a workflow counts when it has cases or is broken."""
    has_tests = bool(re.search(_TESTS, text))
    kind = re.search(rf"(?m)^kind{_KEY}(\w+)", text)
    if kind and kind[1] in _OTHER_KINDS and not (path.name in MANIFESTS and has_tests):
        return None
    if not is_manifest and (path.parent.name == "resources" or path.stem in ("agency", "component")):
        return None
    misplaced = _misspelt_tests(text, path, has_tests)
    if misplaced or (has_tests and not re.search(r"(?m)^(---|\.\.\.)", text)):
        return Candidate("workflow", path, misplaced)
    root = _parsed(text, path)
    if isinstance(root, InputError):  # a manifest may be a template, which only its loader can judge
        return Candidate("workflow", path, None if is_manifest or has_tests else root)
    misplaced = None if root.get("tests") else _misplaced_tests(text, root)
    return Candidate("workflow", path, misplaced) if is_manifest or misplaced or root.get("tests") else None


def _misspelt_tests(text: str, path: Path, has_tests: bool) -> InputError | None:
    """kdeps ignores a key that it does not know, so a slip in `tests:` would drop every case in silence."""
    for match in re.finditer(rf"""(?m)^["']?([\w-]+){_KEY}""", text):
        # Beside `tests:`, a key that holds an anchor is a place for values that the cases share.
        if _is_slip_of_tests(match[1]) and not (has_tests and re.match(_ANCHOR, text[match.end() : match.end() + 200])):
            return _slip(match[1], _line_at(text, match.start(), path))
    return None


def _misplaced_tests(text: str, root: Node) -> InputError | None:
    """Cases that kdeps would not see, in a workflow whose first document has no `tests`."""
    for key, node in root.children():
        if _is_slip_of_tests(str(key)):
            return _slip(str(key), node.entry_location)
    if later := re.search(_TESTS, text):
        message = "`tests` is in a second YAML document, so the cases under it would never run"
        return InputError(message, _line_at(text, later.start(), root.file), "remove the `---` above it")
    for path, node in root.walk():
        if path[-1:] == ("tests",) and any(case.get("request") for _, case in node.children()):
            message = "`tests` is indented, so the cases under it would never run"
            return InputError(message, node.entry_location, "move it to the margin")
    return None


def _line_at(text: str, offset: int, file: str | Path) -> Location:
    return Location(str(file), text.count("\n", 0, offset) + 1)


def _slip(key: str, location: Location) -> InputError:
    message = f"`{key}` is no key of a workflow, so the cases under it would never run"
    return InputError(message, location, "did you mean `tests`?")


def _is_slip_of_tests(key: str) -> bool:
    if key == "tests":
        return False
    key = key.lower()
    if key.startswith("test") or sorted(key) == sorted("tests"):
        return True
    shorter = {key, *(key[:n] + key[n + 1 :] for n in range(len(key)))} if len(key) <= 6 else set()
    return not shorter.isdisjoint({"tests", "ests", "tsts", "tets", "tess", "test"})
