"""The line numbers down the margin of pleadings, bills and transcripts."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from pincite.pipeline.documents.formats.pdf.words import Word

_FEWEST = 4


@dataclass(frozen=True)
class _Column:
    """Numbers that count on, outside all of a page's text. A table's row numbers do that too."""

    numbers: list[Word]
    counts_lines: bool  # Sentences run on past its numbers, or blank lines have them.

    @property
    def place(self) -> int:
        return round(self.numbers[-1].right / 8)

    @property
    def extent(self) -> tuple[str, str]:
        return self.numbers[0].text, self.numbers[-1].text


def without_line_numbers(pages: list[list[Word]]) -> list[list[Word]]:
    columns = [_column(words, False) or _column(words, True) for words in pages]
    found = [column for column in columns if column]
    whole_pages = Counter(column.extent for column in found if len(column.numbers) >= 20)
    places = {column.place for column in found if column.counts_lines or whole_pages[column.extent] > 2}
    kept = []
    for words, column in zip(pages, columns, strict=True):
        numbers = set(map(id, column.numbers)) if column and column.place in places else set()
        kept.append([word for word in words if id(word) not in numbers] if numbers else words)
    return kept


def _column(words: list[Word], at_the_right: bool) -> _Column | None:
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 5]
    if len(numbers) < _FEWEST:
        return None
    # Headers and footers may reach into the margin.
    text = [word for word in words if not word.text.isdecimal() and word.text != "|"]
    body = [word for word in text if 0.09 < word.depth < 0.9]
    if at_the_right:
        edge = max((word.right for word in body), default=0)
        margin = [word for word in numbers if word.left > edge]
    else:
        edge = min((word.left for word in body), default=0)
        margin = [word for word in numbers if word.right < edge]
    margin.sort(key=lambda word: word.top)
    steps = [int(b.text) - int(a.text) for a, b in pairwise(margin)]
    if not body or len(margin) < _FEWEST or max(steps.count(1), steps.count(5)) < 0.75 * len(steps):
        return None
    beside = [[word for word in text if abs(word.bottom - number.bottom) < 0.6 * number.height] for number in margin]
    openings = [min(line, key=lambda word: word.left) for line in beside if line]
    runs_on = sum(word.text[0].islower() for word in openings)
    wide = [max(word.right for word in line) - min(word.left for word in line) for line in beside if line]
    filled = [sum(word.right - word.left for word in line) for line in beside if line]
    prose = sum(filled) > 0.65 * sum(wide) and sum(map(len, beside)) > 5 * len(openings)
    pitches = sorted(b.top - a.top for a, b in pairwise(margin))
    regular = pitches[-1] < 1.5 * pitches[0]
    every_line = sum(map(len, beside)) > 0.7 * sum(margin[0].top - 2 <= word.top <= margin[-1].top + 2 for word in text)
    counted = prose and runs_on >= max(len(openings) / 5, 2) and (every_line or steps.count(5) > steps.count(1))
    ruled = regular and len(margin) >= 20 and len(openings) <= len(margin) - 3 and (prose or not openings)
    return _Column(margin, counted or ruled)
