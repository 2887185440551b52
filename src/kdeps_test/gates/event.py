"""The GitHub event that started this job."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from kdeps_test.frozen import frozen

LABEL = "allow-loosening"
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@frozen
class Event:
    name: str  # empty outside GitHub
    payload: Any = None

    @classmethod
    def of_job(cls) -> Event:
        """A payload that cannot be read counts as empty, so it names no commit and no label."""
        file = os.environ.get("GITHUB_EVENT_PATH", "")
        if not file and os.environ.get("GITHUB_ACTIONS") != "true":
            return cls("")
        try:
            payload = json.loads(Path(file).read_bytes())
        except (OSError, ValueError):
            payload = None
        return cls(os.environ.get("GITHUB_EVENT_NAME", ""), payload)

    @property
    def proposes_change(self) -> bool:
        """Whether the job is about a change that is not merged yet, which is then compared by default."""
        if self.name != "workflow_run":
            return self.name in ("pull_request", "pull_request_target", "merge_group")
        # A fork's branch can have the name of our default one.
        follows_pull_request = self._text("workflow_run", "event").startswith("pull_request")
        branch = self._text("workflow_run", "head_branch")
        return follows_pull_request or not branch or branch != self.default_branch

    @property
    def is_merge_queue(self) -> bool:
        return self.name == "merge_group"

    @property
    def has_label(self) -> bool:
        labels = self._at("pull_request", "labels")
        if not isinstance(labels, list):
            return False
        return any(isinstance(label, dict) and str(label.get("name")).lower() == LABEL for label in labels)

    @property
    def trial_merge(self) -> str:
        """The commit in which GitHub merged the pull request into its base branch, if the job is for that."""
        commit = _as_commit(os.environ.get("GITHUB_SHA", ""))
        return commit if self.name == "pull_request" and commit != self.head else ""

    @property
    def head(self) -> str:
        """The last commit of the change."""
        return _as_commit(self._text("pull_request", "head", "sha") or self._text(self.name, "head_sha"))

    @property
    def base(self) -> str:
        """The commit that the event calls the base. A pull request's can be older than what it is merged into."""
        return _as_commit(self._text("pull_request", "base", "sha") or self._text(self.name, "base_sha"))

    @property
    def base_branch(self) -> str:
        of_run = self._text("workflow_run", "pull_requests", 0, "base", "ref")
        return self._text("pull_request", "base", "ref") or of_run or self.default_branch

    @property
    def default_branch(self) -> str:
        return self._text("repository", "default_branch")

    def _text(self, *path: str | int) -> str:
        value = self._at(*path)
        return value if isinstance(value, str) else ""

    def _at(self, *path: str | int) -> Any:
        value = self.payload
        try:
            for step in path:
                value = value[step]
        except (LookupError, TypeError):
            return None
        return value


def is_commit_id(text: str) -> bool:
    return _COMMIT_ID.fullmatch(text) is not None


def _as_commit(text: str) -> str:
    """Only a commit's id may reach git's command line."""
    return text if is_commit_id(text) else ""
