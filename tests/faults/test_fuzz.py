"""Whatever the parsers are given, they read it or refuse it. PINCITE_TEST_EXAMPLES makes the run longer."""

import io
import zipfile
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pincite.pipeline import Document, Library, PinciteError, Playbook
from pincite.pipeline.answering.small_reader.changes import changes_in
from pincite.pipeline.batches.rows import read_rows
from pincite.pipeline.core.question import Question
from pincite.pipeline.quantities import find_quantities
from pincite.pipeline.teaching.labelled import read_labelled
from tests.samples import CONTRACT, docx, lines, pdf, read
from tests.standins import light_models

TEXT = CONTRACT.read_text("utf-8")
ODD = [
    "",
    "\n",
    "\n\n",
    "0",
    "-1",
    "9" * 40,
    "(",
    '"',
    "<",
    ":",
    "- ",
    "第",
    "万",
    "²",
    "\u0663",
    "😀",
    "\0",
    "\t",
    "[",
    "%",
]
in_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@st.composite
def changed(draw, sample):
    """The sample with a few stretches replaced by odd text, or by other parts of itself."""
    for _ in range(draw(st.integers(1, 6))):
        at, source = (draw(st.integers(0, len(sample))) for _ in "ab")
        piece = draw(st.sampled_from([*ODD, sample[source : source + 30]]) | st.text(max_size=4))
        sample = sample[:at] + piece + sample[at + draw(st.sampled_from([0, 1, 2, 9, 60])) :]
    return sample


def holds_together(kind, data):
    """Unless the file is refused, its passages hold all of its text once, in order, and each can be located."""
    try:
        extraction = read(kind, data)
    except PinciteError:
        return
    document = Document("any", extraction.text, extraction.source_map)
    citations = [document.cite(passage.start, passage.end) for passage in document.passages]
    assert "".join("".join(each.quote.split()) for each in citations) == "".join(extraction.text.split())
    for each in citations:
        assert each.quote.strip()
        if kind == "pdf":
            assert 1 <= each.page <= each.last_page <= len(extraction.source_map.page_labels)
    for change in changes_in(document).values():
        assert (change.amount is not None) == (change.kind == "adjust")


@given(st.text() | changed(TEXT) | st.text("ab .\n", min_size=700))
def test_chunks_cover_any_text_once_and_map_back_to_it(text):
    with Library(None, models=light_models()) as library:
        if library.add_bytes("any.txt", text.encode()).outcome == "failed":
            return
        with library.in_engine() as engine:
            (record,), stored = engine.store.records(), library.text("any.txt")
            spans = sorted(span for span, _ in engine.store.chunks(record.chunk_ids).values())
        assert "".join("".join(stored[s.start : s.end].split()) for s in spans) == "".join(stored.split())
        if text.replace("\n", "").isprintable():
            assert stored == text
        for span in spans:
            assert library.document("any.txt").cite(span.start, span.end).line == stored[: span.start].count("\n") + 1


@given(
    st.lists(
        st.tuples(st.integers(1, 3), st.integers(0, 30), st.text("abcxyz", min_size=3, max_size=8)),
        unique_by=(lambda each: each[:2], lambda each: each[2]),
        min_size=1,
        max_size=12,
    )
)
def test_every_word_of_a_pdf_maps_back_to_where_it_was_printed(placed):
    printed = {word: (page, 72 + 9 * row, 640 - 16 * row) for page, row, word in placed}
    pages = ([(x, y, word) for word, (on, x, y) in printed.items() if on == page] for page in (1, 2, 3))
    extraction = read("pdf", pdf(*pages))
    assert sorted(extraction.text[w["start"] : w["end"]] for w in extraction.source_map.words) == sorted(printed)
    for word in extraction.source_map.words:
        (box,), (page, x, y) = (
            extraction.source_map.boxes(word["start"], word["end"]),
            printed[extraction.text[word["start"] : word["end"]]],
        )
        assert (box.page, box.left - 2 < x < box.right, box.bottom - 1 < y < box.top) == (page, True, True)


