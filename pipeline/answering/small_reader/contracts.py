"""Questions on several contracts. Each is read apart, with its amendments, and the findings are then put together."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pincite.pipeline.answering.small_reader.inquiry import Inquiry
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.prompts import ABOUT_ONE, FOR_EACH, ONE_OR_SEVERAL, SELECT_OR_READ
from pincite.pipeline.answering.small_reader.reading import read
from pincite.pipeline.core.evidence import Finding
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.retrieval.queries import searchable
from pincite.readers.reading import Prompt

_NAME_OR_FIGURE = re.compile(r"(?<=[\w,] )[A-Z]\w+|\d+")
_QUESTION_TOKENS = 60
_SELECTS, _SELECTS_AMONG_NAMED = 0.2, 0.6  # The reader's belief. One who names the contracts mostly compares them.


def asks_which(inquiry: Inquiry, names_them: bool) -> bool:
    """Whether the question asks which of the contracts have something."""
    least = _SELECTS_AMONG_NAMED if names_them else _SELECTS
    return not inquiry.question.choices and _leans(inquiry, SELECT_OR_READ, "Select", "Read", least)


def asks_of_several(inquiry: Inquiry) -> bool:
    return _leans(inquiry, ONE_OR_SEVERAL, "Several", "One", 0.5)


def _leans(inquiry: Inquiry, prompt: Prompt, reply: str, other: str, least: float) -> bool:
    odds = inquiry.models.reader.odds([inquiry.about(prompt)], (reply, other))[0] if inquiry.is_legible else [0]
    return odds[0] > least * sum(odds)


def qualifying_question(inquiry: Inquiry) -> Question:
    """ "Which of these renew?" is put to each as "Does this contract renew?", if that loses no name or figure."""
    text, asked = inquiry.question.text, _rewritten(inquiry, ABOUT_ONE)
    keeps_all = all(word.casefold() in asked.casefold() for word in _NAME_OR_FIGURE.findall(text))
    if not (asked and keeps_all and inquiry.models.checker.kind(asked) == "verdict"):
        asked = f'I am sorting contracts by "{text}". Is this contract one of them?'
    inquiry.ledger.note("search", "What is asked of each contract?", asked)
    return Question(asked, ("Yes", "No"))


def compared_question(inquiry: Inquiry, documents: Sequence[Document]) -> Question:
    """ "Is Acme's notice longer than Birch's?" is put to each as "How long is the notice?"."""
    if inquiry.question.choices or not (asked := _rewritten(inquiry, FOR_EACH)):
        return inquiry.question
    asked = searchable(asked, documents, lambda _: True)  # A name that is left in belongs to one contract only.
    inquiry.ledger.note("search", "What is asked of each contract?", asked)
    return Question(asked)


def _rewritten(inquiry: Inquiry, prompt: Prompt) -> str:
    reading = inquiry.ask(inquiry.about(prompt), _QUESTION_TOKENS)
    asked = reading.text.partition("\n")[0].strip()
    return asked if reading.finished and asked.endswith("?") and any(map(str.isalnum, asked)) else ""


def which_qualify(findings: Mapping[str, Finding]) -> Finding:
    qualifying = {name: finding for name, finding in findings.items() if finding.answer == "Yes"}
    unsettled = _unsettled(findings)
    if not qualifying and not unsettled and not any(finding.answer for finding in findings.values()):
        return Finding("not_found")
    if unsettled and not qualifying:
        evidence = tuple(each for name in unsettled for each in findings[name].evidence[:1])
        return Finding("needs_review", evidence, reason=f"It could not be settled for {', '.join(unsettled)}.")
    joined = _joined(qualifying or findings)
    partly = "Each contract's best-matching clauses were read, so one that words it unusually may be missing"
    return replace(joined, answer="; ".join(qualifying) or "None of them", warnings=(*_warnings(findings), partly))


def side_by_side(inquiry: Inquiry, findings: Mapping[str, Finding], needs_all: bool) -> Finding:
    """Each contract's answer under its name, or the reader's verified comparison of the deciding sentences."""
    if inquiry.own_words and not inquiry.question.choices and (compared := _compared(inquiry, findings)):
        return compared
    answered = {name: finding for name, finding in findings.items() if finding.answer}
    if (unsettled := _unsettled(findings)) and (needs_all or not answered):  # Half a comparison is none.
        return _joined(findings).unsettled(f"It could not be settled for {', '.join(unsettled)}.")
    if not answered:
        return Finding("not_found")
    silent = [f"Nothing was found in {name}" for name, each in findings.items() if each.status == "not_found"]
    joined = replace(_joined(answered), warnings=(*_warnings(findings), *silent))
    answers = {finding.answer for finding in answered.values()}
    if inquiry.question.choices:
        agreed = len(answers) == 1 and not unsettled
        return replace(joined, answer=answers.pop()) if agreed else joined.unsettled("The contracts' answers differ.")
    return replace(joined, answer="; ".join(f"{name}: {finding.answer}" for name, finding in answered.items()))


def _compared(inquiry: Inquiry, findings: Mapping[str, Finding]) -> Finding | None:
    """Only in verified words that cite every contract, and not where an amendment leaves one in doubt."""
    is_clear = (each.answer or len({e.document for e in each.evidence}) == 1 for each in findings.values())
    if not all(is_clear) or any(each.status == "conflict" for each in findings.values()):
        return None
    joined = _joined(findings)
    together = read(replace(inquiry, ranked=joined.evidence), Material.of(joined.evidence))
    is_quote = any(each.own_words in (together.answer or "") for each in together.evidence)
    if not together.answer or is_quote or len({each.document for each in together.evidence}) < len(findings):
        return None
    return replace(together, superseded=joined.superseded)


def _joined(findings: Mapping[str, Finding]) -> Finding:
    evidence = tuple(each for finding in findings.values() for each in finding.evidence)
    old = tuple(each for finding in findings.values() for each in finding.superseded)
    claims = tuple(claim for finding in findings.values() for claim in finding.statements)
    return Finding("answered", evidence, superseded=old, claims=claims)


def _unsettled(findings: Mapping[str, Finding]) -> list[str]:
    return [name for name, finding in findings.items() if finding.status in ("needs_review", "conflict")]


def _warnings(findings: Mapping[str, Finding]) -> tuple[str, ...]:
    return tuple(f"It could not be settled for {name}. {findings[name].reason}" for name in _unsettled(findings))
