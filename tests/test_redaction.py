"""Masking reaches every field of a result, those that are added later included."""

from dataclasses import dataclass, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints

import pytest

from kdeps_test.redaction import Presenter
from kdeps_test.results import Case, Location, Note, Run, TextKind
from kdeps_test.secrets.known import Secrets

SECRET = "correct-horse-battery"


def presenter(*secrets):
    known = Secrets()
    for secret in secrets:
        known.add(secret)
    return Presenter(Path("/project"), known)


def filled(hint):
    """A value of the type, with the secret in every text that a user could have written."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return {TextKind.PATH: "/project/a.yaml", TextKind.KEYWORD: "word"}.get(parts[1], SECRET)
    if origin is Literal:
        return parts[0]
    if origin in (Union, UnionType):
        return filled(parts[0])
    if origin is dict:
        return {filled(parts[0]): filled(parts[1])}
    if origin:
        return origin(filled(part) for part in parts if part is not ...)
    if is_dataclass(hint) or hasattr(hint, "_fields"):
        return hint(*map(filled, get_type_hints(hint, include_extras=True).values()))
    return SECRET if hint is str else hint(1)


def test_no_field_of_a_run_keeps_a_secret_or_an_absolute_path():
    run = filled(Run)
    assert repr(run).count(SECRET) > 20
    assert repr(presenter(SECRET).run(run)) == repr(run).replace(SECRET, "***").replace("/project/", "")


def test_a_new_field_is_masked_with_no_change_to_the_walk():
    @dataclass
    class Later(Case):
        prompts: dict[str, list[Note]] | None = None

    case = Later("name", Location("/project/a.yaml"), prompts={SECRET: [Note(f"use {SECRET}")]})
    assert presenter(SECRET).case(case).prompts == {"***": [Note("use ***")]}


def test_a_value_that_cannot_be_masked_is_refused():
    with pytest.raises(TypeError, match="cannot hold a bytes"):
        presenter().case(Case("name", Location("a.yaml"), body=SECRET.encode()))


def test_a_secret_that_is_one_of_our_words_changes_no_verdict():
    case = presenter("failed").case(Case("it failed", Location("a.yaml"), "failed", message="it failed"))
    assert (case.name, case.status, case.message) == ("it failed", "failed", "it ***")


def test_a_secret_that_becomes_known_later_is_masked_in_a_text_that_was_shown_before():
    shown, case = presenter(), Case("name", Location("a.yaml"), "failed", message=f"got {SECRET}")
    assert shown.case(case).message == f"got {SECRET}"
    shown.secrets.add(SECRET)
    assert shown.case(case).message == "got ***"
