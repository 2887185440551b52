"""The state of one evaluation, with its budgets."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Sized
from time import monotonic, thread_time
from typing import Any

from kdeps_test.workflow.expr import limits
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.scope import Scope
from kdeps_test.workflow.expr.syntax import Node

_SECONDS_BETWEEN_CHECKS = 0.05


class Iteration:
    """What `#`, `#index` and `#acc` read."""

    __slots__ = ("accumulator", "elements", "index")

    def __init__(self, elements: Sequence[Any]) -> None:
        self.elements = elements
        self.index = 0
        self.accumulator: Any = None


class Frame:
    __slots__ = ("built", "loops", "memory", "next_check", "scope", "stack", "started", "variables", "weights")

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.variables: dict[Node, Any] = {}
        self.loops: list[Iteration] = []
        # expr-lang keeps operands on a stack, and a few operations leave stray values there for others to take.
        self.stack: list[Any] = []
        self.memory = 0
        self.built = 0
        self.weights: limits.Weights = {}
        self.started: float | None = None
        self.next_check = monotonic() + _SECONDS_BETWEEN_CHECKS

    def take(self, count: int) -> list[Any]:
        """Remove the top of the stack."""
        start = len(self.stack) - count
        taken = self.stack[start:]
        del self.stack[start:]
        return taken

    def spend(self, elements: int) -> None:
        """Draw on expr-lang's memory budget."""
        self.memory += elements
        if self.memory >= limits.MEMORY_BUDGET:
            explanation = f"one expression may build fewer than {limits.MEMORY_BUDGET:,} elements in all"
            raise Fault("memory budget exceeded", explanation)

    def check_clock(self) -> None:
        """Stop an expression that has run past its time limit.

        Processor time counts, so that a busy machine changes no verdict; the cheaper wall clock paces the checks.
        """
        if monotonic() < self.next_check:
            return
        self.next_check = monotonic() + _SECONDS_BETWEEN_CHECKS
        self.started = self.started or thread_time()
        if thread_time() - self.started > limits.MAX_CPU_SECONDS:
            raise limits.past_limit("the evaluation of an expression", limits.MAX_CPU_SECONDS, "seconds")

    def settle(self, result: Any) -> None:
        """Charge the result of an operation to the limits of size and time."""
        if type(result) not in limits.WEIGHTLESS and isinstance(result, Sized):
            self.built += len(result) * (1 if isinstance(result, str) else limits.ELEMENT_SIZE)
            if self.built > limits.MAX_TOTAL_SIZE:
                raise limits.past_limit("all that an expression builds", limits.MAX_TOTAL_SIZE, "characters")
        self.check_clock()

    def release(self, mark: int, kept: Any) -> None:
        """Stop counting what was built since `built` stood at `mark`, except for the value that is kept."""
        if self.built > mark:
            self.built = min(self.built, mark + limits.weigh(kept, self.weights))

    def admit(self, container: Any) -> Any:
        """Charge a new list or map to expr-lang's budget, check its size, and give it back."""
        self.spend(len(container))
        return self.check_size(container)

    def check_size(self, container: Any) -> Any:
        """Refuse a list or map that is too large, and otherwise give it back."""
        limits.check_value_size(limits.weigh(container, self.weights))
        return container


Code = Callable[[Frame], Any]
