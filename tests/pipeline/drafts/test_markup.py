"""From a review's cells to the files for the other side."""

import io
import zipfile
from pathlib import Path

import docx
import pytest

from pincite.pipeline import Cell, Library, Models, PinciteError, Playbook, Review
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.drafts import prompts
from pincite.pipeline.drafts.markup import markup_of
from pincite.pipeline.drafts.word.rejecting import rejected
from pincite.pipeline.review.table import ReviewRow
from tests.capable import SENTENCE, SUPPORTED, capable_models
from tests.pipeline.drafts.drafts import CONTRACT, draft
from tests.samples import cited, read

SUSPENSION = "The Supplier may suspend the Services if the Customer breaches Section 2.1."
FALLBACK = "The provider may suspend only after 10 days' notice."
FITTED = "The Supplier may suspend the Services after 10 days' notice if the Customer breaches Section 2.1."
AUDIT = "The buyer may audit the provider."
PLAYBOOK = f"""
items:
  - title: Secret suspension item
    question: May the services be suspended?
    rule: {{forbidden: true, severity: high}}
    fallback: {FALLBACK}
    comment: We need warning first.
  - title: Secret audit item
    question: Is there a right to audit?
    rule: required
    fallback: {AUDIT}
  - title: Secret law item
    question: Is a law chosen?
    rule: forbidden
"""


@pytest.fixture
def playbook():
    Path("playbook.yaml").write_text(PLAYBOOK)
    return Playbook.load("playbook.yaml")


@pytest.fixture(scope="module")
def original():
    file = docx.Document()
    for paragraph in [*CONTRACT.strip().split("\n\n"), "Signed: ________"]:
        file.add_paragraph(paragraph)
    file.save(content := io.BytesIO())
    return content.getvalue()


def marked_up(playbook, original, models, kind="docx"):
    document = draft(original, kind).document
    found = [
        (cited(document, SUSPENSION),),
        (),
        (cited(document, "This agreement is governed by the laws of England."),),
    ]
    answers = (
        Answer(status="answered", answer="Yes", citations=each) if each else Answer(status="not_found")
        for each in found
    )
    cells = tuple(Cell.of(document.name, item, each, ()) for item, each in zip(playbook.items, answers, strict=True))
    review = Review("p", playbook.items, (ReviewRow(document.name, (), cells),), party=("Birch Foods",))
    return markup_of(review, document, original if kind == "docx" else None, models)


def scripted(*wordings):
    models, waiting = capable_models(), list(wordings)

    def revise(request):
        number = next(int(number) for number, words in SENTENCE.findall(request) if words == SUSPENSION)
        return {"revisions": [{"sentence": number, "wording": waiting.pop(0)}]}

    models.reader.scripts |= {
        prompts.REVISING: revise,
        prompts.INSERTING: [{"wording": "The Customer may audit the Supplier."}],
        prompts.CHECKING_A_WORDING: [SUPPORTED],
    }
    return models


def comments(copy):
    return [each.text for each in docx.Document(io.BytesIO(copy)).comments]


def test_fitted_wording_is_tracked_and_nothing_of_ours_goes_out(playbook, original):
    markup, before = marked_up(playbook, original, scripted(FITTED)), read("docx", original).text
    assert read("docx", rejected(markup.copy)).text == before
    added = "The Customer may audit the Supplier.\n\nSigned"
    assert read("docx", markup.copy).text == before.replace(SUSPENSION, FITTED).replace("Signed", added)
    assert comments(markup.copy) == [
        "We need warning first.",
        "We propose adding this clause.",
        "We would like to discuss this clause.",
    ]
    archive = zipfile.ZipFile(io.BytesIO(markup.copy))
    assert not any(word in archive.read(name) for name in archive.namelist() for word in (b"Secret", b"orbidden"))
    assert (markup.table, markup.notes) == (None, ())


def test_a_fitting_with_a_wrong_figure_is_repaired_once_and_else_stays_out(playbook, original):
    wrong = FITTED.replace("10", "20")
    assert FITTED in read("docx", marked_up(playbook, original, scripted(wrong, FITTED)).copy).text
    markup = marked_up(playbook, original, scripted(wrong, wrong))
    assert SUSPENSION in read("docx", markup.copy).text
    assert comments(markup.copy)[0] == f"We need warning first.\nWe propose this wording: {FALLBACK}"
    assert "10 days is missing" in markup.notes[0]


def test_other_formats_get_a_table(playbook):
    markup = marked_up(playbook, CONTRACT, scripted(FITTED), "text")
    rows = [[cell.text for cell in row.cells] for row in docx.Document(io.BytesIO(markup.table)).tables[0].rows]
    assert markup.copy is None
    assert rows[1] == ["§2.2, line 15", SUSPENSION, FITTED, "We need warning first."]
    assert rows[-1][:3] == ["New clause", "", "The Customer may audit the Supplier."]


def test_a_real_reader_gives_a_checked_wording_or_none(playbook, original, models):
    reader = Models(models.settings.model_copy(update={"reader_kind": "capable", "answer_tokens": 48}))
    vars(reader).update(reader=models.reader)
    markup = marked_up(playbook, original, reader)
    assert read("docx", rejected(markup.copy)).text == read("docx", original).text
    assert "10 days" in read("docx", markup.copy).text or FALLBACK in comments(markup.copy)[0]


def test_a_review_writes_mark_ups_by_the_rule_for_outputs(playbook, original, library: Library):
    Path("in").mkdir()
    Path("in/a.docx").write_bytes(original)
    library.add("in")
    (name,) = [each.name for each in library.list()]
    options = {"items": ["Secret suspension item"], "first_pass": True}
    library.decide(playbook, name, options["items"][0], "missed", by="Ann", passages=[SUSPENSION], note="Walk away")
    library.review(playbook, markup="out", **options)
    copy = Path("out", name)
    assert FALLBACK in read("docx", copy.read_bytes()).text
    assert comments(copy.read_bytes()) == ["We need warning first."]

    library.decide(playbook, name, options["items"][0], "reject", by="Ann")
    library.review(playbook, markup="out", **options)
    assert copy.read_bytes() == original

    copy.write_bytes(b"a lawyer's own edits")
    with pytest.raises(PinciteError, match="--replace"):
        library.review(playbook, markup="out", **options)
    with pytest.raises(PinciteError, match="an input"):
        library.review(playbook, "in/a.docx", markup="in", replace=True, **options)
    assert Path("in/a.docx").read_bytes() == original
