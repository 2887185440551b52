"""The manual's commands work, the output that it shows is real, and every link leads somewhere."""

import re
import shutil
import subprocess

import pytest
import yaml
from support.command import REPOSITORY, environment, free_port, need_program
from support.workflows import manifest

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
# `.ci/run` and the tests of the image run these.
ELSEWHERE = ("docker ", "scripts/", "benchmarks/")
PRELUDE = """
    trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
    curl() { command curl --fail --retry 30 --retry-delay 1 --retry-connrefused "$@"; }
    """
AUTHOR = {f"GIT_{role}_{part}": "kim" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def steps(page):
    """Each script of a page, with the output that the page shows for it."""
    for language, block in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", page.read_text()):
        if language == "console":
            yield from re.findall(r"(?m)^\$ (.*\n)((?:(?!\$ ).*\n)*)", block)
        elif not block.startswith(ELSEWHERE):
            yield block, ""


def commands(page):
    """A command that is shown failing must exit with 1, and any other with 0."""
    for script, shown in steps(page):
        if "  FAIL  " in shown or "kdeps-test failed" in shown:
            yield f"code=0; {script.strip()} || code=$?; test $code = 1\n"
        else:
            yield script


def follow(page, folder):
    """A page that names no example starts in an empty folder."""
    script, port = "".join(commands(page)), str(free_port())
    if "curl " in script:
        need_program("curl")
    if "examples" in script:
        shutil.copytree(REPOSITORY / "examples", folder / "examples")
        orders = folder / "examples/orders/workflow.yaml"
        orders.write_text(orders.read_text().replace("16395", port))
    argv = ["bash", "-e", "-c", PRELUDE + script.replace("16395", port)]
    env = environment(folder, **AUTHOR)
    return subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, timeout=200)


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_the_commands_of_a_page_give_what_it_shows(tmp_path, page):
    done = follow(page, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    printed = re.sub(r" \(\d+\.\ds\)", "", done.stdout)
    for _, shown in steps(page):
        pattern = r"(?s:.*?)".join(re.escape(piece.strip()) for piece in shown.split("..."))
        assert re.search(pattern, printed), printed


def test_the_readme_shows_the_github_workflow_that_init_writes(project):
    project.write(manifest([{"actionId": "out", "name": "Out", "apiResponse": {"response": "hello"}}])).command("init")
    shown = re.search(r"(?ms)^```yaml\n(.*?)^```", PAGES[0].read_text())[1]
    written = yaml.safe_load(project.read(".github/workflows/kdeps-test.yml"))
    assert yaml.safe_load(shown) == written


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert linked == {page.name for page in (REPOSITORY / "docs").glob("*.md")}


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_code_block_is_closed(page):
    fences = re.findall(r"(?m)^ *```(.*)", page.read_text())
    assert fences[1::2] == [""] * len(fences[::2])
