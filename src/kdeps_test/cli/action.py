"""The GitHub Action: `run`, with its options in `INPUT_*` variables."""

from __future__ import annotations

import os

from kdeps_test.cli.flags import UsageError
from kdeps_test.cli.publishing import publish
from kdeps_test.cli.run import Given, read_options, run
from kdeps_test.report.console import RunView
from kdeps_test.report.terminal import Console
from kdeps_test.runner.options import ACTION_DEFAULTS, OPTIONS
from kdeps_test.runner.session import Session


def main(_arguments: list[str], console: Console) -> int:
    given: Given = {}

    def work(session: Session) -> None:
        inputs = {name: _input(name) or ACTION_DEFAULTS.get(name, "") for name in OPTIONS}
        folder = inputs["working-directory"] or "."
        try:
            os.chdir(folder)
        except OSError as error:
            raise UsageError(f'working-directory is "{folder}": {error.strerror}') from None
        finally:
            read_options(inputs, given)
        if token := given.get("api-auth-token"):
            os.environ["KDEPS_API_AUTH_TOKEN"] = token
            session.presenter.masks.add(token)
        run(session, given, [])

    return publish(work, given, RunView(console), console)


def _input(name: str) -> str:
    """The runner keeps a name's hyphens, which a shell cannot set; so underscores are read too."""
    variable = f"INPUT_{name.upper()}"
    return os.environ.get(variable, "").strip() or os.environ.get(variable.replace("-", "_"), "").strip()
