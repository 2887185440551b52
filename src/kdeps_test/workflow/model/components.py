"""A component: resources that a workflow calls as one, with inputs."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Location
from kdeps_test.workflow.model.resources import Resource
from kdeps_test.workflow.model.text import Text


class ComponentInput(NamedTuple):
    name: Text
    type: Text  # string, integer, number or boolean; where calls are scoped, also array or object
    required: bool
    default: Any


class Component(NamedTuple):
    name: Text
    version: Text
    inputs: tuple[ComponentInput, ...]
    output: Any  # `interface.output`, or None
    resources: tuple[Resource, ...]  # those inside its manifest, which a call runs
    setup_commands: tuple[Text, ...]
    teardown_commands: tuple[Text, ...]
    python_packages: tuple[Text, ...]  # from both places where they can be written
    os_packages: tuple[Text, ...]
    folder: Path  # holds its `.env`
    shipped: bool  # it comes with kdeps: it has no files, and `shipped.run` does its work
    location: Location
    node: Node
