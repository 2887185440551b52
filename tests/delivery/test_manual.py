"""The manual's commands work, the README's output is real, and every link leads somewhere."""

import re
import shutil
import subprocess

import pytest
from support.command import REPOSITORY, environment, free_port, need_program

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
# `.ci/run` and the tests of the image run these.
ELSEWHERE = ("docker ", "scripts/", "benchmarks/")
PRELUDE = """
    trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
    curl() { command curl --fail --retry 30 --retry-delay 1 --retry-connrefused "$@"; }
    """


def commands(page):
    for language, block in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", page.read_text()):
        script = block if language == "sh" else "".join(re.findall(r"(?m)^\$ (.*\n)", block))
        if not script.startswith(ELSEWHERE):
            yield script


def follow(page, folder):
    """A page that names no example starts in an empty folder."""
    script, port = "".join(commands(page)), str(free_port())
    if "curl " in script:
        need_program("curl")
    if "examples" in script:
        shutil.copytree(REPOSITORY / "examples", folder / "examples")
        manifest = folder / "examples/orders/workflow.yaml"
        manifest.write_text(manifest.read_text().replace("16395", port))
    argv = ["bash", "-e", "-c", PRELUDE + script.replace("16395", port)]
    return subprocess.run(argv, cwd=folder, env=environment(folder), capture_output=True, text=True, timeout=200)


@pytest.mark.parametrize("page", [page for page in PAGES[1:] if any(commands(page))], ids=lambda page: page.name)
def test_the_commands_of_a_page_succeed_in_order(tmp_path, page):
    done = follow(page, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_readme_shows_what_its_failing_run_prints(tmp_path):
    done = follow(PAGES[0], tmp_path)
    shown = re.search(r"(?ms)^\$ kdeps-test run[^\n]*\n(.*?)^```", PAGES[0].read_text())[1]
    pattern = "".join(r"(?s:.*?)" if piece == "..." else re.escape(piece) for piece in re.split(r"(\.\.\.)", shown))
    assert done.returncode == 1
    assert re.fullmatch(pattern, re.sub(r" \(\d+\.\ds\)", "", done.stdout)), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`\n]*`", "", page.read_text())
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], target
