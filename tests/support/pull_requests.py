"""A pull request as GitHub presents it to a job: a remote with a trial merge, a checkout of it, and an event file."""

import json
import os
import subprocess

from support.command import commit_all, git, write

MERGE_REF = "refs/pull/1/merge"


def change(root, files):
    """Write the files. None removes one."""
    for name in [name for name, text in files.items() if text is None]:
        (root / name).unlink()
    return write(root, {name: text for name, text in files.items() if text is not None})


class PullRequest:
    """`files` are on main, `edits` on the branch, and `merged_since` reached main after the branch left it."""

    def __init__(self, folder, files, edits, merged_since=None):
        self.folder = folder
        self.remote = commit_all(write(folder / "remote", files))
        git(self.remote, "config", "uploadpack.allowFilter", "true")
        self.branch_point = self._tip()
        git(self.remote, "checkout", "--quiet", "-b", "topic")
        self.head = self._commit(edits)
        git(self.remote, "checkout", "--quiet", "main")
        self.main = self._commit(merged_since or {"NEWS": "later\n"})
        git(self.remote, "checkout", "--quiet", "--detach")
        git(self.remote, "merge", "--quiet", "--no-ff", "--no-edit", "topic")
        self.merge = self._tip()
        git(self.remote, "update-ref", MERGE_REF, self.merge)

    def _commit(self, files):
        commit_all(change(self.remote, files))
        return self._tip()

    def _tip(self):
        return git(self.remote, "rev-parse", "HEAD")

    def checkout(self, commit=None, depth=1, origin=None, fetch_flags=(), name="checkout"):
        """As actions/checkout makes it. `origin` replaces the remote's address afterwards."""
        root = self.folder / name
        root.mkdir(parents=True)
        git(root, "init", "--quiet")
        git(root, "remote", "add", "origin", f"file://{self.remote}")
        extent = [f"--depth={depth}", "origin"] if depth else ["origin", "+refs/heads/*:refs/remotes/origin/*"]
        git(root, "fetch", "--quiet", "--no-tags", *fetch_flags, *extent, commit or self.merge)
        git(root, "update-ref", "refs/remotes/pull/1/merge", commit or self.merge)
        git(root, "checkout", "--quiet", commit or self.merge)
        if origin:
            git(root, "remote", "set-url", "origin", origin)
        return root

    def payload(self, name="pull_request", labels=()):
        if name == "merge_group":
            return {name: {"head_sha": self.merge, "base_sha": self.main}}
        repository = {"repository": {"default_branch": "main"}}
        if name == "workflow_run":
            return {name: {"event": "pull_request", "head_sha": self.head, "head_branch": "topic"}, **repository}
        sides = {"head": {"sha": self.head}, "base": {"sha": self.branch_point, "ref": "main"}}
        return {"pull_request": {**sides, "labels": [{"name": label} for label in labels]}, **repository}

    def event(self, name="pull_request", labels=()):
        """The variables of a job for this event."""
        file = self.folder / "event.json"
        file.write_text(json.dumps(self.payload(name, labels)))
        commit = self.merge if name in ("pull_request", "merge_group") else self.main
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(file),
            "GITHUB_SHA": commit,
        }


def git_over_http(repository, authorization):
    """An `answer` for `stub_server` that serves the repository to requests with this Authorization header."""

    def answer(request):
        if request.headers.get("Authorization") != authorization:
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, ""
        path, _, query = request.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(repository),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path.removeprefix("/repository"),
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.command,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=request.body, env=variables, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        return 200, dict(line.split(": ", 1) for line in head.decode().splitlines()), body

    return answer
