"""How an expression fails."""

from __future__ import annotations

from kdeps_test.errors import ResourceError


class Fault(Exception):
    """A mistake in an expression, which the caller of the language sees as an `ExpressionError`.

    A host function may raise it too. `message` is Go's text and `explanation` is ours. Without an offset, it takes that
    of the operation under way.
    """

    def __init__(self, message: str, explanation: str = "", offset: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.explanation = explanation
        self.offset = offset

    def at(self, offset: int) -> Fault:
        if self.offset is None:
            self.offset = offset
        return self


class ExpressionError(ResourceError):
    """kdeps' whole message, the string that was evaluated, and the offset in it of the character at fault."""

    def __init__(self, message: str, source: str, offset: int, explanation: str) -> None:
        super().__init__(message, explanation=explanation)
        self.source = source
        self.offset = offset

    @classmethod
    def from_fault(cls, stage: str, fault: Fault, source: str) -> ExpressionError:
        offset = fault.offset or 0
        message = f"expression {stage} failed: {fault.message}{_pointer(source, offset)}"
        return cls(message, source, offset, fault.explanation or fault.message)

    def within(self, source: str, start: int, prefix: str = "") -> ExpressionError:
        """The same error, as that of a longer string in which the expression begins at `start`."""
        return ExpressionError(prefix + self.message, source, start + self.offset, self.explanation)


def _pointer(source: str, offset: int) -> str:
    """The position, the line and a caret, laid out as expr-lang does."""
    row = source.count("\n", 0, offset)
    column = offset - source.rfind("\n", 0, offset) - 1
    line = source.split("\n")[row].replace("\t", " ")
    return f" ({row + 1}:{column + 1})\n | {line}\n | {'.' * column}^" if line else ""
