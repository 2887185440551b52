"""Openings that a policy's switches make."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterator

from kdeps_test.policy.compare.command_edits import in_permitted_folders, permitted_lines
from kdeps_test.policy.compare.edits import WORKSPACE, Opening, Witness, witness
from kdeps_test.policy.compare.path_edits import sample_paths, written
from kdeps_test.policy.model import Policy

# From the strictest value to the loosest.
CONTAINING = ("deny", "ask", "ignore")
SECRETS = ("deny", "ask", "off")

_FEW = 8
_INLINE_CODE = ("python -c pass", "sh -c true", "node -e 0", "perl -e 0", "eval true", "PAGER=''")
_COMMON_CREDENTIALS = ("github-pat", "aws-access-token", "gitlab-pat", "npm-access-token", "private-key")


class SwitchOpening(Opening):
    def __init__(self, looser: Policy, switch: str, change: str, witnesses: Iterator[Witness]) -> None:
        self.name, self.location = f"{switch} {change}", looser.location(*switch.split("."))
        self._witnesses = witnesses

    def sought(self) -> Iterator[Witness]:
        return self._witnesses


def switch_openings(stricter: Policy, looser: Policy) -> Iterator[SwitchOpening]:
    was, now = stricter.containing, looser.containing
    # An entry that an ask rule matches asks under `deny` as well as under `ask`.
    matters = stricter.files.deny or stricter.restricts("files") or (now == "ignore" and stricter.files.ask)
    if matters and CONTAINING.index(now) > CONTAINING.index(was):
        yield SwitchOpening(looser, "files.containing", f"went from {was} to {now}", _folders(stricter))
    if stricter.deny_interpreters and not looser.deny_interpreters:
        yield SwitchOpening(looser, "commands.denyInterpreters", "was turned off", _inline_code(looser))
    yield from _secrets_openings(stricter, looser)


def _secrets_openings(stricter: Policy, looser: Policy) -> Iterator[SwitchOpening]:
    was, now = stricter.secrets_action, looser.secrets_action
    if SECRETS.index(now) > SECRETS.index(was):
        yield SwitchOpening(looser, "secrets.action", f"went from {was} to {now}", _credentials(*_COMMON_CREDENTIALS))
    elif was != "off":
        for rule in looser.ignored_secrets:
            if rule not in stricter.ignored_secrets and next(_credentials(rule), None):
                yield SwitchOpening(looser, "secrets.ignore", f"gained {rule}", _credentials(rule))


def _folders(policy: Policy) -> Iterator[Witness]:
    """Each folder above a file that a rule objects to, or that the allow list leaves out."""
    objected = [path for rule in policy.files.deny + policy.files.ask for path in sample_paths(rule)]
    allowed = [path for rule in policy.files.allow for path in sample_paths(rule)]
    inside_allowed = [f"{folder}/{posixpath.basename(path)}" for folder in allowed[:_FEW] for path in objected[:_FEW]]
    for file in (*objected, *inside_allowed, *(f"{folder}/unlisted" for folder in (WORKSPACE, *allowed))):
        folder = file
        while (folder := posixpath.dirname(folder)) != "/":
            yield witness("read", written(folder))._replace(file=file)


def _inline_code(policy: Policy) -> Iterator[Witness]:
    """Where commands are restricted, the code must be made of permitted commands."""
    nested = [(line, shlex.quote(f"{line}; {line}")) for line in permitted_lines(policy)]
    lines = [*_INLINE_CODE, *(f"PAGER={code} {line}" for line, code in nested)]
    return in_permitted_folders(lines, policy)


def _credentials(*rules: str) -> Iterator[Witness]:
    from kdeps_test.policy.compare.credentials import commands_with

    return (witness("command", command) for rule in rules for command in commands_with(rule))
