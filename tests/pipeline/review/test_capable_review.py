"""A review by a capable reader: what it is asked, what code makes of its replies, and what is sent out."""

import json
import re
from datetime import date
from pathlib import Path

import docx
import pytest
from openpyxl import load_workbook

from pincite.pipeline import Library, Models, PinciteError, ServerError, Settings
from pincite.pipeline.playbooks.reading_prompts import REVIEWING
from tests.capable import capable_models
from tests.contracts import padded
from tests.standins import light_models

SUPPLY = """Supply Agreement

This Supply Agreement is made on 1 May 2024 between Harrow Ltd (“Supplier”) and Quill Inc. (“Buyer”).

1. Supply. Buyer shall buy flour from nobody but Supplier.

2. Term. It lasts for two (2) years. Buyer may renew it for one (1) year by notice of sixty (60) days.

3. Termination. Buyer may terminate this Agreement at any time without cause upon ninety (90) days prior written notice.

4. Law. This Agreement is governed by the law in force where the Site is located, and not by the laws of Delaware.
"""
ENDING, END = "Termination for convenience", "End of term"


def found(cited, says, value="", **fields):
    terms = [{"name": name.strip("_"), "text": text} for name, text in fields.items()]
    return {"verdict": "found", "sentences": [cited], "says": says, "value": value, "fields": terms}


EXCLUSIVE = found("nobody but", "The Buyer may buy flour only from the Supplier.", who="Buyer")
MAY_END = found("without cause", "The Buyer may end it on 90 days' notice.", who="Buyer", notice="90 days")
TERM = found("It lasts", "It lasts for two years.", length="2 years", from_="Agreement Date")
TERM["fields"].append({"name": "start", "text": "1 May 2024", "sentences": ["is made on"]})


class Script:
    """`entries` hold replies in turn, by words of an item's line; the last is repeated. Other items are absent."""

    def __init__(self):
        self.entries = {"Exclusivity": [EXCLUSIVE], "without cause": [MAY_END], "initial term of": [TERM]}
        self.objections, self.particulars, self.requests = {}, {}, []

    def __call__(self, request):
        self.requests.append(request)
        if "Say what this document is" in request:
            return {"status": "unclear", "kind": "own"} | self.particulars.get(request.split()[1], {})
        items = re.findall(r"(?m)^Item (\d+)\. (.*)", request)
        if "Another reader gave" in request:
            return {"checks": [{"item": n, "objection": self._next(self.objections, line, "")} for n, line in items]}
        entries = ((n, self._next(self.entries, line, {"verdict": "absent"})) for n, line in items)
        shown = request.partition("Answer each item")[0]
        there = (
            (n, e if not e or all(s in shown for s in e.get("sentences", ())) else {"verdict": "absent"})
            for n, e in entries
        )
        return {"entries": [{"item": n, **entry} for n, entry in there if entry]}

    @staticmethod
    def _next(replies, line, otherwise):
        turns = next((each for words, each in replies.items() if words in line), [otherwise])
        return turns.pop(0) if len(turns) > 1 else turns[0]


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def models(script):
    models = capable_models()
    models.reader.scripts[REVIEWING] = script
    return models


@pytest.fixture(autouse=True)
def _contract(library):
    library.add_bytes("a.txt", SUPPLY.encode())


def cell_of(library, item, playbook="due-diligence", **options):
    return next(library.review(playbook, items=[item], **options).cells)


def test_a_contract_is_read_once_for_all_its_items(library, script):
    (row,) = library.review("due-diligence", party="Quill").rows
    cells = {cell.item: cell for cell in row.cells}
    assert len(script.requests) <= 4  # What it is, its items, a second look, and the check.
    assert (cells["Exclusivity"].flag.text, cells["Exclusivity"].line) == ("Exclusivity binds us", EXCLUSIVE["says"])
    assert (cells[ENDING].flag, cells[ENDING].field("notice"), cells[ENDING].citations[0].clause) == (
        None,
        "90 days",
        "3",
    )
    assert (cells["Non-compete"].shown, cells["Cap on liability"].flag.text) == (
        "Not found",
        "Cap on liability is missing",
    )
    script.requests.clear()
    assert (library.review("due-diligence", party="Quill").rows, script.requests) == ((row,), [])


def test_a_clause_that_is_wholly_superseded_is_not_given_as_in_force(library, script):
    script.entries["Exclusivity"] = [EXCLUSIVE | {"superseded": ["nobody but"]}]
    assert cell_of(library, "Exclusivity").status == "needs_review"


