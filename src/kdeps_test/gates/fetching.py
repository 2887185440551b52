"""Fetches the base commit into a scratch repository, so that the checkout's `.git` stays as it is."""

from __future__ import annotations

import base64
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.gates.base_commit import OR_OPT_OUT
from kdeps_test.secrets.known import Secrets
from kdeps_test.system.git import git, git_output

FETCH_SECONDS = 120
_DEEPEN = f"give actions/checkout `fetch-depth: 2`, {OR_OPT_OUT}"
_WHOLE_HISTORY = f"give actions/checkout `fetch-depth: 0`, {OR_OPT_OUT}"
_UNFILTER = f"give actions/checkout `fetch-depth: 2`, and neither `filter` nor `sparse-checkout`; {OR_OPT_OUT}"
_NO_CREDENTIALS = "the checkout kept no credentials, as with `persist-credentials: false` or a runner before 2.329.0"
_REFUSAL = re.compile(r"could not read (Username|Password)|Authentication failed|error: 40[134]|not found")
_SSH_ADDRESS = re.compile(r"ssh://|[^/:]+:(?!//)")


def repository_with(commit: str, checkout: Path, scratch: Path, secrets: Secrets) -> Path:
    """The checkout if it has all of the commit's files, and else `scratch`, into which the commit is fetched.

    Raises `InputError`. `secrets` learns the checkout's credentials.
    """
    is_partial = bool(_config(checkout, "--get-regexp", r"^remote\..*\.promisor$|^extensions\.partialclone$"))
    if _has_commit(checkout, commit, is_partial):
        return checkout
    object_format = _answer(checkout, "rev-parse", "--show-object-format")
    scratch.mkdir()
    git_output(scratch, "init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
    if not is_partial:  # a partial clone would claim files that it lacks, and the server would not send them
        _borrow_objects(checkout, scratch)
    if failure := _fetch(commit, checkout, scratch, secrets):
        advice = _UNFILTER if is_partial else _advice_for_depth(checkout, commit)
        raise InputError(f"nothing was compared, since the base {commit[:7]} cannot be fetched: {failure}", help=advice)
    return scratch


def _advice_for_depth(checkout: Path, commit: str) -> str:
    is_parent = f"\nparent {commit}\n".encode() in git(checkout, "cat-file", "commit", "HEAD").stdout
    return _DEEPEN if is_parent else _WHOLE_HISTORY


def _has_commit(checkout: Path, commit: str, is_partial: bool) -> bool:
    if not is_partial:
        return git(checkout, "cat-file", "-e", f"{commit}^{{tree}}").returncode == 0
    listing = git(checkout, "rev-list", "--objects", "--no-walk", "--missing=print", commit)
    return listing.returncode == 0 and bool(listing.stdout) and not re.search(rb"(?m)^\?", listing.stdout)


def _borrow_objects(checkout: Path, scratch: Path) -> None:
    """Let the scratch repository use the checkout's objects, so that only the difference travels."""
    common = checkout / _answer(checkout, "rev-parse", "--git-common-dir")
    (scratch / "objects/info/alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
    with suppress(FileNotFoundError):
        shutil.copyfile(common / "shallow", scratch / "shallow")
    git(scratch, "--git-dir=.", "update-ref", "refs/heads/checkout", _answer(checkout, "rev-parse", "HEAD"))


def _fetch(commit: str, checkout: Path, scratch: Path, secrets: Secrets) -> str:
    """Gives the reason for a failure, or nothing."""
    url = _answer(checkout, "remote", "get-url", "origin")
    if not url:
        return "the checkout has no remote named origin"
    secrets.add_address(url)
    http = _http_settings(checkout, url)
    header = http.get("http.extraheader", "")
    _learn_header(header, secrets)
    # In variables, since every user of the machine can read a command line.
    environ = _as_variables({"remote.origin.url": url, **http}) | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--depth=1", "origin", commit]
    try:
        done = git(checkout, f"--git-dir={scratch}", *fetch, environ=environ, timeout=FETCH_SECONDS)
    except subprocess.TimeoutExpired:
        return f"the server gave no answer in {FETCH_SECONDS} s"
    if done.returncode == 0:
        return ""
    # Other lines can be a trace of the requests, headers included.
    said = "; ".join(re.findall(r"(?m)^(?:fatal|error): (.*?)\s*$", done.stderr.decode(errors="replace"))[:1])
    said = re.sub(r"(?<=://)[^/\s]*@", "", said) or "git failed"
    if _SSH_ADDRESS.match(url):
        return f"the checkout used SSH, whose key is not used here ({said})"
    return f"{_NO_CREDENTIALS} ({said})" if not header and _REFUSAL.search(said) else said


def _http_settings(checkout: Path, url: str) -> dict[str, str]:
    """What the checkout's own configuration says for this server. actions/checkout keeps its token there."""
    if not url.startswith(("http://", "https://")):
        return {}
    entries = _config(checkout, "--local", "--includes", "--null", "--get-urlmatch", "http", url).split("\0")
    pairs = [entry.partition("\n") for entry in entries if entry]
    return {key: value if separator else "true" for key, separator, value in pairs}


def _learn_header(header: str, secrets: Secrets) -> None:
    """`AUTHORIZATION: basic BASE64`, where the last part is `USER:TOKEN`."""
    credential = header.rpartition(" ")[2]
    secrets.add(credential)
    with suppress(ValueError):
        secrets.add(base64.b64decode(credential, validate=True).decode().rpartition(":")[2])


def _as_variables(settings: Mapping[str, str]) -> dict[str, str]:
    """The settings as `GIT_CONFIG_*` variables, after those that are set already."""
    count = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(count) if count.isdecimal() else 0
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings.items(), first):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


def _config(checkout: Path, *arguments: str) -> str:
    return _answer(checkout, "config", *arguments)


def _answer(checkout: Path, *arguments: str) -> str:
    """What git prints, which is nothing if it fails."""
    return os.fsdecode(git(checkout, *arguments).stdout).strip()
