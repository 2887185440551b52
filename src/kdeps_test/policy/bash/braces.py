"""Brace expansion, on text in which all that is quoted has been escaped with backslashes."""

import re

from kdeps_test.policy.commands.budget import Budget

MAX_RESULTS = 16_384

_TOKEN = r"(?s)[{},]|(?:[^{},\\]+|\\.?)++"
_NUMBER = r"[-+]?[0-9]{1,19}"
_SEQUENCE = rf"(?:({_NUMBER})\.\.({_NUMBER})|([A-Za-z])\.\.([A-Za-z]))(?:\.\.({_NUMBER}))?"

# A row of factors, each of which lists the texts that can stand in its place.
_Factors = list[list[str]]


class _TooMany(Exception):
    pass


def expand_braces(text: str, budget: Budget) -> list[str] | None:
    """The words that the text stands for, or None if they are more than `MAX_RESULTS`."""
    if "{" not in text or "}" not in text:
        return [text]
    try:
        return _product(_factors(text, budget), budget)
    except _TooMany:
        return None


def _factors(text: str, budget: Budget) -> _Factors:
    groups: list[list[_Factors]] = [[[]]]  # the text itself, then the alternatives of each open brace
    for token in re.findall(_TOKEN, text):
        budget.spend(1)
        if token == "{":
            groups.append([[]])
        elif token == "," and len(groups) > 1:
            groups[-1].append([])
        elif token == "}" and len(groups) > 1:
            choices = _close(groups.pop(), budget)
            groups[-1][-1].append(choices)
        else:
            groups[-1][-1].append([token])
    factors = groups[0][0]
    for unclosed in groups[1:]:
        for index, alternative in enumerate(unclosed):
            factors += [["," if index else "{"], *alternative]
    return factors


def _close(alternatives: list[_Factors], budget: Budget) -> list[str]:
    if len(alternatives) == 1:
        factors = alternatives[0]
        is_text = len(factors) == 1 and len(factors[0]) == 1
        if is_text and (sequence := re.fullmatch(_SEQUENCE, factors[0][0])):
            return _sequence(sequence, budget)
        return _product([["{"], *factors, ["}"]], budget)
    choices: list[str] = []
    for factors in alternatives:
        choices += _product(factors, budget)
        if len(choices) > MAX_RESULTS:
            raise _TooMany
    return choices


def _sequence(sequence: re.Match[str], budget: Budget) -> list[str]:
    first, last, first_letter, last_letter, step = sequence.groups()
    start = int(first) if first else ord(first_letter)
    stop = int(last) if first else ord(last_letter)
    stride = abs(int(step or 1)) or 1
    if abs(stop - start) // stride >= MAX_RESULTS:
        raise _TooMany
    numbers = range(start, stop + 1, stride) if start <= stop else range(start, stop - 1, -stride)
    budget.spend(len(numbers))
    if not first:
        return [chr(number) for number in numbers]
    padded = any(re.match(r"-?0.", end) for end in (first, last))
    width = max(len(first), len(last)) if padded else 0
    return [str(number).zfill(width) for number in numbers]


def _product(factors: _Factors, budget: Budget) -> list[str]:
    count = 1
    for choices in factors:
        count *= len(choices)
        if count > MAX_RESULTS:
            raise _TooMany
    results = [""]
    for choices in factors:
        characters = len(choices) * sum(map(len, results)) + len(results) * sum(map(len, choices))
        budget.spend(1 + len(results) * len(choices) // 4, characters)
        results = [head + tail for head in results for tail in choices]
    return results
