"""The terms that a decision keeps: the cell's, with the fields that the reviewer corrected."""

from collections.abc import Mapping, Sequence

from pincite.pipeline.core.answer import Answer, Term
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks import term_facts
from pincite.pipeline.playbooks.items import CARVE_OUT, WHO, Item, title_key
from pincite.pipeline.playbooks.sides import BOTH
from pincite.pipeline.playbooks.term_facts import EFFECTIVE, END, EXTENDED, FROM, LENGTH, START, TIMES, UNLIMITED
from pincite.pipeline.playbooks.values import SAMPLES, typed

_LONGEST = 2_000


def corrected_terms(
    item: Item, seen: Answer, kept: Sequence[Term], fields: Mapping[str, str], cited: tuple[Citation, ...]
) -> tuple[Term, ...]:
    """An empty field is taken out. A corrected one rests on `cited`."""
    names = {title_key(name): name for name in (*term_facts.fields_of(item), *(term.name for term in seen.terms))}
    terms, given = {term.name: term for term in kept}, {}
    for name, text in fields.items():
        if title_key(name) not in names:
            known = f"its fields are {', '.join(names.values())}" if names else "it has none"
            raise PinciteError(f'"{item.title}" has no field "{name}"; {known}')
        given[names[title_key(name)]] = _checked(item, names[title_key(name)], " ".join(text.split()))
    if term_facts.role_of(item) == term_facts.EXPIRES:
        given = _implied(given, terms, seen) | given
    terms |= {name: Term(name, text, cited) for name, text in given.items()}
    order = [*dict.fromkeys([*names.values(), END, CARVE_OUT])]
    return tuple(terms[name] for name in order if name in terms and terms[name].text)


def _implied(given: Mapping[str, str], terms: Mapping[str, Term], seen: Answer) -> dict[str, str]:
    """A new length or start has the end counted afresh, and a start that a reviewer gives follows no other cell."""
    if given.get(START):
        return {END: "", FROM: ""}
    if given.get(FROM):
        return {END: "", START: ""}
    if given.get(LENGTH):
        return {END: ""} | ({} if START in terms or FROM in terms else {FROM: EFFECTIVE})
    if given.get(EXTENDED) and not term_facts.is_counted(seen) and term_facts.day_in(seen.answer):
        return {END: seen.answer or ""}
    return {}


def _checked(item: Item, name: str, text: str) -> str:
    if len(text) > _LONGEST:
        raise PinciteError(f"a field has at most {_LONGEST:,} characters")
    if name == WHO and text.casefold() in ("both", BOTH.casefold()):
        return BOTH
    if not (text and term_facts.role_of(item)):
        return text
    if name == TIMES and text.casefold() != UNLIMITED and not term_facts.times_in(text):
        raise PinciteError(f'"{TIMES}" is a number from 1 up, or "{UNLIMITED}"')
    if kind := term_facts.FACT_TYPES.get(name):
        value = typed(kind, text)
        if not value or (kind == "duration" and not term_facts.period_in(text)):
            raise PinciteError(f'"{text}" is not a {kind} with one reading; write "{name}" like "{SAMPLES[kind]}"')
        return value.text if kind == "yes/no" else text
    return text
