"""The entry point of PowerShell analysis."""

from kdeps_test.policy.commands.analysis import Analysis
from kdeps_test.policy.commands.budget import Budget
from kdeps_test.policy.commands.collector import Collector, check_size, refusing_deep_nesting
from kdeps_test.policy.commands.shell import Host
from kdeps_test.policy.platforms.interface import Directory
from kdeps_test.policy.powershell.scope import Definitions, Scope
from kdeps_test.policy.powershell.script import record_script
from kdeps_test.policy.powershell.secret_texts import secret_texts
from kdeps_test.policy.powershell.syntax.parser import parse


class PowerShell:
    def analyse(self, command: str, host: Host) -> Analysis:
        check_size(command)
        scope = Scope(host, Budget(), Collector(), Definitions(), Directory(host.cwd))
        with refusing_deep_nesting():
            script = parse(command, scope.budget)
            scope.collector.repeat_until_settled(lambda: record_script(script, scope), scope.definitions.revision)
        return scope.collector.analysis()

    def secret_texts(self, command: str) -> tuple[str, ...]:
        with refusing_deep_nesting():
            return secret_texts(command)
