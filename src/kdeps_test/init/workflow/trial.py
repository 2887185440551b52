"""Trying starter cases in memory and without effects, to learn what each should expect."""

from __future__ import annotations

import re
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

from kdeps_test.frozen import frozen
from kdeps_test.init.workflow.requests import Starter
from kdeps_test.results import Case, Finding, Location
from kdeps_test.workflow.host.effects import NOT_TRIED

CANNOT_RUN = "Cannot run yet:"
_LONGEST_REMARK = 300


@frozen
class Tried:
    """A starter, and what came of it when it was run with `status: 200`. The result is masked."""

    starter: Starter
    result: Case

    @property
    def is_untried(self) -> bool:
        return self.result.status == "error" and NOT_TRIED in self.result.message

    @property
    def status(self) -> int | None:
        """The answer's status, or None if there was no answer."""
        return None if self.result.status == "error" else self.result.http_status

    @property
    def why(self) -> str:
        if self.is_untried:
            return self.result.message.partition(NOT_TRIED)[2].strip()
        return (self.result.cause or self.result).message.partition("\n")[0]

    def lines(self) -> list[str]:
        """The case as it is written. Its request is meant to be valid, so it never expects a refusal or an error."""
        expecting_success = self.starter.as_case(HTTPStatus.OK)
        if self.is_untried:
            return [_comment(f"Untried, because {self.why}"), *expecting_success]
        if self.status is None:
            return [_comment(f"{CANNOT_RUN} {self.result.message}"), *(f"# {line}" for line in expecting_success)]
        if self.status >= HTTPStatus.BAD_REQUEST:
            return [_comment(f"Fails today: {self.why}"), *expecting_success]
        return self.starter.as_case(self.status)

    def warnings(self, manifest: Location) -> Iterator[Finding]:
        name = self.starter.name
        if self.is_untried:
            advice = "read the case before `kdeps-test run`, which does that for real; a stub can stand in for it"
            yield Finding("warning", "untried", f"{name} was not tried, because {self.why}", manifest, advice)
        elif self.status is None:
            message = f"a case cannot run yet: {self.result.message}"
            yield Finding("warning", "commented-out", message, manifest, self.result.help)
        elif self.status >= HTTPStatus.BAD_REQUEST:
            message = f"{name} answers {self.status}, so its case fails: {self.why}"
            yield Finding("warning", "fails-today", message, manifest, "fix the workflow, or the case's request")


def _comment(text: str) -> str:
    """It goes into the repository, so it names no home folder; and it has no braces, which Jinja2 would read."""
    line = re.sub(r"[\s{}]+", " ", text.replace(f"{Path.home()}/", "~/"))
    return "# " + "".join(filter(str.isprintable, line))[:_LONGEST_REMARK].rstrip()
