"""A new program, warning or report format is one source file and its entry in a registry.

`workflow/actions/test_new_type.py` shows the same of a resource type.
"""

import re

from support.command import REPOSITORY, cases_of, findings_of, run_report, write
from support.extending import ExtendedProduct
from support.policies import cases_text, policy_text
from support.workflows import manifest

PROGRAM = """
from kdeps_test.policy.commands.options import Grammar
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation


def _quietly(call: Invocation) -> None:
    call.run(call.read(Grammar("o", "output")).operands)  # -o and --output take a value


PROGRAMS: dict[str, Handler] = {"quietly": _quietly}
"""
WARNING = """
from collections.abc import Iterator

from kdeps_test.results import Finding
from kdeps_test.workflow.lint.facts import Facts, warning


def short_ids(facts: Facts) -> Iterator[Finding]:
    for resource in facts.resources:
        if len(resource.id) < 4:
            yield warning("short-id", resource.location, f"`{resource.id}` says little", "choose a longer id")


CHECKS = (short_ids,)
"""
REPORT = """
from pathlib import Path

from kdeps_test.results import Run


def render(run: Run, root: Path) -> str:
    return "kdeps-test cases\\n" + "".join(f"{case.status} {case.name}\\n" for case in run.cases())
"""
WORKFLOW = manifest(
    "- {actionId: out, name: Out, apiResponse: {response: tea}}",
    "- {name: answers, request: {path: /t}, assert: {status: 200}}",
)


def test_a_program(tmp_path):
    product = ExtendedProduct(tmp_path / "source", "policy/commands/programs/quiet.py", PROGRAM)
    imports = "from kdeps_test.policy.commands.programs import quiet"
    product.register("policy/commands/programs/catalogue.py", "_FAMILIES = (", "quiet,", imports)
    files = {
        "policy.yaml": policy_text("commands: {deny: [git push]}"),
        "policy.tests.yaml": cases_text(("command", "quietly -o log git push", "deny")),
    }
    root = write(tmp_path / "project", files)

    _, without = run_report(root)

    assert [case["status"] for case in cases_of(without)] == ["failed"]
    assert [case["status"] for case in cases_of(product.run(root))] == ["passed"]


def test_a_warning(tmp_path):
    product = ExtendedProduct(tmp_path / "source", "workflow/lint/checks/names.py", WARNING)
    product.register("codes.py", "_WARNINGS = {", '"short-id": "An id says little",')
    silenced = WORKFLOW.replace("tea}}", "tea}} # kdeps-test: ignore[short-id]")
    root = write(tmp_path / "project", {"warned/workflow.yaml": WORKFLOW, "silenced/workflow.yaml": silenced})

    report = product.run(root, "--edition", "v2.15")

    found = [(finding["code"], finding["file"]) for finding in findings_of(report) if finding["level"] != "notice"]
    assert found == [("short-id", "warned/workflow.yaml")]


def test_a_report_format(tmp_path):
    product = ExtendedProduct(tmp_path / "source", "report/names.py", REPORT)
    entry = r'Format("names-file", "List the cases here", "names", r"\Akdeps-test cases"),'
    product.register("report/formats.py", "FORMATS = (", entry)
    root = write(tmp_path / "project", {"workflow.yaml": WORKFLOW, "names.txt": "kdeps-test cases\nfailed old\n"})

    product.run(root, "--names-file", "names.txt")

    assert (root / "names.txt").read_text() == "kdeps-test cases\npassed answers\n"


def test_the_manual_shows_these_very_files():
    page = (REPOSITORY / "docs/architecture.md").read_text()
    for source in (PROGRAM, WARNING, REPORT):
        assert f"```python{source}```" in page


def test_each_path_on_the_page_exists():
    page = (REPOSITORY / "docs/architecture.md").read_text()
    paths = re.findall(r"`(\w+/[\w/]*(?:\.py)?)`", page)
    package = REPOSITORY / "src/kdeps_test"
    starts = [REPOSITORY, package, package / "workflow", package / "policy"]
    assert len(paths) > 50
    assert [path for path in paths if not any((start / path).exists() for start in starts)] == []
