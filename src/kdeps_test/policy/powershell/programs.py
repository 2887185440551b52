"""Programs that PowerShell starts. They follow the same rules as those that Bash starts."""

from dataclasses import replace

from kdeps_test.policy.commands.analysis import ANY_WORD, Kind, Layer, Word
from kdeps_test.policy.commands.directories import moved
from kdeps_test.policy.commands.programs.invocation import Effects, Surroundings
from kdeps_test.policy.commands.programs.unwrapping import unwrap
from kdeps_test.policy.commands.references.commands import command_references
from kdeps_test.policy.powershell.scope import Scope


def record_program(name: str, arguments: Layer, source: str, scope: Scope) -> None:
    words = (Word(Kind.FIXED, scope.under_home(name) or name, name), *arguments)
    effects = Effects()
    surroundings = Surroundings(stdin=ANY_WORD, split=scope.bash_line().split, namespace=scope.namespace)
    unwrap(words, effects, surroundings, scope.budget)
    effects.wildcard |= scope.definitions.may_be_alias(name)
    scope.collector.add_command(effects.all_layers(), source)
    final = replace(scope, directory=moved(scope.directory, effects.moves, scope.namespace))
    here, there = scope.finder(for_program=True), final.finder(for_program=True)
    scope.add_references(command_references(words, effects, source, here, there))
    final.add_code_of(effects)