def test_fields_that_only_look_like_sums_stay_as_worded(library, script):
    script.entries["without cause"] = [found("without cause", "The Buyer may end it.", notice="90 days + 1 day a site")]
    assert cell_of(library, ENDING).field("notice") == "90 days + 1 day a site"


def test_a_second_entry_or_check_on_an_item_does_not_undo_the_first(library, models, script):
    def twice(request):
        reply = script(request)
        if "entries" in reply and sum("Answer each item" in each for each in script.requests) == 1:
            reply["entries"].append({"item": 1, "verdict": "absent"})
        if "checks" in reply:
            reply["checks"].insert(0, {"item": 1, "objection": "It is the other party."})
        return reply

    models.reader.scripts[REVIEWING] = twice
    assert "other party" in cell_of(library, "Exclusivity").reason


def test_what_a_slice_finds_but_does_not_cite_is_not_called_absent(library, models, script):
    library.add_bytes("a.txt", padded(SUPPLY).encode(), replace=True)
    models.settings = models.settings.model_copy(update={"prompt_budget": 3_000})
    uncited = {"entries": [{"item": 1, "verdict": "found", "sentences": [9999]}]}
    models.reader.scripts[REVIEWING] = lambda request: uncited if "This is slice 2" in request else script(request)
    assert cell_of(library, "Non-compete").status == "needs_review"


def test_only_a_contract_that_was_read_is_clean(library):
    assert library.review("due-diligence", items=["Non-compete"]).rows[0].standing == "Clean"
    with Library("scanned", models=light_models()) as scanned:
        scanned.add_bytes("a.txt", SUPPLY.encode())
        (row,) = scanned.review("due-diligence", items=["Non-compete"]).rows
    assert (row.standing, row.cells[0].shown) == ("Nothing flagged by the scan", "Not found by the scan")


def test_a_first_pass_calls_no_server_and_the_reader_then_reads_every_cell(library, script):
    unreachable = Models(Settings(**library.models.settings.model_dump() | {"server": "http://127.0.0.1:9"}))
    vars(unreachable)["_served"] = None
    Path("q.jsonl").write_text(json.dumps({"id": 1, "item": ENDING, "document": "a.txt"}))
    with Library("library", models=unreachable) as previewing:
        cells = list(previewing.review("due-diligence", first_pass=True).cells)
        assert previewing.batch("q.jsonl", "out.jsonl", playbook="due-diligence", first_pass=True) == {"answered": 1}
    assert (len(cells), all(cell.unconfirmed for cell in cells)) == (12, True)
    assert not any(cell.unconfirmed or cell.scanned for cell in library.review("due-diligence").cells)


def test_the_reader_gives_a_value_and_no_pattern_does(library, script):
    law = "the law in force where the Site is located"
    script.entries["Governing Law"] = [found("in force where", "The law of the Site's place governs.", law)]
    assert cell_of(library, "Governing Law", "commercial").shown == law


def test_words_and_figures_that_disagree_give_no_value(library, script):
    library.add_bytes("a.txt", SUPPLY.replace("sixty (60)", "sixty (90)").encode(), replace=True)
    script.entries["Notice Period"] = [found("may renew", "Notice is 90 days.", "90 days")]
    cell = cell_of(library, "Notice Period to Terminate Renewal", "commercial")
    assert (cell.status, "sixty (90)" in cell.reason + "".join(cell.warnings)) == ("needs_review", True)


@pytest.mark.parametrize(
    ("replies", "objections", "status"),
    [
        ([None, MAY_END], [""], "answered"),
        ([None], [""], "error"),
        ([MAY_END | {"says": "It may end on 30 days' notice."}, MAY_END], [""], "answered"),
        ([MAY_END | {"says": "It may end on 30 days' notice."}], [""], "needs_review"),
        ([MAY_END], ["It is the other party.", ""], "answered"),
        ([MAY_END], ["It is the other party."], "needs_review"),
        ([{"verdict": "absent"}, MAY_END], [""], "answered"),
        ([{"verdict": "absent"}], [""], "not_found"),
        ([MAY_END | {"verdict": "unclear"}], [""], "needs_review"),
    ],
)
def test_an_item_that_fails_or_that_a_scorer_is_sure_of_is_asked_again(library, script, replies, objections, status):
    script.entries["without cause"], script.objections["without cause"] = list(replies), list(objections)
    cells = {cell.item: cell for cell in library.review("due-diligence", items=[ENDING, "Exclusivity"]).cells}
    assert (cells[ENDING].status, cells["Exclusivity"].status) == (status, "answered")
    assert sum("Answer each item" in each and "Exclusivity:" in each for each in script.requests) == 1


