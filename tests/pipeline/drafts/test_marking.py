"""Tracked changes in a Word file, judged by Pincite's reader and by LibreOffice."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from pincite.pipeline.documents.formats import libreoffice
from pincite.pipeline.drafts.comparing import compare
from pincite.pipeline.drafts.exports import rendered
from pincite.pipeline.drafts.placing import place_for_a_clause
from pincite.pipeline.drafts.word.marking import MarkedCopy, Rewording
from pincite.pipeline.drafts.word.rejecting import rejected, revisions_in
from tests.pipeline.drafts.drafts import CONTRACT, draft, run
from tests.samples import read

THEM = 'w:id="7" w:author="Them" w:date="2026-02-02T10:00:00Z"'
FIELD = "".join(
    f"<w:r>{part}</w:r>"
    for part in (
        '<w:fldChar w:fldCharType="begin"/>',
        "<w:instrText>REF cap</w:instrText>",
        '<w:fldChar w:fldCharType="separate"/>',
        "<w:t>4.2</w:t>",
        '<w:fldChar w:fldCharType="end"/>',
    )
)
BOLD = '<w:r><w:rPr><w:b/></w:rPr><w:t xml:space="preserve">Supplier</w:t></w:r>'


def word_file(*paragraphs):
    file = docx.Document()
    for xml in paragraphs:
        numbered = '<w:pPr><w:pStyle w:val="ListNumber"/></w:pPr>'
        file.element.body[-1].addprevious(parse_xml(f"<w:p {nsdecls('w')}>{numbered}{xml}</w:p>"))
    file.comments.add_comment("Their own comment", "Them")
    file.save(content := io.BytesIO())
    return content.getvalue()


def marked(original, *changes):
    text = read("docx", original).text
    copy = MarkedCopy(original, text, "Us")
    for old, new in changes:
        rewording = Rewording(start := text.index(old), start + len(old), new)
        assert copy.can_reword([rewording]) and copy.comment(rewording.start, rewording.end, "<b>Why</b> & how")
        copy.reword(rewording)
    return copy.saved()


def tracked_words(content, tag):
    ours = (
        each for each in docx.Document(io.BytesIO(content)).element.iter(qn(tag)) if each.get(qn("w:author")) == "Us"
    )
    return "".join(node.text for each in ours for node in each.iter(qn("w:t"), qn("w:delText")))


@pytest.mark.parametrize(
    ("xml", "old", "new"),
    [
        (run("Pay within 3") + run("0 days."), "Pay within 30 days.", "Pay within 60 days."),
        (run("The ") + BOLD + run(" shall pay."), "The Supplier shall pay.", "The Supplier shall not pay, ever."),
        (run("Fees are due."), "Fees are due.", "Undisputed Fees are due. </w:t> & interest runs."),
        (run("Fees are not due. Tax is."), "Fees are not due.", "Fees are due."),
        (run("Fees are due. Tax is too. So is rent."), "Tax is too.", ""),
        (run("Fees are due. Tax is too."), "Fees are due.", ""),
        (
            f"{run('Pay ')}<w:ins {THEM}>{run('all the fees')}</w:ins>{run('.')}",
            "Pay all the fees.",
            "Pay all of our fees.",
        ),
        (
            f"{run('Pay ')}<w:del {THEM}><w:r><w:delText>no </w:delText></w:r></w:del>{run('fees.')}",
            "Pay fees.",
            "Owe tax.",
        ),
        (run("See clause ") + FIELD + run(" on caps."), "See clause 4.2 on caps.", "See the Order on caps."),
        ("<w:r><w:t>Fee:</w:t><w:tab/><w:t>$5 a day</w:t></w:r>", "$5 a day", "$6 a day"),
    ],
)
def test_rejecting_restores_the_text_and_accepting_gives_the_proposal(xml, old, new):
    original = word_file(run("Terms follow."), xml, run("The end."))
    copy, before = marked(original, (old, new)), read("docx", original).text
    assert read("docx", rejected(copy, revisions_in(original))).text == before
    assert read("docx", copy).text == before.replace(old, new).replace("  ", " ").replace(" \n", "\n")
    assert revisions_in(original) < revisions_in(copy)
    assert [each.text for each in docx.Document(io.BytesIO(copy)).comments] == ["Their own comment", "<b>Why</b> & how"]
    assert b"<w:instrText>" not in zipfile.ZipFile(io.BytesIO(copy)).read("word/document.xml")


def test_as_few_words_as_can_be_are_touched_and_none_takes_a_neighbours_bold():
    original = word_file(run("The ") + BOLD + run(" shall pay within 30 days."))
    copy = marked(original, ("The Supplier shall pay within 30 days.", "The Supplier alone shall pay within 45 days."))
    assert (tracked_words(copy, "w:del"), tracked_words(copy, "w:ins")) == ("30", " alone45")
    assert zipfile.ZipFile(io.BytesIO(copy)).read("word/document.xml").count(b"<w:b/>") == 1


def test_a_clause_that_is_deleted_whole_takes_its_number_along():
    copy = marked(word_file(run("First one."), run("Second one."), run("Third one.")), ("Second one.", ""))
    assert read("docx", copy).text == "1. First one.\n\n2. Third one.\n"


def test_the_comparison_as_a_word_file_holds_both_drafts():
    clause = "2.1 The Customer shall pay the Fees within thirty (30) days of each invoice.\n\n"
    new = CONTRACT.replace(clause, "").replace("shall not be", "shall be").replace("1.2", "1.2 <All> & sundry.\n\n1.3")
    new = new.replace("4. Gov", clause.replace("2.1", "3.2").replace("each", "any") + "4. Gov")
    redline = rendered(compare(draft(CONTRACT), draft(new)), ".docx")
    assert (read("docx", rejected(redline)).text, read("docx", redline).text) == (CONTRACT, new)


@pytest.mark.skipif(not libreoffice.program(), reason="needs LibreOffice")
def test_libreoffice_sees_the_same_changes():
    original = word_file(run("Pay within 30 days."), run("The end."))
    copy = marked(original, ("Pay within 30 days.", "Pay within 60 days."))
    saved_again = libreoffice.convert(copy, "MS Word 2007 XML", "docx")
    assert read("docx", rejected(saved_again)).text == read("docx", original).text
    assert "60 days" in read("docx", saved_again).text


def test_new_clauses_follow_the_last_term_and_can_be_rejected():
    definitions = ["3. Definitions", '3.1 "Goods" means flour of any kind.', '3.2 "Fees" means the listed prices.']
    terms = [
        "1. Supply",
        "1.1 The Supplier shall deliver the Goods.",
        "2. Law",
        "2.1 English law governs this agreement.",
    ]
    file = docx.Document()
    for paragraph in [*terms, *definitions, "Schedule 1", "1. The prices are those of the catalogue."]:
        file.add_paragraph(paragraph, "Heading 1" if len(paragraph) < 15 else None)
    file.save(content := io.BytesIO())
    document = draft(content.getvalue(), "docx").document
    copy = MarkedCopy(content.getvalue(), document.text, "Us")
    for words in ("One more.", "Two more."):
        assert copy.add_paragraph(*place_for_a_clause(document), words, "Please.")
    assert read("docx", copy.saved()).text == document.text.replace("3. Def", "One more.\n\nTwo more.\n\n3. Def")
    assert read("docx", rejected(copy.saved())).text == document.text
