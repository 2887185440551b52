"""An action as an example that anyone may see: without its home folder or its secrets, and as a case to paste."""

from __future__ import annotations

import os
from collections.abc import Iterator

from kdeps_test.policy.audit.deciding import BothPolicies
from kdeps_test.policy.audit.homes import neutral_home, replace_home
from kdeps_test.policy.audit.passwords import without_passwords
from kdeps_test.policy.cases.case_lines import case_lines, case_name
from kdeps_test.policy.compare.everyday import WORKSPACE
from kdeps_test.policy.model import Action
from kdeps_test.results import Example
from kdeps_test.secrets.known import Secrets

_WINDOWS_WORKSPACE = "C:\\work\\repo"
_LONGEST_SHOWN = 200
_LONGEST_CASE = 1000


def shown_text(action: Action) -> str:
    """The action's text as it is for anyone who takes it: a path in the workspace is relative, and home is `~`."""
    text = action.text
    if action.kind in ("read", "write", "list") and action.cwd == action.workspace:
        separator = "\\" if "\\" in action.cwd else "/"
        inside = text.removeprefix(action.cwd + separator)
        text = text if inside.startswith(("~", separator)) or not inside else inside
    return replace_home(text, action.home, "~")


def example(action: Action, calls: int, policies: BothPolicies) -> Example:
    """Its case expects the new decision. It has none if only the person's own name or secret gives that decision."""
    secrets = Secrets.of_environment(os.environ)
    for secret in policies.inspector.texts_to_mask(action, action.text):
        secrets.add(secret)
    text = without_passwords(secrets.remove(shown_text(action)))
    name = case_name(action._replace(text=text))
    if len(text) > _LONGEST_SHOWN:
        text = f"{text[:_LONGEST_SHOWN]}..."
    wanted = policies.decide((action,))
    for form in _anonymous_forms(action):
        masked = form._replace(
            text=without_passwords(secrets.remove(form.text)),
            cwd=secrets.remove(form.cwd),
            workspace=secrets.remove(form.workspace),
        )
        outcome = policies.decide((masked,))
        case = case_lines(name, masked, outcome.after.decision)
        is_alike = outcome.decisions == wanted.decisions and outcome.after.origin == wanted.after.origin
        # Reports are masked once more, which must not take a quote away from the case.
        if is_alike and len(case) <= _LONGEST_CASE and secrets.remove(case) == case:
            return Example(f"{action.kind}: {text}", calls, case)
    return Example(f"{action.kind}: {text}", calls)


def _anonymous_forms(action: Action) -> Iterator[Action]:
    """The action as someone else could take it, the plainest form first."""
    home = neutral_home(action.cwd)
    workspace = _WINDOWS_WORKSPACE if action.platform == "windows" else WORKSPACE
    yield action._replace(text=shown_text(action), cwd=workspace, home=home, workspace=workspace)
    moved = action._replace(
        cwd=replace_home(action.cwd, action.home, home),
        home=home,
        workspace=replace_home(action.workspace, action.home, home),
    )
    yield moved._replace(text=shown_text(action))
    # Between quotes, `~` is no home folder to a shell.
    for written in (home, home.replace("\\", "/")):
        yield moved._replace(text=replace_home(action.text, action.home, written))
