"""The summary's table of what changed since the base, with a row for each edit."""

from __future__ import annotations

from kdeps_test.plurals import plural
from kdeps_test.report import text as wording
from kdeps_test.report.diffs import diff, is_large
from kdeps_test.report.digest import Edit
from kdeps_test.report.markdown import cell_code, fenced, folded, inline
from kdeps_test.results import Change, Location

HEADER = "| | Edit | For example | In |\n|-|-|-|-|\n"
_MOST_NAMES_IN_SIGHT = 16
_NAMES_IN_A_LINE = 4
_LONGEST_SIDE_EXAMPLE = 40  # characters, where the edit itself is the news


def row(edit: Edit) -> str:
    cells = (_label(edit), _what(edit.change), _examples(edit), _where(edit))
    return f"| {' | '.join(cells)} |\n"


def needs_diff(edit: Edit) -> bool:
    """Whether its old or new text, such as a prompt, is too large for a cell."""
    return is_large(edit.change.old) or is_large(edit.change.new)


def diff_block(edit: Edit) -> str:
    change = edit.change
    title = f"{change.part} in {', '.join(name for name, _ in edit.subjects)}"
    return folded(title, fenced(diff(change.old, change.new), "diff"), is_open=True)


def _label(edit: Edit) -> str:
    word = edit.label.capitalize()
    if edit.loosens:
        return f"{'❌' if edit.fails else '⚠️'}&nbsp;**{word}**"
    return word


def _what(change: Change) -> str:
    part, old, new = f"**{inline(change.part)}**", cell_code(change.old), cell_code(change.new)
    if is_large(change.old) or is_large(change.new):
        return f"{part}<br>see the diff below"
    if old and new:
        return f"{part}<br>{old} → {new}"
    if old or new:
        return f"{part}<br>removed {old}" if old else f"{part}<br>added {new}"
    return part


def _examples(edit: Edit) -> str:
    examples = [_example(change) for change in (edit.change, edit.also_tightens) if change]
    if edit.is_unproven:
        examples.insert(0, "No proof was found that this is harmless")
    return "<br>".join(filter(None, examples))


def _example(change: Change) -> str:
    text = wording.shortened(change.witness)
    if change.effect == "informs" and len(text) > _LONGEST_SIDE_EXAMPLE:
        text = f"{text[:_LONGEST_SIDE_EXAMPLE]}..."
    witness = cell_code(text)
    if not (change.before or change.after):
        return witness
    before, after = (inline(wording.shortened(each)) or "nothing" for each in (change.before, change.after))
    effect = f"{before} → **{after}**"
    return f"{witness}<br>{effect}" if witness else effect


def _where(edit: Edit) -> str:
    subjects = edit.subjects
    if len(subjects) == 1:
        return _subject(*subjects[0])
    names = [name for name, _ in subjects]
    if len(set(names)) < len(names):
        names = [f"{name} ({location.file})" if location else name for name, location in subjects]
    count = plural(len(names), edit.change.kind)
    # Short lines, or this column would squeeze the others.
    lines = [names[start : start + _NAMES_IN_A_LINE] for start in range(0, len(names), _NAMES_IN_A_LINE)]
    listed = ",<br>".join(", ".join(map(inline, line)) for line in lines)
    if len(names) > _MOST_NAMES_IN_SIGHT:
        return f"<details><summary>{count}</summary>{listed}</details>"
    return f"{count}:<br>{listed}"


def _subject(name: str, location: Location | None) -> str:
    lines = [inline(name), cell_code(str(location)) if location else ""]
    return "<br>".join(filter(None, lines))
