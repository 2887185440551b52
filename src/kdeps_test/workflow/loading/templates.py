"""kdeps' two Jinja2 passes: over each `.j2` file of a project, and over each YAML file that has a tag."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Location
from kdeps_test.suites import Emit, Temporary
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.loading.sources import TEMPLATE_SUFFIX, Source, read_source, shown_name


def has_tags(text: str) -> bool:
    """Whether a YAML file is rendered when it is read."""
    return "{%" in text or "{#" in text


def rendered(source: Source, around: Surroundings, findings: list[Finding]) -> Source:
    # Jinja2 is slow to import, and most projects have no template.
    from kdeps_test.workflow.loading.jinja.rendering import render  # noqa: PLC0415

    return render(source, around, findings)


def render_folder(
    folder: Path, around: Surroundings, findings: list[Finding], runs_cases: bool, skips_faults: bool = False
) -> dict[Path, Source]:
    """What each template gives, by the path of its output.

    kdeps keeps a file that is there already. If it differs, cases would test old text, so then it is refused.
    `skips_faults` leaves a template that we cannot render to the user's kdeps, unless it is the manifest.
    """
    outputs = {}
    for template in templates_in(folder):
        output = template.with_suffix("")
        try:
            source = rendered(read_source(template), around, findings)
        except InputError:
            if skips_faults and output.stem != "workflow":
                continue
            raise
        if not os.path.lexists(output) or _holds(output, source.text):
            outputs[output] = source
        elif runs_cases:
            raise _stale(output, template)
    return outputs


def write_outputs(outputs: dict[Path, Source], announce: Emit | None) -> None:
    for output, source in outputs.items():
        if not os.path.lexists(output):
            if announce:
                announce(Temporary(output))
            _write(output, source.text, Path(f"{output}{TEMPLATE_SUFFIX}"))


def templates_in(folder: Path) -> Iterator[Path]:
    if folder.name.startswith("."):
        return
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if os.path.splitext(name)[1] == TEMPLATE_SUFFIX)


def _write(output: Path, text: str, template: Path) -> None:
    try:
        output.write_bytes(_encoded(text))
        output.chmod(template.stat().st_mode & 0o777)
    except OSError as error:
        advice = "templates are rendered in place, so their folder must be writable"
        raise InputError(f"write {output}: {error.strerror}", Location(str(template)), advice) from None


def _holds(output: Path, text: str) -> bool:
    content = _encoded(text)
    usable = output.is_file() and os.access(output, os.R_OK)
    return usable and output.stat().st_size == len(content) and output.read_bytes() == content


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _stale(output: Path, template: Path) -> InputError:
    message = f"{output.name} differs from what {template.name} renders to, and kdeps would use it as it is"
    advice = f"delete {output.name} and keep it out of git; or, if that file is the one you mean, delete the template"
    return InputError(message, Location(shown_name(template)), advice)