def test_a_contract_past_the_window_is_read_in_slices(library, script):
    filler = "".join(
        f"{n}. Sacks. Sack {n} shall be sewn shut, and carried to the mill by hand.\n\n" for n in range(5, 200)
    )
    library.add_bytes("a.txt", f"{SUPPLY}\n{filler}200. Rivals. Buyer will open no mill.".encode(), replace=True)
    library.models.settings = library.models.settings.model_copy(update={"prompt_budget": 2_600})
    script.entries["Non-compete"] = [found("open no mill", "The Buyer may not open a mill.", who="Buyer")]
    cells = library.review("due-diligence", items=["Non-compete", ENDING]).cells
    assert [cell.citations[0].quote[-12:] for cell in cells] == ["pen no mill.", "tten notice."]
    assert max(map(len, script.requests)) < 4 * 2_600 < len(filler)


def test_a_corrected_start_moves_the_end_everywhere(library):
    def ends():
        cells = [cell_of(library, END, output="out.xlsx"), cell_of(library, "Expiration Date", "commercial")]
        in_excel = load_workbook("out.xlsx")["Review"]["E2"].value.date()
        (line,) = (line for each in library.summarize("a.txt").sections for line in each.lines if line.item == END)
        days = {*(date.fromisoformat(cell.shown) for cell in cells), in_excel, library.calendar().deadlines[0].ends}
        assert len(days) == 1
        assert f"{in_excel.day} {in_excel:%B %Y}" in line.text
        return in_excel

    assert ends() == date(2026, 4, 30)
    library.decide("due-diligence", "a.txt", END, "accept", by="Ann")
    assert ends() == date(2026, 4, 30)
    library.decide("commercial", "a.txt", "Effective Date", "missed", by="Ann", value="1 July 2024", passages="is made")
    assert ends() == date(2026, 6, 30)
    library.decide(
        "key-terms", "a.txt", END, "correct", by="Ann", fields={"Length": "3 years", "extended by": "1 month"}
    )
    assert ends() == date(2027, 7, 31)


@pytest.mark.parametrize(("dated", "doubts"), [("1 May 2024", 0), ("", 1)])
def test_a_start_that_is_not_the_date_that_it_runs_from_is_to_be_checked(library, script, dated, doubts):
    script.entries["Agreement Date"] = [found("is made on", "It bears a date.", dated)]
    assert len(library.calendar().deadlines[0].doubts) == doubts


@pytest.mark.parametrize(("effective", "end", "doubts"), [("1 May 2024", "2026-06-30", 0), ("", "2026-04-30", 1)])
def test_a_term_from_an_event_follows_the_cell_that_gave_the_same_day(library, script, effective, end, doubts):
    fields = [each | {"text": "the last signature"} if each["name"] == "from" else each for each in TERM["fields"]]
    script.entries["initial term of"] = [TERM | {"fields": fields}]
    script.entries["Effective Date"] = [found("is made on", "It takes effect when signed.", effective)]
    library.calendar()
    library.decide("commercial", "a.txt", "Effective Date", "correct", by="Ann", value="1 July 2024")
    (deadline,) = library.calendar().deadlines
    assert (cell_of(library, END).shown, str(deadline.ends), len(deadline.doubts)) == (end, end, doubts)


def test_an_option_to_renew_stays_one_until_that_field_is_corrected(library, script):
    def state():
        (deadline,) = library.calendar("2025-01-01").deadlines
        return deadline.state, deadline.notice_by

    script.entries["Renewal Term"] = [found("may renew", "The Buyer may renew it.", "1 year", automatic="No")]
    script.entries["Notice Period"] = [found("may renew", "Notice is 60 days.", "60 days")]
    assert state() == ("expires", None)
    library.decide("commercial", "a.txt", "Renewal Term", "accept", by="Ann")
    assert state() == ("expires", None)
    library.decide("commercial", "a.txt", "Renewal Term", "correct", by="Ann", fields={"automatic": "yes"})
    assert state() == ("renews", date(2026, 3, 1))


