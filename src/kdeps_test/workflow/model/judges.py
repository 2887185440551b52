"""Judges, which review an eval's response or a chat's answer."""

from __future__ import annotations

from typing import NamedTuple

from kdeps_test.results import Location
from kdeps_test.workflow.model.fields import Fields
from kdeps_test.workflow.model.shapes import ListOf, section
from kdeps_test.workflow.model.text import Text

GRADER_KINDS = ("exact", "contains", "not_contains", "regex", "json", "expr")
GRADER = section(text=["kind", "pattern"])
JUDGE = section({"graders": ListOf(GRADER)}, text=["name", "criteria"], texts=["allowedTools"], integer=["maxRounds"])


class Grader(NamedTuple):
    """A check of an answer's text that needs no model."""

    kind: Text  # one of GRADER_KINDS in an eval; a chat's inline graders are not checked at load
    pattern: Text  # empty if there is none
    location: Location


class Judge(NamedTuple):
    """Its graders run first. If they all pass and it has criteria, a model is asked."""

    name: Text
    criteria: Text
    graders: tuple[Grader, ...]
    allowed_tools: tuple[Text, ...]
    max_rounds: int
    location: Location


class JudgeModel(NamedTuple):
    name: Text
    backend: Text  # empty for the default one
    location: Location


def build_judge(fields: Fields) -> Judge:
    """The judge that a section of the shape `JUDGE` describes."""
    graders = tuple(
        Grader(kind=grader.text("kind"), pattern=grader.text("pattern"), location=grader.node.location)
        for grader in fields.entries("graders")
    )
    return Judge(
        name=fields.text("name"),
        criteria=fields.text("criteria"),
        graders=graders,
        allowed_tools=fields.entries("allowedTools"),
        max_rounds=fields.get("maxRounds", 0),
        location=fields.node.location,
    )
