"""One call of a cmdlet, as the rules for single cmdlets see it."""

from kdeps_test.frozen import frozen
from kdeps_test.policy.powershell.binding import Binding
from kdeps_test.policy.powershell.cmdlets import Cmdlet
from kdeps_test.policy.powershell.scope import Scope
from kdeps_test.policy.powershell.syntax import tree


@frozen
class CmdletCall:
    """`binding` is None if the call is not bound."""

    cmdlet: Cmdlet
    arguments: tuple[tree.Syntax, ...]
    binding: Binding | None
    is_piped: bool
    source: str
    scope: Scope

    def values(self, *names: str) -> list[tree.Syntax]:
        """The values of these parameters. A call that is not bound has none."""
        return self.binding.values(*names) if self.binding else []

    def literal(self, *names: str) -> str | None:
        """The value of these parameters, if they have exactly one and it is known."""
        return tree.sole_literal(self.values(*names))

    def add_inline_code(self) -> None:
        self.scope.add_inline_code(self.cmdlet.name, self.source)
