"""A capable reader's review of one contract and its later papers: groups of items, a second look, and the checks."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from pincite.pipeline.answering.asking import Asker, UnreadableReply
from pincite.pipeline.answering.conclusion import conclude
from pincite.pipeline.answering.material import Material, all_of, opening_of
from pincite.pipeline.answering.scope import Scope, unread_pages
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.evidence import Evidence, Finding, cite
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.errors import DoesNotFit, PinciteError
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks import reading_prompts as prompts
from pincite.pipeline.playbooks.counting_days import spelled
from pincite.pipeline.playbooks.entries import ItemReading
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.playbooks.scan import Scan
from pincite.pipeline.playbooks.term_facts import EXPIRES, role_of, with_end_worked_out
from pincite.readers.reading import Usage

_MOST_IN_A_GROUP = 12
_BUDGET_AN_ITEM, _REPLY_AN_ITEM = 1_200, 260  # Tokens. A short window takes fewer items at a time.
_ROOM_FOR_REMARKS = " ." * 300
_Group = Sequence[Item]


class ContractReader:
    """`scope` is the contract, then its later papers. One object serves one call of `answers`."""

    def __init__(self, playbook: Playbook, scope: Scope, models: Models, as_of: date | None = None) -> None:
        self._scope, self._models, self._as_of = scope, models, as_of
        captions = {scope.store.document(record): scope.caption(record) for record in scope.records}
        self._whole = Material(captions).showing(each for document in captions for each in all_of(document))
        self._openings = [each for document in captions for each in opening_of(document)]
        self._scan = Scan(playbook, list(captions))
        self._size = max(1, min(_MOST_IN_A_GROUP, models.prompt_budget // _BUDGET_AN_ITEM))
        self._allowance = max(models.allowance, _REPLY_AN_ITEM * self._size)
        self._asker = Asker(models, Ledger(), models.prompt_budget + models.allowance - self._allowance)
        # The date matters only where a later paper may not be in force yet. Without it, a prompt is the same each day.
        self._context = f"Today is {spelled(as_of or date.today())}." if len(captions) > 1 else ""
        self._noted: dict[str, list[Evidence]] | None = None  # By item, where the contract is read in slices.
        self._uncited: set[str] = set()  # The items that were found in a slice, with no sentence.
        self._readings: dict[str, ItemReading] = {}
        self._failures: dict[str, PinciteError] = {}
        self._objections: dict[str, str] = {}

    def answers(self, items: Sequence[Item]) -> list[Answer]:
        """What it all cost is put down to the first."""
        started, distinct = time.perf_counter(), list({item.key: item for item in items}.values())
        groups = self._grouped(distinct)
        longest = max((prompts.for_entries(group, {}, self._context) for group in groups), key=len)
        slices = self._asker.slices(prompts.REVIEWING, self._whole, longest + _ROOM_FOR_REMARKS)
        if len(slices) > 1:
            self._noted = self._noted_in(slices, groups)
        self._read(groups, {})
        self._look_again(distinct)
        self._check(distinct)
        if objected := [item for item in distinct if item.key in self._objections]:
            self._read([[item] for item in objected], self._repairs(objected))
            self._check(objected)
        first, *rest = map(self._answer, items)
        usage = sum((reading.usage for reading in self._asker.ledger.readings), Usage())
        return [replace(first, usage=usage, seconds=round(time.perf_counter() - started, 2)), *rest]

    def _grouped(self, items: Sequence[Item]) -> list[_Group]:
        size = math.ceil(len(items) / math.ceil(len(items) / self._size)) if items else 1
        return [items[first : first + size] for first in range(0, len(items), size)]

    def _noted_in(self, slices: Sequence[Material], groups: Sequence[_Group]) -> dict[str, list[Evidence]]:
        """What each slice has on each item. The items are then answered from those sentences together."""
        noted = defaultdict[str, list[Evidence]](list)
        for number, material in enumerate(slices, 1):
            context = f"{self._context} {prompts.of_slice(number, len(slices))}".strip()
            read = self._entries([(material, group) for group in groups], {}, context)
            missing = [(material, [item]) for group in groups for item in group if _failed(read[item.key])]
            for key, reading in (read | self._entries(missing, {}, context)).items():
                if isinstance(reading, PinciteError):
                    raise reading  # With a slice unread, nothing could be called absent.
                noted[key] += reading.all_evidence
                if reading.entry.verdict != "absent" and not reading.all_evidence:
                    self._uncited.add(key)
        return noted

    def _material(self, group: _Group) -> Material:
        if self._noted is None:
            return self._whole
        noted = [each for item in group for each in (*self._noted[item.key], *self._scan.sure_of(item))]
        around = (number + step for number in self._whole.numbers(noted) for step in (-1, 0, 1))
        return self._whole.showing([*self._openings, *self._whole.numbered(around)])

    def _read(self, groups: Sequence[_Group], remarks: Mapping[str, str]) -> None:
        read = self._entries([(self._material(group), group) for group in groups], remarks, self._context)
        for key, reading in read.items():
            if isinstance(reading, PinciteError):
                self._failures[key] = reading
                continue
            self._readings[key] = reading
            self._failures.pop(key, None)
            self._objections.pop(key, None)
            if fault := reading.fault(self._whole):
                self._objections[key] = fault

    def _entries(
        self, asked: Sequence[tuple[Material, _Group]], remarks: Mapping[str, str], context: str
    ) -> dict[str, ItemReading | PinciteError]:
        read: dict[str, ItemReading | PinciteError] = {}
        fitting = []
        for material, group in asked:
            rest = prompts.for_entries(group, remarks, context)
            if self._noted is None or self._asker.fits(prompts.REVIEWING, material, rest):
                fitting.append((material, group, f"{material.text}\n\n{rest}"))
            else:
                too_much = DoesNotFit("the passages on this item do not fit the reader's window together")
                read |= {item.key: too_much for item in group}
        requests = [request for *_, request in fitting]
        replies = self._asker.try_each(prompts.REVIEWING, requests, prompts.Entries, self._allowance)
        for (material, group, _), reply in zip(fitting, replies, strict=True):
            failure = reply if isinstance(reply, UnreadableReply) else UnreadableReply("the reader left this item out")
            entries = {} if isinstance(reply, UnreadableReply) else _by_item(reply.entries)
            for number, item in enumerate(group, 1):
                read[item.key] = ItemReading.of(item, entries[number], material) if number in entries else failure
        return read

    def _look_again(self, items: Sequence[Item]) -> None:
        """A failed item is asked again alone. Those that a scorer is sure of, and the reader is not, go together."""
        doubted = [
            i for i in items if i.key not in self._failures and self._verdict(i) == "absent" and self._scan.sure_of(i)
        ]
        groups = self._grouped(doubted)
        remarks = {
            item.key: prompts.look_again(self._material(group).numbers(self._scan.sure_of(item)))
            for group in groups
            for item in group
        }
        self._read([*groups, *([item] for item in items if item.key in self._failures)], remarks)

    def _repairs(self, items: Sequence[Item]) -> dict[str, str]:
        return {item.key: prompts.repair(self._readings[item.key].said, self._objections[item.key]) for item in items}

    def _check(self, items: Sequence[Item]) -> None:
        """A fresh request shows the cited sentences alone, and asks whether they bear each entry out."""
        found = [
            item
            for item in items
            if item.key not in self._failures and item.key not in self._objections and self._verdict(item) == "found"
        ]
        groups = [found[first : first + 2 * self._size] for first in range(0, len(found), 2 * self._size)]
        replies = self._asker.try_each(prompts.REVIEWING, [*map(self._check_request, groups)], prompts.Checks)
        for group, reply in zip(groups, replies, strict=True):
            listed = [] if isinstance(reply, UnreadableReply) else reply.checks
            # Of two checks on one item, that with an objection stands.
            checks = {each.item: each for each in sorted(listed, key=lambda each: bool(each.objection.strip()))}
            for number, item in enumerate(group, 1):
                if number not in checks and len(group) > 1:
                    self._check([item])
                elif number not in checks:
                    self._failures[item.key] = UnreadableReply("the reader's check of this item could not be read")
                elif objection := checks[number].objection.strip():
                    self._objections[item.key] = objection

    def _check_request(self, group: _Group) -> str:
        readings = [self._readings[item.key] for item in group]
        cited = self._whole.showing([*self._openings, *(each for reading in readings for each in reading.all_evidence)])
        entries = [(each.item, f"{each.said} {cited.numbers(each.all_evidence)}") for each in readings]
        return f"{cited.text}\n\n{prompts.for_checks(entries, self._context)}"

    def _verdict(self, item: Item) -> str:
        return self._readings[item.key].entry.verdict

    def _answer(self, item: Item) -> Answer:
        if failure := self._failures.get(item.key):
            return Answer(question=item.question, reason=str(failure))
        reading, ledger = self._readings[item.key], Ledger(shown=list(self._whole.spans))
        in_slices = self._noted is not None
        ledger.ran("staged" if in_slices else "window", f"The reader read all of it{', in slices' * in_slices}.")
        finding = self._finding(reading)
        finding = replace(finding, warnings=tuple(self._scope.left_out(self._scope.records)))
        nearest = reading.evidence or tuple(self._scan.sure_of(item)) if finding.status == "not_found" else ()
        question = Question(item.question, as_of=self._as_of)
        answer = conclude(finding, question, ledger, self._scope.records, self._models, nearest)
        answer = replace(answer, scaling=self._asker.ledger.readings[0].scaling)
        if finding.status != "answered":
            return answer
        # The sentences of its fields stand with those, so the cell itself cites only its clause.
        own = (*cite(finding.evidence), *(each for each in answer.citations if each.superseded))
        answer = replace(answer, citations=own, terms=reading.terms())
        return with_end_worked_out(answer, {}) if role_of(item) == EXPIRES else answer

    def _finding(self, reading: ItemReading) -> Finding:
        item, verdict = reading.item, reading.entry.verdict
        unsettled = Finding("needs_review", reading.evidence, superseded=reading.superseded)
        if objection := self._objections.get(item.key):
            return replace(unsettled, reason=f"The reader gave: {reading.said} A check objects: {objection}")
        if verdict == "found":
            return reading.finding()
        if verdict == "unclear":
            return replace(unsettled, reason=f"It is arguable. {reading.entry.says}".strip())
        if gap := unread_pages(self._scope.records):
            return replace(unsettled, reason=gap)
        if item.key in self._uncited:
            return replace(unsettled, reason="The reader found something in a slice, but cited no sentence.")
        if reading.superseded and len(self._scope.records) > 1:
            return Finding("not_found", reason="A later paper has removed it.")
        if self._scan.was_taught(item) and (taught := self._scan.sure_of(item)):
            reason = "These passages are like those that the playbook was taught, but the reader twice found it absent."
            return Finding("needs_review", tuple(taught), reason=reason)
        return Finding("not_found", reason="The whole contract was read, and it does not provide this.")


def _by_item(entries: Sequence[prompts.Entry]) -> dict[int, prompts.Entry]:
    """An item with entries that disagree has none, and so is asked again."""
    last = {entry.item: entry for entry in entries}
    disputed = {e.item for e in entries if (e.verdict, e.value) != (last[e.item].verdict, last[e.item].value)}
    return {number: entry for number, entry in last.items() if number not in disputed}


def _failed(reading: ItemReading | PinciteError) -> bool:
    return isinstance(reading, PinciteError)
