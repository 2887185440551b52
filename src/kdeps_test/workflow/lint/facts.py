"""What the checks know of a workflow, gathered once."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from kdeps_test.results import Finding, Location
from kdeps_test.workflow.lint.expressions import Expression, Read, Write, accesses, expressions_in
from kdeps_test.workflow.lint.graph import Graph
from kdeps_test.workflow.lint.sites import sites_of
from kdeps_test.workflow.model import Resource, Workflow


def warning(code: str, location: Location, message: str, help: str) -> Finding:
    return Finding("warning", code, message, location, help)


class Facts:
    """A workflow with its graph, its expressions and the names that they read and write."""

    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow
        self.graph = Graph(workflow)
        self.target = workflow.resources.get(workflow.target)
        self.resources = _editable_resources(workflow)
        self.actions = [action for resource in self.resources for action in resource.actions()]
        numbered = [pair for resource in self.resources for pair in enumerate(sites_of(resource))]
        self.sites = [site for _, site in numbered]
        self.expressions: list[Expression] = [
            expression for position, site in numbered for expression in expressions_in(site, position, workflow)
        ]
        found = [access for expression in self.expressions for access in accesses(expression)]
        self.reads = [access for access in found if isinstance(access, Read)]
        self.writes = [access for access in found if isinstance(access, Write)]

        self._writers: dict[str | None, int] = defaultdict(int)
        self._first_writes: dict[tuple[str | None, str], int] = {}
        for write in self.writes:
            writer = write.expression.site.resource
            self._writers[write.name] |= self.graph.set_of([writer.id])
            self._first_writes.setdefault((write.name, writer.id), write.expression.position)
        self._requirers: dict[str, int] = defaultdict(int)
        for resource in self.resources:
            for name in resource.validations.required:
                self._requirers[name] |= self.graph.set_of([resource.id])

    def is_stored(self, name: str) -> bool:
        """Whether a `set()` or a resource puts a value under this name."""
        return name in self._writers or name in self.workflow.resources

    def is_set(self, name: str) -> bool:
        return name in self._writers

    def follows_a_write(self, read: Read) -> bool:
        """Whether a `set()` of the name comes before the read in the same request."""
        reader, position = read.expression.site.resource, read.expression.position
        in_same_resource = self._first_writes.get((read.name, reader.id), position) < position
        return in_same_resource or self.graph.follows(reader, self._writers.get(read.name, 0))

    def is_required(self, name: str, reader: Resource) -> bool:
        """Whether a request without the field is refused by the reader, or before it."""
        return name in reader.validations.required or self.graph.follows(reader, self._requirers.get(name, 0))

    @cached_property
    def evaluated_texts(self) -> set[int]:
        """The `id()` of each text that holds an expression."""
        return {id(expression.site.text) for expression in self.expressions}

    @cached_property
    def request_fields(self) -> set[str]:
        """The names that the validations declare or the cases send."""
        names: set[str] = set()
        for validations in (resource.validations for resource in self.resources):
            names.update(validations.required, validations.params, (rule.field for rule in validations.rules))
        for request in (case.request for case in self.workflow.cases):
            names.update(request.query, request.body if isinstance(request.body, dict) else ())
            names.update(pair.partition("=")[0] for pair in request.path.partition("?")[2].split("&"))
        return names


def _editable_resources(workflow: Workflow) -> list[Resource]:
    """Installed and packed components are left out, as their user cannot act on a warning."""
    folder = workflow.manifest.parent
    local = {name for name, component in workflow.components.items() if component.folder.is_relative_to(folder)}
    inside = [resource for name in sorted(local) for resource in workflow.components[name].resources]
    distinct = {id(resource): resource for resource in (*workflow.resources.values(), *inside)}
    return [resource for resource in distinct.values() if resource.component is None or resource.component in local]
