"""A capable reader confirms what each document is: its title, parties, date, status, and what it amends."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from pincite.pipeline.answering.asking import Asker, UnreadableReply
from pincite.pipeline.answering.figures import Sources
from pincite.pipeline.answering.material import Material, all_of, as_data, opening_of
from pincite.pipeline.answering.schema import Form
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.documents.document import Document, find_quote
from pincite.pipeline.engine import Engine
from pincite.pipeline.errors import DoesNotFit, ServerError
from pincite.pipeline.playbooks.counting_days import spelled
from pincite.pipeline.playbooks.reading_prompts import REVIEWING
from pincite.pipeline.playbooks.term_facts import day_in
from pincite.pipeline.quantities import sole_quantity
from pincite.pipeline.storage.records import Particulars, Record
from pincite.readers.callers import concurrently
from pincite.retrievers.terms import words

_ASKING = """Say what this document is:
title: its own title, as it is written; "" if it has none.
parties: each party to it once, as {name, role}. The name is its full name as written, with no address. The role is \
what the document calls it, or "".
date: the full date that it bears, or else that of its last signature, like "3 May 2024"; "" if there is none.
status: "draft" if it or its file name calls it a draft, or it has drafting notes or open points; "signed" if it shows \
signatures; else "unclear". Blank signature lines and redactions alone do not make a draft.
kind: "later paper" if it amends, extends, restates, novates or ends an earlier contract; else "own".
amends: for a later paper, the file name of that contract among those below; "" if it is not among them."""
_SIGNATURE_MARKS = "/s/", "By:"
_HEAD, _TAIL, _SIGNATURES, _CANDIDATES = 6_000, 2_000, 8, 12  # Characters, characters, sentences and documents.


class _Party(Form):
    name: str
    role: str = ""


class _Reply(Form):
    title: str = ""
    parties: tuple[_Party, ...] = ()
    date: str = ""
    status: Literal["draft", "signed", "unclear"]
    kind: Literal["own", "later paper"]
    amends: str = ""


def confirm(engine: Engine, records: Sequence[Record], redo: bool = False) -> Iterator[tuple[int, int]]:
    """Yields how many are done, and of how many. Without a capable reader it does nothing."""
    waiting = [record for record in records if redo or not record.details.by_reader]
    if not waiting or engine.store.read_only or not engine.models.has_capable_reader:
        return
    together = engine.models.settings.server_concurrency
    parts = [waiting[first : first + together] for first in range(0, len(waiting), together)]
    yield 0, len(waiting)
    # Two parts at a time, so that the slots do not run dry at the end of each.
    for count, _ in enumerate(concurrently(partial(_confirm, engine), parts, min(engine.models.width, 2)), 1):
        yield min(count * together, len(waiting)), len(waiting)


def _confirm(engine: Engine, records: Sequence[Record]) -> None:
    """What does not stand in the document is passed over. After a failure, the next review asks again."""
    store, asker = engine.store, Asker(engine.models, Ledger())
    with store.transaction():
        records = [record for record in records if store.named(record.name) == record]
        library = {record: set(words(" ".join(_about(record)))) for record in store.records()}
        materials = [_material(store.document(record), engine.models.prompt_budget) for record in records]
    candidates = [_candidates(record, library) for record in records]
    requests = [
        "\n".join([material.text, "", _ASKING, *(f"- {as_data(', '.join(_about(each)))}" for each in others)])
        for material, others in zip(materials, candidates, strict=True)
    ]
    try:
        replies = asker.try_each(REVIEWING, requests, _Reply)
    except (DoesNotFit, ServerError) as error:
        replies = [UnreadableReply(str(error))] * len(requests)
    for record, material, others, reply in zip(records, materials, candidates, replies, strict=True):
        if isinstance(reply, UnreadableReply):
            engine.models.progress.note(f"{record.name}: its title, parties and date were not confirmed: {reply}")
        else:
            read = _checked(reply, material, others)
            store.set_details(record, record.details.corrected(read, record.details.by_person))


def _about(record: Record) -> list[str]:
    details = record.details
    return list(filter(None, (record.name, details.title, " and ".join(details.parties), details.date)))


def _material(document: Document, budget: int) -> Material:
    """Its beginning, its end and its signatures, within a character for each token of the budget."""
    sentences, share = all_of(document), min(1, budget / (_HEAD + _TAIL))
    head, tail = _HEAD * share, len(document.text) - _TAIL * share
    ends = [each for each in sentences if each.passage.start < head or each.passage.end > tail]
    signed = [place for place, each in enumerate(sentences) if any(mark in each.own_words for mark in _SIGNATURE_MARKS)]
    signatures = [each for place in signed[: int(_SIGNATURES * share)] for each in sentences[place : place + 2]]
    return Material({document: document.name}).showing([*opening_of(document), *ends, *signatures])


def _candidates(record: Record, library: dict[Record, set[str]]) -> list[Record]:
    """The other documents whose titles, parties and dates its opening repeats most."""
    said = set(words(f"{record.details.title} {record.details.opening}"))
    shares = {each: len(own & said) / len(own) for each, own in library.items() if each != record and own & said}
    return sorted(shares, key=lambda each: (-shares[each], each.name))[:_CANDIDATES]


def _checked(reply: _Reply, material: Material, candidates: Sequence[Record]) -> Particulars:
    def stands(said: str) -> bool:
        return len(said) <= 300 and find_quote(material.text, said) is not None

    parties = {" ".join(each.name.split()): " ".join(each.role.split()) for each in reply.parties if stands(each.name)}
    day, stated = day_in(reply.date), sole_quantity(reply.date)
    is_later = reply.kind == "later paper"
    return Particulars(
        title=" ".join(reply.title.split()) if stands(reply.title) else None,
        parties=tuple(parties) or None,
        roles={name: role for name, role in parties.items() if stands(role)},
        date=spelled(day) if day and stated and Sources.of(material.text).hold(stated) else None,
        status=None if reply.status == "unclear" else reply.status,
        is_later_paper=is_later,
        amends=reply.amends if is_later and reply.amends in (each.name for each in candidates) else None,
    )
