"""The texts that `policy explain` prints."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator

from kdeps_test.policy.commands.analysis import Analysis, Certainty, Refusal, Word
from kdeps_test.policy.model import Verdict
from kdeps_test.policy.platforms.interface import Platform

MAX_SHOWN_SOURCE_BYTES = 80
_REMARKS = {
    Certainty.TAIL: "only known at run time",
    Certainty.UNRESOLVED: "only known at run time",
    Certainty.REFUSED: "refused",
    Certainty.DEVICE: "a device",
}
_GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def as_text(verdict: Verdict) -> list[str]:
    return [f"{verdict.decision.upper()}  ({verdict.rule})", verdict.reason]


def as_json(verdict: Verdict) -> str:
    fields = {"decision": verdict.decision, "reason": verdict.reason, "rule": verdict.rule}
    text = json.dumps(fields, indent=2, ensure_ascii=False).translate(_GO_ESCAPES)
    return text.replace("##[", "##\\u005b")  # the same JSON, but no command to a CI runner that reads the log


def details(analysis: Analysis | Refusal, platform: Platform, mask: Callable[[str], str]) -> Iterator[str]:
    """What the analysis found in a command line, with credentials masked before anything is cut."""
    if isinstance(analysis, Refusal):
        yield f"analysis: {mask(str(analysis))}"
        return
    yield "commands:"
    for index, command in enumerate(analysis.commands):
        for depth, layer in enumerate(command.layers):
            yield f"  {'↳' if depth else ''} [{index}] " + mask(" ".join(_word(word, mask) for word in layer))
    if analysis.inline_code:
        yield "inline code:"
    for code in analysis.inline_code:
        yield f"   {mask(code.construct)} (analyzed: {str(code.analysed).lower()})"
    if analysis.references:
        yield "paths:"
    for reference in analysis.references:
        if reference.certainty is Certainty.CERTAIN:
            yield f"   {mask(platform.display(reference.path))}"
        else:
            shown = platform.display(reference.path) or reference.source
            yield f"   {mask(shown)} ({_REMARKS[reference.certainty]})"


def _word(word: Word, mask: Callable[[str], str]) -> str:
    if word.fixed or word.text != "*":
        return word.text
    source = mask(word.source).encode(errors="replace")
    if 0 < len(source) <= MAX_SHOWN_SOURCE_BYTES:
        return source.decode()
    return source[:MAX_SHOWN_SOURCE_BYTES].decode(errors="ignore") + "…"
