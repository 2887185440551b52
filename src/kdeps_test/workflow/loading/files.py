"""Reading the YAML files of one project: rendered, parsed, checked against the schema, and decoded."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.reader import KDEPS, parse
from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Location
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.loading.decoding import check_encodable, decode
from kdeps_test.workflow.loading.demands import first_fault
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.formats import FileFormat
from kdeps_test.workflow.loading.hidden_cases import CASES_KEYS
from kdeps_test.workflow.loading.layout import layout_errors
from kdeps_test.workflow.loading.sources import TEMPLATE_SUFFIX, Source, read_source
from kdeps_test.workflow.loading.templates import has_tags, rendered
from kdeps_test.workflow.model import Fields

_MOST_LAYOUT_ERRORS = 20
# The key of a list of cases, or a key of one case, in a line that is no comment.
_KEY_OF_CASES = re.compile(r"""(?:^[ \t-]*+|[{,][ \t]*+)["']?(?:tests|evals|request|assert)["']?[ \t]*+:""")


class ProjectFiles:
    """Reads each file once. A `kind` is workflow, resource or component."""

    def __init__(
        self, outputs: dict[Path, Source], around: Surroundings, findings: list[Finding], runs_cases: bool
    ) -> None:
        self.outputs = outputs  # of templates: their lines point into the template, and they need not be on disk
        self.around = around
        self.findings = findings
        self._runs_cases = runs_cases
        self._roots: dict[Path, Node] = {}

    def read(self, path: Path, file_format: FileFormat) -> Fields:
        return check_and_decode(self.parse(path, file_format.kind), file_format)

    def parse(self, path: Path, kind: str) -> Node:
        if path not in self._roots:
            self._roots[path] = self._parse(path, kind)
        return self._roots[path]

    def _parse(self, path: Path, kind: str) -> Node:
        with prefixed("[5] failed to read file: "):
            source = self.outputs.get(path) or read_source(path)
        if has_tags(source.text):
            with prefixed(f"[5] failed to preprocess {kind} Jinja2 template: "):
                source = rendered(source, self.around, self.findings)
        with prefixed("[5] failed to parse YAML: "):
            document = parse(source.text, source.file, KDEPS, source.written_line)
        if document.ignored and self._runs_cases:
            _refuse_ignored_cases(source, document.ignored)
        if kind != "workflow" and self._runs_cases:
            _refuse_cases_outside_the_manifest(document.root, kind)
        if document.ignored:
            message = "kdeps reads only the first YAML document of a file, so all from here on is ignored"
            advice = "move it to a file of its own under resources/, or remove the `---`"
            self.findings.append(Finding("warning", "second-document", message, document.ignored, advice))
        return document.root

    def exists(self, path: Path) -> bool:
        return path in self.outputs or os.path.exists(path)

    def resource_paths(self, manifest: Path) -> list[Path]:
        """The files in the `resources/` beside a manifest, in the order in which kdeps reads them."""
        folder = manifest.parent / "resources"
        names = {entry.name for entry in list_folder(folder) if not entry.is_dir(follow_symlinks=False)}
        names.update(output.name for output in self.outputs if output.parent == folder)
        return [folder / name for name in sorted(names) if self._is_resource_file(folder / name)]

    def parsed_roots(self) -> list[Node]:
        """Of every file that was read so far."""
        return list(self._roots.values())

    def resources_beside(self, manifest: Path, file_format: FileFormat) -> Iterator[Fields]:
        for path in self.resource_paths(manifest):
            with prefixed(f"[5] failed to parse resource file {path.name}: "):
                fields = self.read(path, file_format)
            yield fields

    def _is_resource_file(self, path: Path) -> bool:
        if path.suffix == TEMPLATE_SUFFIX:
            return not self.exists(Path(str(path).removesuffix(TEMPLATE_SUFFIX)))
        return path.name.endswith((".yaml", ".yml"))


def _refuse_ignored_cases(source: Source, ignored: Location) -> None:
    """Looks at the text, since what kdeps never reads need not be valid YAML."""
    for number, line in enumerate(source.text.split("\n"), 1):
        is_ignored = source.written_line(number) >= ignored.line
        if is_ignored and not line.lstrip().startswith("#") and _KEY_OF_CASES.search(line):
            message = "these cases are in a second YAML document, which kdeps does not read, so they would never run"
            advice = f"move them into the list of cases above the `---` on line {ignored.line}, or delete them"
            raise InputError(message, source.at_line(number), advice)


def _refuse_cases_outside_the_manifest(root: Node, kind: str) -> None:
    for cases in filter(None, map(root.get, CASES_KEYS)):
        if any(case.get("request") for _, case in cases.children()):
            message = f"kdeps reads no cases from a {kind}'s file, so these would never run"
            raise InputError(message, cases.entry_location, "move them to the workflow's manifest")


def list_folder(folder: Path) -> list[os.DirEntry[str]]:
    """In name order; a missing folder is empty."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except FileNotFoundError:
        return []
    except OSError as error:
        message = f"[5] failed to read {folder.name} directory: {(error.strerror or '').lower()}"
        raise InputError(message, Location(str(folder)), "make it a readable folder, or remove it") from None


def check_and_decode(root: Node, file_format: FileFormat) -> Fields:
    """Decode a file after kdeps' checks of it: first the schema, and then the layout."""
    kind = file_format.kind
    misplaced = (
        list(islice(layout_errors(root, file_format.shape), _MOST_LAYOUT_ERRORS)) if file_format.has_layout else []
    )
    with prefixed(f"[3] {kind} schema validation failed: "):
        check_encodable(root)
        if fault := first_fault(root, file_format.schema):
            # Where both checks refuse the same key, the layout's words say what to write instead.
            same_key = [error for error in misplaced if error.location == fault.location]
            raise _with_other_lines(same_key[0], misplaced) if same_key else fault.error()
    with prefixed(f"[5] failed to parse {kind}: "):
        if misplaced:
            raise _with_other_lines(misplaced[0], misplaced)
        return decode(root, file_format.shape)


def _with_other_lines(error: InputError, every_error: list[InputError]) -> InputError:
    """kdeps stops at the first fault. Naming the others spares one run for each when a file is moved to v3."""
    others = sorted({other.location.line for other in every_error if other.location and other is not error})
    if not others:
        return error
    lines = ("line " if len(others) == 1 else "lines ") + ", ".join(map(str, others))
    return InputError(error.message, error.location, f"{error.help}; then see {lines} too", error.code)