def test_an_amended_term_leaves_the_renewals_as_they_are(library, script):
    text = "Extension letter\n\nWe add twelve (12) years to the term."
    library.add_bytes("letter.txt", text.encode())
    library.set("letter.txt", amends="a.txt")
    extension = {"name": "extended by", "text": "12 years", "sentences": ["We add"]}
    script.entries["initial term of"] = [TERM | {"fields": [*TERM["fields"], extension]}]
    script.entries["Renewal Term"] = [found("may renew", "It renews.", "1 year", automatic="Yes", times="unlimited")]
    (deadline,) = library.calendar("2040-06-01").deadlines
    assert (deadline.amendments, deadline.ends) == (("letter.txt",), date(2041, 4, 30))
    assert "Today is 1 June 2040." in script.requests[-1]
    script.requests.clear()
    assert (cell_of(library, END, as_of="2040-06-01").shown, script.requests) == ("2038-04-30", [])


def test_a_decision_keeps_its_terms_and_each_can_be_corrected(library):
    def flag():
        return (flag := cell_of(library, ENDING, party="Quill").flag) and flag.text

    assert flag() is None
    cell = library.decide("due-diligence", "a.txt", ENDING, "missed", by="Ann", passages="It lasts")
    assert (cell.field("notice"), cell.sentence, flag()) == ("90 days", MAY_END["says"], None)
    cell = library.decide("due-diligence", "a.txt", ENDING, "correct", by="Ann", fields={"who": "Harrow"})
    assert (cell.line, flag()) == (
        "Who: Harrow; Notice: 90 days",
        "Termination without cause is open to the other side",
    )
    library.decide("due-diligence", "a.txt", ENDING, "correct", by="Ann", fields={"who": ""})
    library.decide("due-diligence", "a.txt", ENDING, "accept", by="Ann")
    assert cell_of(library, ENDING, party="Quill").flag.level == "check"


@pytest.mark.parametrize(
    ("item", "fields", "message"),
    [(ENDING, {"whom": "Buyer"}, "its fields are who, notice"), (END, {"start": "01/02/2024"}, "not a date with one")],
)
def test_a_field_that_makes_no_sense_is_refused(library, item, fields, message):
    cell_of(library, item)
    with pytest.raises(PinciteError, match=message):
        library.decide("due-diligence", "a.txt", item, "correct", by="Ann", fields=fields)


def test_the_reader_confirms_what_a_document_is_and_a_person_overrules_it(library, script):
    library.add_bytes("b.txt", f"DRAFT\n\n{SUPPLY}".encode())
    parties = [
        {"name": "Harrow Ltd", "role": "Supplier"},
        {"name": "Zenith plc"},
        {"name": "Quill Inc.", "role": "Buyer"},
    ]
    script.particulars["b.txt"] = {"status": "draft", "parties": parties, "title": "Lease", "date": "9 June 1999"}
    review = library.review("due-diligence", items=["Exclusivity"])
    draft = review.rows[1]
    assert (draft.parties, draft.date, draft.standing) == (
        ("Harrow Ltd", "Quill Inc."),
        "1 May 2024",
        "Draft: 1 flagged",
    )
    assert (review.counts["flagged"], library.calendar().set_aside) == (1, ("b.txt",))
    assert library.review("due-diligence", items=["Exclusivity"], drafts=True).counts["flagged"] == 2
    library.set("b.txt", status="signed")
    assert library.review("due-diligence", items=["Exclusivity"], redo=True).counts["flagged"] == 2


def test_the_report_has_an_overview_and_findings_by_severity(library):
    library.add_bytes("old.txt", SUPPLY.replace("flour", "rye").encode())
    library.set("old.txt", status="superseded")
    library.review("due-diligence")
    library.decide("due-diligence", "a.txt", "Exclusivity", "accept", by="Ann")
    for name in ("out.docx", "out.xlsx"):
        library.review("due-diligence", party="Quill", output=name, matter="Project <Mill>")
    report = docx.Document("out.docx")
    text = "\n".join(each.text for each in report.paragraphs)
    overview = [[cell.text for cell in row.cells] for row in report.tables[0].rows]
    assert text.index("Project <Mill>") < text.index("1. Exclusivity binds us") < text.index("2. Cap on liability is")
    assert (
        "“Buyer shall buy flour from nobody but Supplier.” (§1, line 5)\nConfirmed by a person. Accepted by Ann" in text
    )
    assert ("old.txt" in text, "old.txt" in dict(overview)["Not reviewed"], "Not yet confirmed" in text) == (
        False,
        True,
        True,
    )
    assert [
        [cell.value for cell in row] for row in load_workbook("out.xlsx")["Overview"].iter_rows(min_row=2)
    ] == overview


