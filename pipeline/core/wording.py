"""Compare a model's words with a document's, without a model."""

import re

from pincite.pipeline.quantities import find_quantities
from pincite.pipeline.quantities.numbers import DATE
from pincite.pipeline.quantities.rates import periods
from pincite.retrievers.terms import fold, terms

_PIECE = re.compile(r"[\u3400-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d_\u3400-\u9fff]+|[$€£¥%]")
_EMPTY = frozenset(
    terms("agreement contract party parties hereto hereof both either each other all document b companies")
)
_STYLING = frozenset(terms("commonwealth law state"))
_PREFIX = (
    r"(?:(?P<negation>(?i:non[- ]?|un(?!der|til|less|ion|it)|ir(?=r)|not ))"
    r"|(?P<place>(?i:north|south|east|west)(?i:ern)?|New|NEW) (?=[A-Z]))"
)
_PREFIXED = re.compile(rf"\b{_PREFIX}?(?P<word>[A-Za-z]{{4,}})")
_PER = re.compile(
    r",? (?:per|a|each) (?:hour|day|week|month|quarter|year|annum)\b"
    r"|(?<=[%)]) of (?:the )?[A-Z]\w+(?: [A-Z]\w+)*"
)
_EDGE = re.compile(r"(?i)\b(?:(commenc|begin|start|effective|from\b)|expir|end(?:s|ing)?\b|terminat|until|through\b)")
_NEGATION = re.compile(
    r"(?i)\b(?:not(?! limited| only| less than| later than)|no(?! less than| later than|\.)|never|neither|nor|none"
    r"|nothing|cannot|prohibit\w*|forbid\w*|non-?(?:refundable|transferr?able|exclusive|assignable|cancell?able))\b|n['’]t\b"
)


def locate(phrase: str, text: str) -> str | None:
    """The text's own spelling of a phrase that stands in it word for word and figure for figure."""
    wanted = [fold(piece) for piece in _PIECE.findall(phrase)]
    if wanted[:1] == ["the"]:
        wanted = wanted[1:]
    pieces = list(_PIECE.finditer(text))
    folded = [fold(piece[0]) for piece in pieces]
    for first in range(len(pieces) - len(wanted) + 1 if wanted else 0):
        if folded[first : first + len(wanted)] == wanted:
            start = pieces[first].start()
            end = pieces[first + len(wanted) - 1].end()
            before = text[max(start - 20, 0) : start + 1]
            if prefix := re.search(rf"\b{_PREFIX}.$", before):
                start -= len(prefix[0]) - 1
            return _balanced(text, start, end)
    return None


def _balanced(text: str, start: int, end: int) -> str:
    """With the brackets and quotation marks that the phrase opens or closes."""
    for _ in range(2):
        for opening, closing in ("()", "“”", '""'):
            phrase = text[start:end]
            unclosed = (
                phrase.count(opening) % 2 if opening == closing else phrase.count(opening) - phrase.count(closing)
            )
            if unclosed > 0 and text[end : end + 1] == closing:
                end += 1
            elif unclosed and text[start - 1 : start] == opening:
                start -= 1
    return text[start:end]


def with_units(phrase: str, text: str) -> str:
    """A phrase of the text, widened where it cuts a quantity short: "$5" of "$5 million a year"."""
    places = [match.span() for match in re.finditer(rf"(?<![\d.,]){re.escape(phrase)}(?![.,]?\d)", text)]
    if not places:
        return phrase
    start, end = places[0]
    cut = [s for s in find_quantities(text) if s.start < end and start < s.end and s.quantity.unit != "date"]
    start = min([start, *(s.start for s in cut)])
    end = max([end, *(s.end for s in cut)])
    rate = _PER.match(text, end) if cut else None
    return text[start : rate.end() if rate else end]


def agree(one: str, other: str) -> bool:
    """Whether two answers say the same, one perhaps at more length: "Nevada", "the laws of Nevada"."""
    if is_negative(one) != is_negative(other) or cut_from_its_prefix(one, other) or cut_from_its_prefix(other, one):
        return False
    if periods(one) and periods(other) and periods(one).isdisjoint(periods(other)):
        return False
    fewer, more = sorted(([each.quantity for each in find_quantities(text)] for text in (one, other)), key=len)
    if fewer:
        return all(any(map(quantity.equals, more)) for quantity in fewer)
    shorter, longer = sorted((set(terms(each)) - _STYLING or set(terms(each)) for each in (one, other)), key=len)
    same_figures = {term for term in shorter if term[0].isdigit()} <= longer
    return bool(shorter) and same_figures and len(shorter & longer) >= 0.75 * len(shorter)


def cut_from_its_prefix(said: str, text: str) -> str | None:
    """A word that the text has only with a prefix which `said` lacks: non-exclusive, unlimited, West Virginia."""
    prefixed, own = _prefixes(text), _prefixes(said)
    lost = (word for word, prefixes in own.items() if word in prefixed and prefixes.isdisjoint(prefixed[word]))
    return next(lost, None)


def _prefixes(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for match in _PREFIXED.finditer(text):
        prefix = "not" if match["negation"] else (match["place"] or "").lower()
        found.setdefault(match["word"].lower(), set()).add(prefix)
    return found


def is_circular(answer: str, question: str) -> bool:
    """Whether an answer only gives the question back: "When is it effective?" "The Effective Date"."""
    if re.search(r"(?i)\bdate\b", question) and re.fullmatch(r"(?i)[a-z\s]+ date", answer):
        return True
    offered = " or " in question and len(terms(answer)) > 0 and not set(terms(answer)) & _EMPTY
    return not offered and not set(terms(answer)) - set(terms(question)) - _EMPTY - {"date", "term", "period"}


def mistakes_an_end(answer: str, question: str, text: str) -> bool:
    """Whether a starting date is given for an ending, or the reverse. Small models take the only date in sight."""
    asked = edges(question)
    said = [bool(match[1]) for match in _EDGE.finditer(text.partition(answer)[0][-80:])]
    return len(asked) == 1 and bool(said and DATE.search(answer)) and said[-1] not in asked


def edges(text: str) -> set[bool]:
    """True among them if the text speaks of a start, and False if of an end."""
    return {bool(match[1]) for match in _EDGE.finditer(text)}


def is_negative(text: str) -> bool:
    return _NEGATION.search(text) is not None
