"""Whose output can reach whose input. Commands are numbered as they are found, so a statement holds a range of them."""

Link = tuple[range, range]


def reachable(count: int, links: list[Link]) -> list[frozenset[int]]:
    """For each command, all those that it feeds, directly or through others."""
    if not links:
        return [frozenset()] * count
    masks = [0] * count
    for sources, sinks in set(links):
        for source in sources:
            masks[source] |= (1 << sinks.stop) - (1 << sinks.start)
    for middle in range(count):
        masks = [mask | masks[middle] if mask >> middle & 1 else mask for mask in masks]
    return [frozenset([sink for sink in range(count) if mask >> sink & 1]) for mask in masks]