def test_a_servers_failure_is_printed_into_no_document(library, models):
    models.reader.scripts[REVIEWING] = ["<html>Bad gateway"]
    for job in (
        lambda: library.review("due-diligence", output="out.docx"),
        lambda: library.summarize("a.txt", output="out.docx"),
    ):
        with pytest.raises(ServerError, match="nothing was written"):
            job()
    library.review("due-diligence", output="out.xlsx")
    assert not Path("out.docx").exists()
    assert not any("gateway" in str(c.value) for sheet in load_workbook("out.xlsx") for row in sheet for c in row)


@pytest.mark.parametrize("first_pass", [False, True])
def test_a_failed_redo_or_confirmation_leaves_no_server_error_in_the_workbook(library, models, first_pass):
    def fail(request):
        raise ServerError("Bad gateway")

    cell_of(library, ENDING, first_pass=first_pass)
    models.reader.scripts[REVIEWING] = fail
    cell_of(library, ENDING, redo=not first_pass)
    cell_of(library, ENDING, first_pass=first_pass, output="out.xlsx")
    text = " ".join(str(c.value) for sheet in load_workbook("out.xlsx") for row in sheet for c in row)
    assert ("could not be read again" in text, "gateway" in text) == (True, False)


@pytest.mark.parametrize(
    ("who", "whom"), [("The Buyer", "the Buyer"), ("Each party", "each party"), ("Theo Ltd", "Theo Ltd")]
)
def test_a_flag_has_no_stray_capital(library, script, who, whom):
    script.entries["Exclusivity"] = [found("nobody but", EXCLUSIVE["says"], who=who)]
    assert cell_of(library, "Exclusivity").flag.text == f"Exclusivity binds {whom}"


LETTER = b"Letter\n\nFrom now on, rye may be bought from anyone."
BY_LETTER = found("rye may be", "Rye may be bought from anyone.", who="Buyer")


@pytest.mark.parametrize(
    ("entry", "is_stale"),
    [(EXCLUSIVE, False), (BY_LETTER, True), ({"verdict": "absent"}, True), (EXCLUSIVE | {"verdict": "unclear"}, True)],
)
@pytest.mark.parametrize("by_reader", [False, True])
def test_a_paper_that_joins_the_row_unsettles_only_what_it_may_bear_on(library, script, entry, is_stale, by_reader):
    library.add_bytes("letter.txt", LETTER)
    library.decide("due-diligence", "a.txt", "Exclusivity", "missed", by="Ann", passages="nobody but")
    script.entries["Exclusivity"] = [entry]
    if by_reader:
        script.particulars["letter.txt"] = {"kind": "later paper", "amends": "a.txt"}
    else:
        library.set("letter.txt", amends="a.txt")
        assert cell_of(library, "Exclusivity", first_pass=True).decision.stale  # Nobody has read the two together.
    (row,) = library.review("due-diligence", items=["Exclusivity"]).rows
    assert (row.amendments, row.cells[0].decision.stale) == (("letter.txt",), is_stale)


@pytest.mark.parametrize(("entry", "is_stale"), [(EXCLUSIVE, False), (BY_LETTER, True), ({"verdict": "absent"}, True)])
def test_a_paper_that_leaves_the_row_unsettles_only_what_rested_on_it(library, script, entry, is_stale):
    library.add_bytes("letter.txt", LETTER)
    library.set("letter.txt", amends="a.txt")
    script.entries["Exclusivity"] = [entry]
    library.review("due-diligence", items=["Exclusivity", "Non-compete"])
    for item in ("Exclusivity", "Non-compete"):
        library.decide("due-diligence", "a.txt", item, "accept", by="Ann")
    library.set("letter.txt", status="draft")
    script.entries["Exclusivity"] = [EXCLUSIVE]
    row = library.review("due-diligence", items=["Exclusivity", "Non-compete"]).rows[0]
    assert (row.amendments, [cell.decision.stale for cell in row.cells]) == ((), [is_stale, False])


def test_an_overruled_decision_does_not_come_back_when_a_later_paper_changes(library):
    cell_of(library, "Exclusivity")
    library.decide("due-diligence", "a.txt", "Exclusivity", "accept", by="Ann")
    library.add_bytes("letter.txt", LETTER)
    library.set("letter.txt", amends="a.txt")
    library.decide("due-diligence", "a.txt", "Exclusivity", "reject", by="Ann")
    library.add_bytes("letter.txt", LETTER + b" So may oats.", replace=True)
    library.set("letter.txt", amends="a.txt")
    decision = cell_of(library, "Exclusivity").decision
    assert (decision.verdict, decision.stale) == ("reject", True)
