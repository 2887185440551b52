"""Seeded PowerShell lines, from the grammar in powershell_lines.yaml, and damaged copies of them."""

import random
import re
from pathlib import Path

import yaml

_RULES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
_DEPTH = 7
_NOISE = [*"'\"`$@(){}[],;|&<>#.:-=+*!?\\ \n1a", "$(", "::", "--", "<#", "#>"]


def generated_lines(seed, count):
    """Every other line has had a character or two added, dropped or replaced."""
    generator = random.Random(seed)
    lines = [_expand("script", generator, 0) for _ in range(count)]
    return [_damage(line, generator) if number % 2 else line for number, line in enumerate(lines)]


def _expand(rule, generator, depth):
    choice = _RULES[rule][0] if depth > _DEPTH else generator.choice(_RULES[rule])
    return re.sub(r"<([a-z]+)>", lambda inner: _expand(inner[1], generator, depth + 1), choice)


def _damage(line, generator):
    for _ in range(generator.randint(1, 2)):
        position = generator.randrange(len(line) + 1)
        added = generator.choice(["", generator.choice(_NOISE), generator.choice(_NOISE)])
        line = line[:position] + added + line[position + generator.randint(0, 1) :]
    return line
