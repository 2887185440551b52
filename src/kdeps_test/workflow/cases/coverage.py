"""What the cases reached: routes and methods here, resources and checks in the engine."""

from __future__ import annotations

from kdeps_test.results import Target
from kdeps_test.suites import Reached
from kdeps_test.workflow.cases.running import CaseRun
from kdeps_test.workflow.engine.coverage import Coverage
from kdeps_test.workflow.model import Workflow


class SuiteCoverage:
    def __init__(self, workflow: Workflow) -> None:
        self._routes = workflow.api_server.routes if workflow.api_server else ()
        self._engine = Coverage(workflow)
        self._served: set[tuple[str, str]] = set()

    def add(self, run: CaseRun) -> None:
        for observation in run.observations:
            self._engine.add(observation.inside.trace, run.case.status == "passed")
            if observation.inside.route:
                self._served.add((observation.request.method, observation.inside.route.path))

    def reached_in_events(self) -> Reached:
        """All that kdeps' events can tell, which is nothing of single checks."""
        whole = self.reached()
        return whole._replace(coverage=[target for target in whole.coverage if target.kind != "check"])

    def reached(self) -> Reached:
        """A path or a method that is declared twice counts once, and a route without methods not at all."""
        paths = {path for _, path in self._served}
        targets: dict[str, Target] = {}
        for route in self._routes:
            path = str(route.path)
            for method in route.methods:
                name = f"{method} {path}"
                targets.setdefault(path, Target("route", path, route.location, path in paths))
                targets.setdefault(name, Target("method", name, method.location, (method, path) in self._served))
        return Reached([*targets.values(), *self._engine.targets()], self._engine.graph())
