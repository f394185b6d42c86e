"""Cross-references: "Section 8.1(a)", "clauses 4 and 5", "Exhibit B", "第三条"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pincite.pipeline.documents.structure.clauses import Clause
from pincite.pipeline.documents.structure.openings import IN_WORDS

_NUMBER = r"\d{1,3}(?:\.\d{1,3})*(?:[A-D]\b)?(?:\s?\(\w{1,4}\))*"
_REFERENCE = re.compile(
    rf"(?:(?i:\b(?:sub-?)?(?:sections?|clauses?|paragraphs?|sec\.))|§§?)\s*"
    rf"(?P<numbers>{_NUMBER}(?:(?:,|,? and|,? or| through| to)\s+{_NUMBER})*)"
    r"(?:\s+of\s+(?P<within>(?:Exhibit|Schedule|Annex|Appendix) \w{1,3}\b))?"
    rf"|(?P<kind>(?i:\b(?:article|exhibit|schedule|annex|appendix|attachment)))\s+(?P<label>{_NUMBER}|[IVXL]+\b|[A-Z]\b)"
    rf"|(?P<division>(?i:\b(?:article|part|section|clause)))\s+(?=[A-Z])(?P<words>{IN_WORDS})"
    r"|(?P<chinese>第[〇零一二三四五六七八九十百\d]+[章节条])"
)
_RANGE = re.compile(r"\b((?:\d+\.)*)(\d{1,2}) (?:through|to) \1(\d{1,2})\b")
_SPELLED = re.compile(rf"(?:(\w+) )?({IN_WORDS})")
_ELSEWHERE = re.compile(r"\s+of\s+(?!(?i:this|the\s+agreement|article|exhibit|schedule|these)\b)")


def cited_numbers(text: str, own_only: bool = False) -> Iterator[str]:
    """Clause numbers in the form that `Clause.number` has. "Section 409A of the Code" is not one's own."""
    for match in _REFERENCE.finditer(text):
        if own_only and _ELSEWHERE.match(text, match.end()):
            continue
        if match["numbers"]:
            listed = re.findall(_NUMBER, _RANGE.sub(_spelled_out, match["numbers"]))
            attachment = f"{match['within']}, " if match["within"] else ""
            yield from (attachment + "".join(number.split()) for number in listed)
        elif match["words"]:
            yield f"{match['division'].title()} {match['words'].upper()}"
        elif match["kind"] and "." in match["label"] and match["kind"].lower() == "article":
            yield "".join(match["label"].split())
        else:
            yield match["chinese"] or f"{match['kind'].title()} {match['label']}"


def _spelled_out(run: re.Match[str]) -> str:
    return ", ".join(f"{run[1]}{number}" for number in range(int(run[2]), int(run[3]) + 1))


def number_clauses(clauses: list[Clause]) -> dict[str, Clause]:
    """By number. A table of contents repeats the numbers, so of two clauses the longer is meant."""
    numbered = {clause.number: clause for clause in sorted(clauses, key=lambda clause: clause.end - clause.start)}
    articles = {number.removeprefix("Article "): clause for number, clause in numbered.items()}
    # "Article Three" may head the clause that the text calls "Article THREE", or "SECOND:" its "Article SECOND".
    spelled = ((_SPELLED.fullmatch(number), clause) for number, clause in numbered.items())
    in_capitals = {f"{found[1] or 'Article'} {found[2].upper()}": clause for found, clause in spelled if found}
    return in_capitals | articles | numbered


def number_within(clauses: list[Clause], instrument: Clause) -> dict[str, Clause]:
    """The clauses of a further agreement in the file, by the numbers that its own text gives them."""
    own = (clause for clause in clauses if instrument.start < clause.start < instrument.end)
    return number_clauses([replace(each, number=each.number.removeprefix(f"{instrument.number}, ")) for each in own])


def resolve(number: str, numbered: dict[str, Clause]) -> Clause | None:
    """The clause, or the nearest above it where an item such as "(ii)" runs on in the text."""
    while number not in numbered and number.endswith(")"):
        number = number[: number.rindex("(")]
    return numbered.get(number) or numbered.get(number.removeprefix("Article "))
