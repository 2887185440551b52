"""Following a command through the programs that launch it."""

from kdeps_test.policy.commands.analysis import Layer, TooComplex
from kdeps_test.policy.commands.budget import STEPS_PER_ARGUMENT, Budget
from kdeps_test.policy.commands.programs.catalogue import find_handler
from kdeps_test.policy.commands.programs.invocation import Effects, Invocation, Surroundings
from kdeps_test.policy.platforms.folding import fold

MAX_STEPS_IN_CHAIN = 16
MAX_SIDE_DEPTH = 16


def unwrap(words: Layer, effects: Effects, surroundings: Surroundings, budget: Budget, side_depth: int = 0) -> None:
    """Add the layers of the words, and all that their programs do, to the effects."""
    if side_depth > MAX_SIDE_DEPTH:
        raise TooComplex(f"commands are launched from inside others more than {MAX_SIDE_DEPTH} deep")
    for _ in range(MAX_STEPS_IN_CHAIN + 1):
        program, arguments = words[0], words[1:]
        name = surroundings.namespace.program_name(program.text)
        if name != program.text:
            program = program._replace(text=name)
        budget.spend(STEPS_PER_ARGUMENT * len(words), 4 * sum([len(word.text) for word in words]))
        call = Invocation(fold(program.value), arguments, effects, surroundings)
        if handler := find_handler(call.name):
            handler(call)
        if not call.replacement:
            effects.layers.append((program, *arguments))
        if call.moves and side_depth == 0:
            effects.moved_from = effects.moved_from if effects.moves else len(effects.layers)
            effects.moves += call.moves
        for side in filter(None, call.sides):
            unwrap(side, effects, surroundings, budget, side_depth + 1)
        words = (program, *call.replacement) if call.replacement else call.next
        if not words:
            return
    raise TooComplex(f"a command is inside more than {MAX_STEPS_IN_CHAIN} wrappers")
