"""JUnit XML that Jenkins, GitLab and the common actions all read alike."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kdeps_test.report import text as wording
from kdeps_test.report.terminal import one_line, visible
from kdeps_test.results import Case, Location, Run, Suite, numbered

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from junit_xml import TestCase

# junit-xml leaves out a time of zero, and one reader then shows NaN.
_LEAST_SECONDS = 1e-6


def render(run: Run, root: Path) -> str:
    from xml.etree import ElementTree  # noqa: PLC0415 - slow to import, like junit_xml, and most runs write no XML

    classnames = numbered(_classname(suite) for suite in run.suites)
    elements = [
        _suite(suite, classname) for suite, classname in zip(run.suites, classnames, strict=True) if suite.cases
    ]
    if gates := [*_failed_gates(run), *_left_out(run)]:
        elements.append(_suite(Suite("policy", "", "kdeps-test", cases=gates, started=time.time()), "run.gates"))
    top = ElementTree.Element("testsuites", name="kdeps-test")
    top.extend(elements)
    for counter in ("tests", "failures", "errors", "skipped"):
        top.set(counter, str(sum(int(element.attrib[counter]) for element in elements)))
    top.set("time", f"{sum(float(element.attrib['time']) for element in elements):.6f}")
    ElementTree.indent(top)
    xml = ElementTree.tostring(top, encoding="unicode").replace("##", "#&#35;")  # inert if it is printed to a log
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'


def _failed_gates(run: Run) -> Iterator[Case]:
    """A run that is red for another reason than a case must not have a green report."""
    for finding in run.all_findings():
        if finding.level == "error":
            advice = "\n".join(filter(None, (finding.help, finding.snippet)))
            yield Case(finding.code, finding.location or Location(""), "error", message=finding.message, help=advice)


def _left_out(run: Run) -> Iterator[Case]:
    """What the settings left out, as skipped cases, which every reader shows."""
    for finding in run.findings:
        if finding.code == "left-out":
            yield Case(finding.code, finding.location or Location(""), "skipped", message=finding.message)


def _classname(suite: Suite) -> str:
    """Exactly one dot, where Jenkins splits package from class."""
    stem = re.sub(r"(\.tests)?(\.ya?ml)?(\.j2)?$", "", suite.file, count=1)
    if suite.is_shared and suite.policy:
        stem += f" against {suite.policy}"
    return f"{suite.kind}.{_line(stem).replace('.', '_')}"


def _suite(suite: Suite, classname: str) -> Element:
    from junit_xml import TestSuite  # noqa: PLC0415 - slow to import

    names = numbered(_line(case.name) for case in suite.cases)
    cases = [_case(case, name, classname) for case, name in zip(suite.cases, names, strict=True)]
    facts = {
        "policy": suite.policy,
        "cyberboar": suite.follows,
        "edition": suite.edition,
        "engine": suite.engine,
        "kdeps": suite.kdeps_version,
        "upstreams": ", ".join(suite.upstreams),
    }
    element: Element = TestSuite(
        _line(suite.title),
        cases,
        timestamp=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(suite.started)),
        properties={name: _line(value) for name, value in facts.items() if value},
    ).build_xml_doc()
    element.set("time", f"{float(element.attrib['time']):.6f}")
    return element


def _case(case: Case, name: str, classname: str) -> TestCase:
    from junit_xml import TestCase  # noqa: PLC0415 - slow to import

    file, line, column = case.location.file, case.location.line, case.location.column
    seconds = max(case.seconds, _LEAST_SECONDS)
    test = TestCase(name, classname, seconds, file=_line(file) or None, line=line if file else None)
    message = _line(wording.headline(case))
    lines = [wording.headline(case), *wording.plain_lines(wording.explanation(case))]
    text = _text("\n".join([*lines, f"at ({case.location}:{column})"] if file else lines))
    if case.status == "failed":
        test.add_failure_info(message, text, case.fault)
    elif case.status == "error":
        test.add_error_info(message, text, case.fault)
    elif case.status == "skipped":
        test.add_skipped_info(_line(case.message) or "not run", _text(case.message) or "not run")
    else:
        test.stdout = _text("\n".join(wording.evidence(case))) or None
    return test


def _text(text: str) -> str:
    return visible(_without_colour(text))


def _line(text: str) -> str:
    return one_line(_without_colour(text))


def _without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", text) if "\x1b" in text else text