PAGES = pdf(*[lines("1. Rent is due on the first.", "2. No pets.", "Page 1")] * 2, pageCompression=0, invariant=1)


@given(changed(PAGES.decode("latin-1")))
def test_pdf(data):
    holds_together("pdf", data.encode("latin-1", "replace"))


NUMBERED = '<w:p><w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>Rent.</w:t><w:footnoteReference w:id="2"/></w:r></w:p>'  # noqa: E501
NUMBERING = '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'  # noqa: E501


@given(st.data())
def test_word(data):
    """Values are changed, not bytes: broken XML would never get as far as our code."""
    file, values = (
        io.BytesIO(),
        st.sampled_from(["", "0", "-1", "9" * 30, "²", "%9", "%0", "x", "decimal", "lowerLetter"]),
    )
    sound = zipfile.ZipFile(
        io.BytesIO(docx(f"{NUMBERED}<w:tbl><w:tr><w:tc>{NUMBERED}</w:tc></w:tr></w:tbl>", numbering=NUMBERING))
    )
    with zipfile.ZipFile(file, "w") as package:
        for name in sound.namelist():
            parts = sound.read(name).decode().split('"')
            for index in range(5, len(parts) if name.endswith(".xml") else 0, 2):
                parts[index] = data.draw(st.just(parts[index]) | values)
            package.writestr(name, '"'.join(parts))
    holds_together("docx", file.getvalue())


@given(
    changed(
        '<h1>Lease</h1><ol start="3" type="i"><li value="4">Rent<sup>2</sup><li><s>No</s></ol><table><tr><td>A<td>B</table>'  # noqa: E501
    )
)
def test_html(text):
    holds_together("html", text.encode())


@given(
    changed('Crop;Price\n"Rye; dark";5\n'),
    changed('From: "A" <a@b.c>\nDate: 5 Mar 2024\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nYes.\n--b--'),
    changed("<DOCUMENT>\n<TYPE>EX-10\n<TEXT>\n1. Rent is\n\n2\n<PAGE>\ndue.\n</TEXT>\n</DOCUMENT>"),
)
def test_tables_mail_and_filings(table, mail, filing):
    for kind, text in (("csv", table), ("mail", mail), ("text", filing)):
        holds_together(kind, text.encode())


@given(changed(TEXT + "The fee is increased by $5.\n\n第三条 预算为七十万元，于2024年3月1日追加12万元。"))
def test_markdown_structure_and_quantities(text):
    holds_together("markdown", text.encode())
    assert all(0 <= each.start < each.end <= len(text) and str(each.quantity) for each in find_quantities(text))


@given(changed("Term: What is the total of the rent and the deposit, and if so, does Acme's lease say that it ends?"))
def test_questions(text):
    with suppress(PinciteError):
        question = Question(text)
        assert question.wording and all(part in question.wording for part in question.parts)


@in_a_folder
@given(
    changed(
        "name: A\nitems:\n- title: T\n  question: How long?\n  type: duration\n  rule: {at_most: 30 days}\n  examples: [a]\n"  # noqa: E501
    )
)
def test_playbooks(text):
    Path("book.yaml").write_text(text, "utf-8")
    with suppress(PinciteError):
        assert Playbook.load("book.yaml").items


@in_a_folder
@given(
    changed('id,question,choices,answer\n1,"Is it, or not?",yes;no,yes\n'),
    changed('{"id": 1, "question": "Who?", "choices": ["a"]}\n'),
)
def test_question_files(table, json_lines):
    for name, text in (("q.csv", table), ("q.jsonl", json_lines)):
        Path(name).write_text(text, "utf-8")
        for reader in (read_rows, read_labelled, Playbook.load):
            with suppress(PinciteError):
                assert reader(Path(name))
