"""Draws docs/summary.png: the step summary of a pull request with one accident among twelve identical edits.

Run it with the Python of `.venv`, after `scripts/test` has installed the tests' packages. It needs git and Chromium.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cmarkgfm  # type: ignore[import-untyped]

REPOSITORY = Path(__file__).resolve().parent.parent
TEAMS = "api auth billing data docs growth infra mobile payments search support web"
PUBLISHING = """npm publish
      cwd: /srv/example/shop
      workspace: /srv/example/shop
      home: /srv/example/dev
    expect: """
STYLE = """
    body { margin: 8px 20px; color: #1f2328; font: 14px/1.5 "Liberation Sans", Helvetica, sans-serif }
    h2 { margin: 12px 0; padding-bottom: .3em; border-bottom: 1px solid #d1d9e0 }
    table { border-collapse: collapse; margin: 14px 0 }
    th, td { border: 1px solid #d1d9e0; padding: 6px 13px }
    tr:nth-child(2n) { background: #f6f8fa }
    code { padding: .2em .4em; border-radius: 6px; background: #818b981f; font: 85% "Liberation Mono", monospace }
    pre { padding: 16px; border-radius: 6px; background: #f6f8fa; overflow: auto }
    pre code { padding: 0; background: none }
    blockquote { margin: 14px 0; padding: 0 1em; border-left: 4px solid #d1d9e0; color: #59636e }
    details { margin: 6px 0 }
    """


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-c", "user.name=example", "-c", "user.email=example@example.com", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit(folder: Path) -> None:
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Edit")


def edit(file: Path, old: str, new: str) -> None:
    file.write_text(file.read_text().replace(old, new))


def write_policies(folder: Path) -> None:
    """Each team gets the example policy and its cases."""
    baseline = (REPOSITORY / "examples/policy/baseline.yaml").read_text()
    cases = (REPOSITORY / "examples/policy/baseline.tests.yaml").read_text()
    for team in TEAMS.split():
        (folder / f"{team}.yaml").write_text(baseline.replace("name: baseline", f"name: {team}"))
        (folder / f"{team}.tests.yaml").write_text(cases)


def summary_of(folder: Path) -> str:
    """The summary of the last commit, as that of a pull request."""
    event_file = folder / ".git/event.json"
    event_file.write_text('{"pull_request": {"labels": []}}')
    job = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": str(event_file)}
    base = git(folder, "rev-parse", "HEAD^")
    command = [sys.executable, "-m", "kdeps_test", "run", f"--base={base}", "--summary-file=.git/summary.md"]
    subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"], **job}, check=False)
    return (folder / ".git/summary.md").read_text()


def draw(markdown: str, picture: Path, height: int) -> None:
    html = cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "summary.html")
        page.write_text(f'<!doctype html><meta charset="utf-8"><style>{STYLE}</style>{html}')
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += [f"--user-data-dir={scratch}/profile", f"--window-size=920,{height}", f"--screenshot={picture}"]
        if os.geteuid() == 0:  # Chromium does not start as root with its sandbox
            flags.append("--no-sandbox")
        subprocess.run(["chromium", *flags, page.as_uri()], check=True, capture_output=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        git(folder, "init", "--quiet")
        write_policies(folder)
        commit(folder)
        for team in TEAMS.split():
            edit(folder / f"{team}.yaml", "      - npm publish\n", "")
            edit(folder / f"{team}.tests.yaml", PUBLISHING + "ask", PUBLISHING + "allow")
        edit(folder / "payments.yaml", '"**/.env*"', ".env*")
        commit(folder)
        draw(summary_of(folder), REPOSITORY / "docs/summary.png", height=590)


if __name__ == "__main__":
    main()
