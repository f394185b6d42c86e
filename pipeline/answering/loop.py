"""One question's turns: the reader answers or asks for more, and what it answers is checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.asking import MOST_CHARACTERS_A_TOKEN, Asker
from pincite.pipeline.answering.gathering import GIVEN_WHOLE, Gatherer
from pincite.pipeline.answering.material import Material, as_data
from pincite.pipeline.answering.schema import Reply, Request
from pincite.pipeline.answering.scope import characters
from pincite.pipeline.answering.verify import Draft, Objection, check_by_reader, checked_by_code, chosen
from pincite.pipeline.core.answer import EntryKind, Mode
from pincite.pipeline.core.evidence import Claim, Evidence, Finding
from pincite.pipeline.core.question import Question
from pincite.pipeline.errors import DoesNotFit
from pincite.pipeline.storage.records import Record

_REQUEST_TURNS = 4
_REQUESTS_A_TURN = 6
_WINDOWS = {"auto": 8, "staged": 64}  # The most full windows that are read to show that the scope is silent.
_CHARACTERS_A_TOKEN = 4
_LEAST_SLICE = 2_000  # Tokens.
_ROOM_FOR_REMARKS = "the " * 300


@dataclass(frozen=True)
class Turn:
    """What the reader is shown, and what it is told after the question."""

    material: Material
    remarks: tuple[str, ...] = ()


@dataclass
class Loop:
    """With `whole_first`, the scope is read whole and nothing is searched, so no index is touched."""

    question: Question
    gatherer: Gatherer
    asker: Asker
    mode: Mode
    searches: Sequence[str] = ()
    whole_first: bool = False
    instruction: str = ""  # On the form of the answer.
    _read_whole: set[Record] = field(default_factory=set)
    _asked: list[str] = field(default_factory=list)
    _turns_left: int = _REQUEST_TURNS
    _repairs_left: set[str] = field(default_factory=lambda: {"code", "reader"})
    _entry: int | None = None  # The ledger's latest.

    def run(self) -> Finding:
        return self._settle(self._first())

    def from_passages(self, evidence: Sequence[Evidence]) -> Finding:
        """As if these were all that there is."""
        self.asker.ledger.ran("window", "The passages were given.")
        self._read_whole.update(self.gatherer.focus)
        return self._settle(self._fitted(evidence, ()) if evidence else Finding("not_found"))

    def _settle(self, step: Turn | Finding) -> Finding:
        while isinstance(step, Turn):
            try:
                reply = self._ask(step)
            except DoesNotFit:  # The machine's memory, or a server with no tokenizer, may hold less than the window.
                half = self.asker.tokens(prompts.READING, self._request(step)) // 2
                if self.mode not in _WINDOWS or half < _LEAST_SLICE:
                    raise
                self.asker = replace(self.asker, ceiling=half)
                step = self._fitted(step.material.sentences, ())
            else:
                step = self._after(step, reply)
        return self.asker.ledger.record(self.question.text, step, (self._entry,))

    def _first(self) -> Turn | Finding:
        gatherer, ledger = self.gatherer, self.asker.ledger
        size = characters(gatherer.focus)
        if self.mode != "auto":
            ledger.ran(self.mode, "You chose this mode.")
        if self.mode == "window":
            longest = self.asker.models.reader.longest
            if size > MOST_CHARACTERS_A_TOKEN * longest:
                raise DoesNotFit(f"the scope has {size:,} characters, but the reader holds {longest:,} tokens")
            self._read_whole.update(gatherer.focus)
            return self._turn(gatherer.whole(gatherer.focus))
        if self.whole_first or (size <= GIVEN_WHOLE and self._fits(self._turn(gatherer.whole(gatherer.focus)))):
            return self._whole(gatherer.focus, (), "The documents are read in full.")
        ledger.ran("rag", "The most relevant clauses are read first.")
        for share in (1, 0.5, 0.2, 0):
            turn = self._turn(gatherer.best_clauses(self.question, self.searches, share), outlined=share == 1)
            if self._fits(turn):
                return turn
        raise DoesNotFit(f"the best passage takes more than prompt_budget, {self.asker.budget:,} tokens")

    def _ask(self, turn: Turn) -> Reply:
        self.asker.ledger.shown += turn.material.spans
        return self.asker.ask(prompts.READING, self._request(turn), Reply)

    def _request(self, turn: Turn) -> str:
        is_partial = len(turn.material.whole_documents) < len(self.gatherer.focus)
        closing = prompts.NO_MORE if is_partial and not self._may_ask else ""
        return prompts.asking(turn.material.text, self.question, (self.instruction, *turn.remarks, closing))

    @property
    def _unread(self) -> list[Record]:
        return [record for record in self.gatherer.focus if record not in self._read_whole]

    @property
    def _may_ask(self) -> bool:
        return self.mode in _WINDOWS and self._turns_left > 0 and bool(self._unread)

    def _after(self, turn: Turn, reply: Reply) -> Turn | Finding:
        material = turn.material
        whole = {document.name for document in material.whole_documents}
        self._read_whole.update(record for record in self.gatherer.focus if record.name in whole)
        draft = _draft(reply, material)
        if reply.status == "more" and reply.requests and self._may_ask:
            return self._more(reply.requests[:_REQUESTS_A_TURN], draft)
        is_unanswered = reply.status in ("more", "not_found")
        # Silence, on all of the question or on a part, takes a reading of everything.
        if (is_unanswered or draft.silent) and self._unread and self._may_read_all(is_unanswered):
            self._note("open", self.question.text, draft, "What was read so far does not settle all of it.")
            return self._whole(self.gatherer.focus, draft.claims, "The best clauses left it open, so all is read.")
        if reply.status == "more":
            return Finding("needs_review", draft.evidence, reason=f"The reader could not settle it. {reply.notes}")
        if reply.status == "not_found":
            return self._silence(draft)
        return self._verified(turn, reply, draft)

    def _more(self, requests: Sequence[Request], draft: Draft) -> Turn | Finding:
        """The next turn shows what the reader noted, and what it asked for."""
        self._turns_left -= 1
        self._note("finding", self.question.text, draft)
        gatherer, found, wanted = self.gatherer, list[Evidence](), list[Record]()
        for request in requests:
            said = " ".join(filter(None, (request.kind, request.text, request.document and f"in {request.document}")))
            if request.kind == "document" and self._is_readable(
                named := gatherer.named(request.document or request.text)
            ):
                wanted, outcome = [*wanted, *named], "shown"
            elif request.kind == "document":
                outcome = "too long; search it"
            else:
                found += (more := gatherer.requested(request))
                outcome = "shown" if more else "there is none"
            self._asked.append(f"{said} ({outcome})")
            self._entry = self.asker.ledger.note("search", "The reader asks for:", said, (), (self._entry,), outcome)
        if wanted:
            why = "The reader asked for a whole document."
            return self._whole(gatherer.scope.with_papers(wanted), draft.claims, why, found)
        self.asker.ledger.ran("staged", "The reader asked for more.")
        return self._fitted([*gatherer.with_context([*gatherer.around(draft.evidence), *found])], draft.claims)

    def _whole(
        self, records: Sequence[Record], noted: Sequence[Claim], why: str, beside: Sequence[Evidence] = ()
    ) -> Turn | Finding:
        self._read_whole.update(records)
        self.asker.ledger.ran("window", why)
        kept = (each for claim in noted for each in claim.evidence)
        return self._fitted([*self.gatherer.whole(dict.fromkeys(records)), *kept, *beside], ())

    def _fitted(self, evidence: Sequence[Evidence], noted: Sequence[Claim]) -> Turn | Finding:
        """What is past the window is read in slices, and the next turn shows what was noted in them."""
        turn = self._turn(evidence, noted, outlined=bool(self._unread))
        if self._fits(turn):
            return turn
        ledger = self.asker.ledger
        ledger.ran("staged", "The text is too long for the reader's window, so it is read in slices.")
        slices = self.asker.slices(prompts.READING, turn.material, self._rest)
        requests = [
            prompts.asking(each.text, self.question, [prompts.of_slice(number, len(slices))])
            for number, each in enumerate(slices, 1)
        ]
        claims, is_lost = list(noted), False
        replies = self.asker.ask_each(prompts.READING, requests, Reply)
        for number, (each, reply) in enumerate(zip(slices, replies, strict=True), 1):
            ledger.shown += each.spans
            self._note("sweep", f"Slice {number} of {len(slices)}", draft := _draft(reply, each))
            claims += (claim for claim in draft.claims if claim.evidence)
            is_lost |= reply.status != "not_found" and bool(draft.answer or draft.claims) and not draft.evidence
        cited = [each for claim in claims for each in claim.evidence]
        if is_lost or (not cited and any(reply.status != "not_found" for reply in replies)):
            reason = "The reader found something in a slice, but cited no sentence."
            return Finding("needs_review", tuple(cited), reason=reason)
        if not cited and not self._unread:
            return Finding("not_found")
        for evidence in (self.gatherer.with_context(self.gatherer.around(cited)), cited):
            turn = self._turn(evidence, claims)
            if self._fits(turn := replace(turn, remarks=(*turn.remarks, prompts.NOTED_IN_SLICES))):
                return turn
        return Finding("needs_review", tuple(cited), reason="More bears on this than the reader can hold at once.")

    def _turn(self, evidence: Sequence[Evidence], noted: Sequence[Claim] = (), outlined: bool = False) -> Turn:
        material = self.gatherer.material(evidence, outlined)
        asked = f"You have asked for: {as_data('; '.join(self._asked))}." if self._asked and self._unread else ""
        return Turn(material, (prompts.listed("You have found:", noted, material), asked))

    @property
    def _rest(self) -> str:
        return prompts.asking("", self.question, (self.instruction, _ROOM_FOR_REMARKS))

    def _fits(self, turn: Turn) -> bool:
        return self.asker.fits(prompts.READING, turn.material, "\n".join([self._rest, *turn.remarks]))

    def _is_readable(self, records: Sequence[Record], windows: int | None = None) -> bool:
        most = _WINDOWS.get(self.mode, 0) if windows is None else windows
        return characters(records) <= most * _CHARACTERS_A_TOKEN * self.asker.budget

    def _may_read_all(self, is_unanswered: bool) -> bool:
        """For a part of the question alone, one window is read at most."""
        return self.mode in _WINDOWS and self._is_readable(self.gatherer.focus, None if is_unanswered else 1)

    def _silence(self, draft: Draft) -> Finding:
        if self._unread:
            reason = f"Nothing that was read answers it, but {self._partly_read}."
            return Finding("needs_review", draft.evidence, reason=reason)
        return Finding("not_found", draft.evidence)

    @property
    def _partly_read(self) -> str:
        why = "the scope is too large to read whole" if self.mode in _WINDOWS else "this mode reads no more"
        return f"only the best clauses of {characters(self._unread):,} characters were read, since {why}"

    def _verified(self, turn: Turn, reply: Reply, draft: Draft) -> Turn | Finding:
        """An objection of code, and one of the fresh request, each go back once."""
        stage = "code"
        try:
            calculations = checked_by_code(draft, self.question, turn.material)
            stage = "reader"
            check_by_reader(draft, calculations, self.question, turn.material, self.asker)
        except Objection as objection:
            self._note("objection", self.question.text, draft, str(objection))
            again = prompts.repair(reply.model_dump_json(exclude={"notes"}, exclude_defaults=True), str(objection))
            if stage not in self._repairs_left:
                reason = f'The reader\'s draft was "{draft.answer}", but it failed a check. {objection}'
                return Finding("needs_review", draft.evidence, reason=reason)
            self._repairs_left.remove(stage)
            return replace(turn, remarks=(*turn.remarks, again))
        for each in calculations:
            self._entry = self.asker.ledger.note("calculation", each.expression, str(each.rounded), (), (self._entry,))
        silent = f"Not found, but {self._partly_read}" if self._unread else "The documents do not say"
        warnings = [f"{silent}: {part}" for part in draft.silent]
        if self._unread and self.mode == "rag":  # The reader could not ask for more.
            warnings.append(f"The answer may be incomplete: {self._partly_read}")
        found = Finding(
            "answered",
            tuple(each for each in draft.evidence if each not in draft.superseded) or draft.evidence,
            chosen(draft.answer, self.question) or draft.answer.strip(),
            "; ".join(map(str, calculations)),
            superseded=draft.superseded,
            claims=draft.claims,
            warnings=tuple(warnings),
        )
        if reply.status == "conflict":
            return replace(found, status="conflict", answer=None, reason=draft.answer, claims=())
        return found

    def _note(self, kind: EntryKind, question: str, draft: Draft, remark: str = "") -> None:
        said = draft.answer or " ".join(claim.text for claim in draft.claims) or None
        if said or remark or kind == "sweep":
            self._entry = self.asker.ledger.note(kind, question, said, draft.evidence, (self._entry,), remark)


def _draft(reply: Reply, material: Material) -> Draft:
    claims = tuple(Claim(each.text, material.numbered(each.sentences)) for each in reply.statements)
    silent = tuple(part for part in reply.silent if part.strip())
    return Draft(reply.answer, claims, tuple(reply.calculations), material.numbered(reply.superseded), silent)
