"""Choosing, among lines that start with numbers, those that count up as a paper's sections do."""

from collections.abc import Iterator, Sequence

from d2s_eval.readers.papers.numbering import ROMAN

MAX_CANDIDATES = 1_500
LOOK_BACK = 60
SKIP_COST = 1.5  # For each heading that would have to be missing.
LETTERED = 100  # Appendix A counts as section 101.

Place = tuple[int, ...]  # (2, 1) for "2.1", and for the "A" after "II".


def longest_outline(numbers: Sequence[tuple[str, float]]) -> list[int]:
    """Return the indexes of the heaviest run of (number, weight) pairs in which each number can follow the last."""
    # For each candidate and each way to read its number: the best weight so far, and the run that has it.
    runs: list[list[tuple[float, Place, bool, list[int]]]] = [[(0, (0,), False, []), (0, (0,), True, [])]]
    for index, (number, weight) in enumerate(numbers[:MAX_CANDIDATES]):
        best: dict[tuple[Place, bool], tuple[float, list[int]]] = {}
        for total, last, roman, run in (
            each for earlier in runs[:1] + runs[1:][-LOOK_BACK:] for each in earlier
        ):
            for place in _readings(number, last, roman):
                score = total + weight - SKIP_COST * _skipped(last, place)
                if place > last and score > best.get((place, roman), (-1, []))[0]:
                    best[place, roman] = score, run
        runs.append([(score, place, roman, [*run, index]) for (place, roman), (score, run) in best.items()])
    return max((each for ending in runs for each in ending), key=lambda each: each[0])[3]


def _readings(number: str, last: Place, roman: bool) -> Iterator[Place]:
    first, *others = number.split(".")
    below = tuple(map(int, others))
    if first.isdigit():
        if not roman:
            yield int(first), *below
        elif len(last) > 1 and not below:
            yield *last[:2], int(first)
        return
    if roman and first in ROMAN:
        yield ROMAN.index(first) + 1, *below
    if len(first) == 1 and last[0]:
        letter = ord(first) - ord("A") + 1
        yield LETTERED + letter, *below
        if roman and not below:
            yield last[0], letter


def _skipped(last: Place, place: Place) -> int:
    if place[0] > LETTERED > last[0]:
        last = (LETTERED,)
    padded = (*last, *[0] * len(place))
    depth = next((depth for depth, value in enumerate(place) if value != padded[depth]), 0)
    return place[depth] - padded[depth] - 1 + sum(place[depth + 1 :])
