"""The order in which Go's `sort.Sort` leaves equal elements: that of pattern-defeating quicksort.

Every threshold here shows in the result.
"""

from __future__ import annotations

from collections.abc import Callable

_INSERTION_UP_TO = 12
_LONG_RUN = 50
_REPAIR_ATTEMPTS = 5
_SWAPS_WHEN_REVERSED = 12


def sort_order(count: int, less: Callable[[int, int], bool]) -> list[int]:
    """The positions from 0 to `count`, sorted by a comparison of two positions."""
    sorter = _Sorter(count, less)
    sorter.sort(0, count, count.bit_length())
    return sorter.order


class _Sorter:
    def __init__(self, count: int, less: Callable[[int, int], bool]) -> None:
        self.order = list(range(count))
        self.compare = less
        self.pivot_swaps = 0

    def less(self, first: int, second: int) -> bool:
        return self.compare(self.order[first], self.order[second])

    def swap(self, first: int, second: int) -> None:
        self.order[first], self.order[second] = self.order[second], self.order[first]

    def sort(self, start: int, end: int, bad_pivots_allowed: int) -> None:
        was_balanced = was_partitioned = True
        while (length := end - start) > _INSERTION_UP_TO:
            if bad_pivots_allowed == 0:
                self.heap_sort(start, end)
                return
            if not was_balanced:
                self.scatter(start, end)
                bad_pivots_allowed -= 1
            pivot, looks_sorted = self.choose_pivot(start, end)
            if was_balanced and was_partitioned and looks_sorted and self.repair(start, end):
                return
            if start > 0 and not self.less(start - 1, pivot):
                start = self.skip_equal(start, end, pivot)
                continue
            middle, was_partitioned = self.partition(start, end, pivot)
            was_balanced = min(middle - start, end - middle) >= length // 8
            if middle - start < end - middle:
                self.sort(start, middle, bad_pivots_allowed)
                start = middle + 1
            else:
                self.sort(middle + 1, end, bad_pivots_allowed)
                end = middle
        for position in range(start + 1, end):
            self.sink_left(position, start)

    def sink_left(self, position: int, floor: int) -> None:
        while position > floor and self.less(position, position - 1):
            self.swap(position, position - 1)
            position -= 1

    def median(self, *positions: int) -> int:
        three = list(positions)
        for left in (0, 1, 0):
            if self.less(three[left + 1], three[left]):
                three[left], three[left + 1] = three[left + 1], three[left]
                self.pivot_swaps += 1
        return three[1]

    def choose_pivot(self, start: int, end: int) -> tuple[int, bool]:
        """The pivot, and whether the samples were in order. A run that looks reversed is turned round."""
        self.pivot_swaps = 0
        samples = [start + (end - start) // 4 * quarter for quarter in (1, 2, 3)]
        if end - start >= _LONG_RUN:
            samples = [self.median(sample - 1, sample, sample + 1) for sample in samples]
        pivot = self.median(*samples)
        if self.pivot_swaps == _SWAPS_WHEN_REVERSED:
            self.order[start:end] = reversed(self.order[start:end])
            return end - 1 - (pivot - start), True
        return pivot, self.pivot_swaps == 0

    def repair(self, start: int, end: int) -> bool:
        """Move a few misplaced elements; whether that sorted the run."""
        position = start + 1
        for _ in range(_REPAIR_ATTEMPTS):
            while position < end and not self.less(position, position - 1):
                position += 1
            if position == end or end - start < _LONG_RUN:
                return position == end
            self.swap(position, position - 1)
            if position - start >= 2:
                self.sink_left(position - 1, 0)
            for later in range(position + 1, end):
                if not self.less(later, later - 1):
                    break
                self.swap(later, later - 1)
        return False

    def split(self, start: int, end: int, goes_left: Callable[[int], bool]) -> tuple[int, bool]:
        """Where the right side begins, with the pivot at `start`, and whether nothing had to move."""
        left, right, untouched = start + 1, end - 1, True
        while True:
            while left <= right and goes_left(left):
                left += 1
            while left <= right and not goes_left(right):
                right -= 1
            if left > right:
                return left, untouched
            self.swap(left, right)
            left, right, untouched = left + 1, right - 1, False

    def partition(self, start: int, end: int, pivot: int) -> tuple[int, bool]:
        self.swap(start, pivot)
        boundary, untouched = self.split(start, end, lambda position: self.less(position, start))
        self.swap(boundary - 1, start)
        return boundary - 1, untouched

    def skip_equal(self, start: int, end: int, pivot: int) -> int:
        self.swap(start, pivot)
        return self.split(start, end, lambda position: not self.less(start, position))[0]

    def scatter(self, start: int, end: int) -> None:
        """Swap three elements with others picked by xorshift, seeded with the length."""
        random = length = end - start
        for step in range(3):
            random ^= (random << 13) % 2**64
            random ^= random >> 7
            random ^= (random << 17) % 2**64
            self.swap(start + length // 4 * 2 - 1 + step, start + random % (1 << length.bit_length()) % length)

    def heap_sort(self, start: int, end: int) -> None:
        for root in reversed(range((end - start + 1) // 2)):
            self.sift_down(start, root, end - start)
        for last in reversed(range(end - start)):
            self.swap(start, start + last)
            self.sift_down(start, 0, last)

    def sift_down(self, start: int, root: int, size: int) -> None:
        while (child := 2 * root + 1) < size:
            child += child + 1 < size and self.less(start + child, start + child + 1)
            if not self.less(start + root, start + child):
                return
            self.swap(start + root, start + child)
            root = child
