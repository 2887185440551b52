"""Notice a database that kdeps could not reach. It makes an ordinary output of that, and no event tells of it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from kdeps_test.system import daemons
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.user_kdeps.events import Running, action_location

_DEFAULT_PORTS = {"postgres": 5432, "postgresql": 5432, "mysql": 3306, "mariadb": 3306}
_ADDRESS = re.compile(r"(?P<scheme>\w+)://(?:.*@)?(?:tcp\()?(?P<host>[\w.-]+)(?::(?P<port>\d+))?\)?(?:[/?]|$)")
_REFUSAL = re.compile(r'failed to get database connection: ((?:[^"\\]|\\.)*)')


class Databases:
    def __init__(self, workflow: Workflow, runtime: Runtime) -> None:
        self._connections = workflow.config.sql_connections
        self._runtime = runtime
        self._listening: set[str] = set()  # each is tried once, since MySQL counts such visits as errors

    def check(self, completed: Iterable[Running], answer: Answer) -> None:
        """Raise `CannotRun` if the answer quotes such a failure, or a resource ran whose server is not there."""
        if refusal := _REFUSAL.search(answer.text):
            self._runtime.unreachable("a database", refusal[1], None)
        for each in completed:
            for path, node in each.resource.node.walk():
                if path[-1:] == ("connectionName",) and not self._may_be_up(node.text):
                    what = f'the database "{node.text}"'
                    self._runtime.unreachable(what, "nothing listens at its address", action_location(each.resource))

    def _may_be_up(self, name: str) -> bool:
        address = _ADDRESS.match(self._connections.get(name, ""))
        if name in self._listening or address is None or address["scheme"] not in _DEFAULT_PORTS:
            return True
        if daemons.listening(address["host"], int(address["port"] or _DEFAULT_PORTS[address["scheme"]])):
            self._listening.add(name)
        return name in self._listening
