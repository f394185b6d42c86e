"""Read an item's value out of the passages that its scorer found."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.core.answer import Term
from pincite.pipeline.core.evidence import Evidence, Finding, cite
from pincite.pipeline.core.question import Question
from pincite.pipeline.core.wording import edges, is_circular, locate, mistakes_an_end, with_units
from pincite.pipeline.documents.structure.contents import contents_in
from pincite.pipeline.documents.structure.front_matter import Fact
from pincite.pipeline.documents.structure.passages import Passage
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.term_facts import EFFECTIVE, FROM, LENGTH, SIGNED, START, day_in
from pincite.pipeline.playbooks.values import AS_WORDED, DIMENSIONS, typed
from pincite.pipeline.quantities import find_quantities, plain_figures
from pincite.pipeline.quantities.discrepancies import find_discrepancies
from pincite.pipeline.quantities.numbers import DATE
from pincite.pipeline.retrieval.opening_facts import facts_asked_for, stated_at_the_top
from pincite.readers.checker import Checker
from pincite.retrievers.terms import terms

_PLACE_WORD = (  # In capitals, only such words tell where the name ends.
    r"(?!(?i:with\w*|as|and|applicable|exc\w+|in|that|regardless|shall|will|other|of|the|to|which|govern\w*|appl\w+)\b)"
    r"[A-Z][\w’']+"
)
_LAW = re.compile(
    r"(?i:laws?\s+of\s+(?:the\s+)?(?:(?:state|commonwealth|province)\s+of\s+)?)"
    rf"({_PLACE_WORD}(?: (?i:of |and (?=Wales))?{_PLACE_WORD}){{0,5}})"
)
_ASKS_WHICH_LAW = re.compile(
    r"(?i)\b(?:govern\w*|applicable|choice of|which|whose|what)\b.*\blaws?\b(?<!in law)|\blaws?\b.*\bgovern"
)
_ADJECTIVE_LAW = re.compile(r"(?<=[a-z,] )(?!Applicable|Governing|State|Federal)([A-Z][a-z]+) laws?\b")
_SEATS_A_PARTY = re.compile(r"(?i)\b(?:organi[sz]ed|incorporated|existing|formed|registered) under the $")
_QUALIFIED = re.compile(r" and (?:the )?[A-Z][a-z]|(?<=\bSt)\.|,? (?:shall|will|do|does) not\b")
_BARE_SEAT = re.compile(r"(?i)state|commonwealth|province|country|that .*|such .*")
_LEADS_TO_A_DATE = re.compile(
    r"(?i)(?:^|\b(?:on|of|from|to|until|through|by|effective|dated|means?|is|be|this|the|\w+ing|ends?|expires?)|:)[\s“\"]*$"
)
_OF_ANOTHER_AGREEMENT = re.compile(
    r"(?i)\b(?:the|that certain)\s[^.;()]{0,80}\b(?:agreement|lease)\b[^.;()]{0,25}\bdated\b.{0,8}$"
)
_ANY_PERIOD = frozenset(terms("duration length period term time"))
_SIGNING = re.compile(r"(?i)\b(?:dated?|made|entered|executed|signed)\b")
_UNFIXED_TERM = re.compile(
    r"(?i)\b(?:earlie\w+|late\w+|first|last) (?:of|to)\b|whichever|renew|successive|notice|extend"
    r"|until terminated|minimum|at least|year to year|month to month|indefinite"
)
_COUNTED_FROM = re.compile(r"(?i)\b(?:year|month)s?\)?,? (?:after|from|following) (.{0,40})")
_THE_START = re.compile(r"(?i)\b(?:effective|commencement|start|that|such|said) date|date (?:hereof|first|of this)")
_RUNS_FROM = re.compile(
    r"(?i:commenc|begin|start|from|after|following|effective)\w*\s.{0,25}?\b((?:[A-Z]\w+ )+(?i:date))\b"
)


def read_value(item: Item, found: Finding, checker: Checker) -> Finding:
    """Words of a cited passage. Where no value stands out, the answer is the whole best passage."""
    question, document = Question(item.question), found.evidence[0].document
    asked, facts = facts_asked_for(question, document)
    holding = [Evidence(document, document.passage_at(fact.start)) for fact in facts]
    if facts and holding[0] in found.evidence:
        found = replace(found, evidence=tuple(dict.fromkeys([*holding, *found.evidence])))
        if stated := stated_at_the_top(question, document, checker):
            return replace(found, evidence=_without_contents(found.evidence, facts), answer=stated.answer)
    for each in _candidates(item, found.evidence):
        words = _read(item, question, each, checker)
        if clash := _clash_in(item, each, words):
            return found.unsettled(f'Its words and figures disagree: "{clash}".')
        if words and (asked != "date" or _SIGNING.search(each.words.partition(words)[0][-70:])):
            return replace(found, evidence=tuple(dict.fromkeys([each, *found.evidence])), answer=words)
    if asked == "date" and not _SIGNING.search(found.evidence[0].words):
        return found.unsettled("No passage plainly dates the agreement.")
    if clash := _clash_in(item, found.evidence[0], None):
        return found.unsettled(f'Its words and figures disagree: "{clash}".')
    return replace(found, answer=found.evidence[0].words, reason=AS_WORDED)


def _without_contents(evidence: Sequence[Evidence], facts: Sequence[Fact]) -> tuple[Evidence, ...]:
    """Of a passage that a title shares with a table of contents, only the title is cited."""
    document = evidence[0].document
    contents, narrowed = contents_in(document.text, document.passages), []
    for fact in facts:
        if document.passage_at(fact.start) in contents:
            spelled = re.compile(r"\s+".join(map(re.escape, fact.text.split()))).match(document.text, fact.start)
            end = spelled.end() if spelled else fact.start + len(fact.text)
            narrowed.append(Evidence(document, Passage(fact.start, fact.start, end, "", ())))
    return (*narrowed, *(each for each in evidence if each.passage not in contents))


def _clash_in(item: Item, evidence: Evidence, value: str | None) -> str | None:
    """One such as "sixty (90) days" that the value was read from, or that may be why none could be."""
    if item.type not in DIMENSIONS:
        return None
    said = evidence.words
    start = said.find(value) if value else 0
    end = start + len(value) if value else len(said)
    return next((each.said for each in find_discrepancies(said) if each.start < end and start < each.end), None)


def facts_of_the_term(clause: Evidence) -> tuple[Term, ...]:
    """The start and the length of a term, where each is stated just once."""
    document = clause.document
    stated = [each.quantity for each in find_quantities(clause.words)]
    lengths = [each for each in stated if each.dimension == "time"]
    if len(lengths) != 1 or lengths[0].unit not in ("month", "year") or _UNFIXED_TERM.search(clause.words):
        return ()
    source, named = clause, _RUNS_FROM.search(clause.words)
    if named and not DATE.search(clause.words) and (definition := document.definitions.get(named[1])):
        source = Evidence(document, document.passage_at(definition.start))
    since = _COUNTED_FROM.search(clause.words)
    its_start = since and source is not clause and named and named[1] in since[1]
    if since and not (its_start or DATE.search(since[1]) or _THE_START.search(since[1])):
        return ()
    if True not in edges(clause.words):
        return ()
    length = Term(LENGTH, str(lengths[0]), cite([clause]))
    starts = [each.quantity for each in find_quantities(source.words) if each.quantity.unit == "date"]
    is_plain = len(starts) == len(DATE.findall(source.words)) == 1 and (
        mistakes_an_end(DATE.findall(clause.words)[0], "end", clause.words)
        if source is clause
        else not _UNFIXED_TERM.search(source.words)
    )
    if not is_plain:
        return (length, Term(FROM, EFFECTIVE, length.citations)) if named and named[1] == EFFECTIVE else ()
    dated = document.front_matter.date
    origin = SIGNED if dated and day_in(dated.text) == day_in(str(starts[0])) else EFFECTIVE
    return length, Term(FROM, origin, length.citations), Term(START, str(starts[0]), cite([source]))


def _candidates(item: Item, cited: Sequence[Evidence]) -> list[Evidence]:
    if item.type not in DIMENSIONS:
        return list(cited[:1])
    wanted = DIMENSIONS[item.type]
    # A contract is full of periods. One is this item's only in a passage that speaks of the item.
    if item.type == "duration" and (named := {term[:5] for term in set(terms(item.title)) - _ANY_PERIOD}):
        cited = [each for each in cited if named & {term[:5] for term in terms(each.text)}]
    return [
        e
        for e in cited
        if any(s.quantity.dimension == wanted for s in find_quantities(e.words, e.document.decimal_mark))
    ][:1]


def _sole_law(said: str) -> str | None:
    """The place in "the laws of Ohio", where the passage leaves no doubt that it is the only one, and whole."""
    found = [match for match in _LAW.finditer(said) if not _BARE_SEAT.fullmatch(match[1])]
    names = {match[1].casefold() for match in found}
    others = [each for each in _ADJECTIVE_LAW.findall(said) if not any(each.casefold() in name for name in names)]
    doubtful = any(_SEATS_A_PARTY.search(said[: m.start()]) or _QUALIFIED.match(said, m.end()) for m in found)
    return found[-1][1] if len(names) == 1 and not others and not doubtful else None


def _read(item: Item, question: Question, evidence: Evidence, checker: Checker) -> str | None:
    said = evidence.words
    if item.type == "text" and _ASKS_WHICH_LAW.search(item.question) and (law := _sole_law(said)):
        return law
    (extract,) = checker.extract([evidence.text], question.text)
    spelled = locate(extract, said) if extract else None
    if not spelled or is_circular(spelled, item.question) or mistakes_an_end(spelled, question.text, said):
        return None
    spelled = plain_figures(with_units(spelled, said), evidence.document.decimal_mark)
    if item.type == "date" and (date := DATE.search(spelled)):
        before = said.partition(date[0])[0]
        if not _LEADS_TO_A_DATE.search(before) or _OF_ANOTHER_AGREEMENT.search(before):
            return None
    return spelled if typed(item.type, spelled) else None
