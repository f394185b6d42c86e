"""Which piece of the old draft became which piece of the new one."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from pincite.pipeline.drafts.pieces import Piece

_ALIKE = 0.75  # The share of words that two wordings of one clause have in common, in order.
_IN_PLACE = 0.3  # Added for two pieces that stand between the same neighbours.
_FEW_WORDS = 6
_COMMON = 25  # A pair of words that more pieces hold is no guide to any of them.
_CANDIDATES = 5
_HEADING = re.compile(r"(?:[A-Z]\w* (?:(?:of|and|on|to|for|[-&,;/]) )*){1,8}(?=[.:] \S)")


class Link(NamedTuple):
    """Indexes of pieces. A moved piece has two links: `left` where it was, and `moved` where it is."""

    old: int | None
    new: int | None
    moved: bool = False
    left: bool = False


def align(old: Sequence[Piece], new: Sequence[Piece]) -> list[Link]:
    """Every piece of both drafts, in reading order."""
    keys = [piece.key.lower() for piece in old], [piece.key.lower() for piece in new]
    anchors = _common(*keys)
    paired = dict(anchors)
    _pair_equal(*keys, paired)
    _pair_alike(old, new, paired, anchors)
    kept = _in_order(paired, [len(key) for key in keys[0]])
    _pair_replaced(old, new, paired, kept)
    return list(_links(len(old), len(new), paired, sorted(kept)))


def _common(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest common subsequence."""
    ids: dict[str, int] = {}
    before, after = ([ids.setdefault(key, len(ids)) for key in keys] for keys in (old, new))
    blocks = Indel.opcodes(before, after).as_matching_blocks()
    return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]


def _pair_equal(old: Sequence[str], new: Sequence[str], paired: dict[int, int]) -> None:
    taken, free = set(paired.values()), defaultdict[str, list[int]](list)
    for index in reversed(range(len(new))):
        if index not in taken:
            free[new[index]].append(index)
    for index, key in enumerate(old):
        if index not in paired and free.get(key):
            paired[index] = free[key].pop()


def _pair_alike(
    old: Sequence[Piece], new: Sequence[Piece], paired: dict[int, int], anchors: list[tuple[int, int]]
) -> None:
    taken = set(paired.values())
    before = {index: _words(piece) for index, piece in enumerate(old) if index not in paired}
    after = {index: _words(piece) for index, piece in enumerate(new) if index not in taken}
    old_anchors, new_anchors = [a for a, _ in anchors], [b for _, b in anchors]
    holding, in_gap = defaultdict[object, list[int]](list), defaultdict[int, list[int]](list)
    for index, words in after.items():
        in_gap[bisect_left(new_anchors, index)].append(index)
        for feature in {*pairwise(words), _heading(new[index])} - {""}:
            holding[feature].append(index)
    scored = []
    passed = Counter[int]()  # How many old pieces of each gap have had their turn.
    for index, words in before.items():
        gap, heading = bisect_left(old_anchors, index), _heading(old[index])
        features = (holding.get(feature, ()) for feature in {*pairwise(words), heading})
        shared = Counter(other for others in features if len(others) <= _COMMON for other in others)
        place = passed[gap]
        passed[gap] += 1
        nearby = in_gap[gap][max(place - _CANDIDATES, 0) : place + _CANDIDATES]
        likeliest = sorted(shared, key=lambda other: (-shared[other], other))[:_CANDIDATES]
        for other in {*nearby, *likeliest, *holding.get(heading, ())[:_CANDIDATES]}:
            in_place = bisect_left(new_anchors, other) == gap
            score = _likeness(words, after[other]) + _IN_PLACE * in_place
            if heading and heading == _heading(new[other]):
                score += _ALIKE
            elif not in_place and min(len(words), len(after[other])) <= _FEW_WORDS:
                continue
            if score >= _ALIKE:
                scored.append((-score, abs(index - other), index, other))
    for *_, index, other in sorted(scored):
        if index not in paired and other not in taken:
            paired[index] = other
            taken.add(other)


def _words(piece: Piece) -> list[str]:
    return [word for word in piece.key.lower().split() if word[0].isalnum()]


def _heading(piece: Piece) -> str:
    """The "Governing Law" of "Governing Law. This agreement is", or the term that a definition opens with."""
    match = _HEADING.match(piece.key) or re.match(r'" [^"]{1,60}"', piece.key)
    return match[0].lower() if match else ""


def is_alike(one: list[str], other: list[str]) -> bool:
    return _likeness(one, other) + _IN_PLACE >= _ALIKE


def _likeness(one: list[str], other: list[str]) -> float:
    """A clause is also itself with much added to it, or much cut from it."""
    shorter, longer = sorted((one, other), key=len)
    pairs = set(pairwise(shorter))
    contained = len(pairs.intersection(pairwise(longer))) / len(pairs) if len(pairs) > _FEW_WORDS else 0
    return max(Indel.normalized_similarity(one, other), 0.8 * contained)


def _in_order(paired: dict[int, int], lengths: list[int]) -> list[tuple[int, int]]:
    """The pairs that keep their order and hold the most text. The others were moved."""
    size = max(paired.values(), default=0) + 2
    best: list[tuple[int, int]] = [(0, -1)] * size  # A Fenwick tree of (characters, last old index), by new index.
    previous = {}
    for index in sorted(paired):
        total, previous[index] = _best_before(best, paired[index])
        position = paired[index] + 1
        while position < size:
            best[position] = max(best[position], (total + lengths[index], index))
            position += position & -position
    kept, index = [], _best_before(best, size - 1)[1]
    while index >= 0:
        kept.append((index, paired[index]))
        index = previous[index]
    return kept[::-1]


def _best_before(tree: list[tuple[int, int]], position: int) -> tuple[int, int]:
    found = (0, -1)
    while position:
        found = max(found, tree[position])
        position -= position & -position
    return found


def _pair_replaced(
    old: Sequence[Piece], new: Sequence[Piece], paired: dict[int, int], kept: list[tuple[int, int]]
) -> None:
    """One piece in place of one other is its new wording if both are short, or both stand under the same heading."""
    taken = set(paired.values())
    for (a, b), (c, d) in pairwise([(-1, -1), *kept, (len(old), len(new))]):
        if c - a == d - b == 2 and a + 1 not in paired and b + 1 not in taken:
            one, other = old[a + 1], new[b + 1]
            are_short = max(len(_words(one)), len(_words(other))) <= _FEW_WORDS
            under_a_heading = a >= 0 and len(_words(old[a])) <= _FEW_WORDS
            if are_short or (under_a_heading and one.start == one.body and other.start == other.body):
                paired[a + 1] = b + 1
                kept.append((a + 1, b + 1))


def _links(old_count: int, new_count: int, paired: dict[int, int], kept: list[tuple[int, int]]) -> Iterator[Link]:
    origin = {new: old for old, new in paired.items()}
    for (a, b), (c, d) in pairwise([(-1, -1), *kept, (old_count, new_count)]):
        yield from (Link(old, paired.get(old), left=old in paired) for old in range(a + 1, c))
        yield from (Link(origin.get(new), new, moved=new in origin) for new in range(b + 1, d))
        if c < old_count:
            yield Link(c, d)
