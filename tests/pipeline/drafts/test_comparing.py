import io
import random
import textwrap

import docx
import pytest

from pincite.evals.bench.drafting import agreement, edited
from pincite.pipeline import PinciteError
from pincite.pipeline.documents.formats import libreoffice
from pincite.pipeline.drafts.comparing import compare
from tests import samples
from tests.conftest import EXAMPLES
from tests.pipeline.drafts.drafts import CONTRACT, draft, run


def after(*replacements, text=CONTRACT):
    new = text
    for old_words, new_words in replacements:
        assert old_words in new
        new = new.replace(old_words, new_words)
    return compare(draft(text), draft(new))


def edits(comparison):
    return [(edit.old.strip(), edit.new.strip()) for change in comparison.changes for edit in change.edits]


@pytest.mark.parametrize("seed", range(EXAMPLES // 2))
def test_every_random_edit_is_reported_and_no_other(seed):
    chance = random.Random(seed)
    old = agreement(chance, sections=6, terms=6)
    new, made = edited(old, chance, chance.randint(0, 6))
    texts = (each.text(chance.choice([None, 60, 72, 95])) for each in (old, new))
    comparison = compare(*map(draft, texts))
    was, now = old.numbers, new.numbers
    expected = sorted((kind, was.get(term, ""), now.get(term, "")) for kind, term in made)
    cited = ((c.kind, *(each.clause if each.quote else "" for each in (c.old, c.new))) for c in comparison.changes)
    assert sorted(cited) == expected
    assert all(len(change.edits) == (change.kind != "moved") for change in comparison.changes)
    assert comparison.warnings == ()


def test_values_are_typed_and_each_change_has_both_pincites():
    comparison = after(
        ("5 May 2024", "7 June 2024"),
        ("Birch Foods LLC", "Cedar Foods Inc"),
        ("$1,500", "$1,500 million"),
        ("thirty (30)", "sixty (60)"),
        ("The Supplier may", "The Customer may"),
    )
    assert [(v.type, v.old.value or v.old.text, v.new.value or v.new.text) for _, v in comparison.values] == [
        ("date", "2024-05-05", "2024-06-07"),
        ("party", "Birch Foods LLC", "Cedar Foods Inc"),
        ("money", "1500", "1500000000"),
        ("duration", "30", "60"),
        ("party", "Supplier", "Customer"),
    ]
    assert (comparison.changes[2].old_pincite, comparison.changes[2].new_pincite) == ("§2.1, line 13",) * 2


def test_a_changed_definition_names_the_clauses_that_use_it():
    (change,) = after(("kitchens", "kitchens and vans")).changes
    assert change.definitions[0].term == "Services"
    assert change.definitions[0].used_in[-1] == "§2.2"


def test_a_clause_comes_and_goes_with_its_items():
    start, end = CONTRACT.index("3. Liability"), CONTRACT.index("4. Gov")
    shorter = CONTRACT[:start] + CONTRACT[end:].replace("4.", "3.")
    (change,) = compare(draft(CONTRACT), draft(shorter)).changes
    assert (change.kind, change.old.quote, change.new_pincite) == (
        "deleted",
        CONTRACT[start:end].strip(),
        "after §2.2, line 15",
    )


def test_a_clause_that_is_moved_and_changed_is_both():
    clause = '1.1 "Services" means the cleaning of the Customer\'s kitchens.\n\n'
    (change,) = after(
        (clause, ""), ("4. Gov", clause.replace("1.1", "3.2").replace("kitchens", "vans") + "4. Gov")
    ).changes
    assert (change.label, change.old.clause, change.new.clause) == ("Moved and changed", "1.1", "3.2")
    assert [(each.old, each.new) for each in change.edits] == [("kitchens", "vans")]


def test_a_model_contracts_clause_is_found_by_its_heading():
    (change,) = after(("This agreement is governed by the laws of England.", "Texas law shall apply hereto.")).changes
    assert change.kind == "changed"


def test_a_reference_counts_only_where_it_comes_to_mean_another_clause():
    added = ("2.1 The C", "2.1 Invoices go by post to the registered office.\n\n2.2 The C"), ("2.2 The S", "2.3 The S")
    followed, stale = after(*added, ("Section 2.1", "Section 2.2")), after(*added)
    assert [each.kind for each in followed.changes] == ["inserted"] and not followed.warnings
    assert stale.warnings == ("§2.3, line 17 still refers to 2.1, but that clause is now 2.2.",)
    assert edits(after(("Section 2.1", "Section 3.1"))) == [("2.1", "3.1")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("not able", "notable"),
        ("re-sign", "resign"),
        ("Affiliate", "affiliate"),
        ("5%", "-5%"),
        ("1.500", "1,500"),
        ("Rate | 5 | | 7", "Rate | | 5 | 7"),
        ("7.5 Times the Fees is the cap.", "9.5 Times the Fees is the cap."),
        ("Exhibit 10.17\n\nPrices are fixed.", "Exhibit 10.18\n\nPrices are fixed."),
        ("Exhibit A\n\nPrices are fixed.", "Schedule A\n\nPrices are fixed."),
        ("See this:\n\nExhibit B", "See this:\n\nExhibit D"),
        ("Signed:\n\nJ. Smith, Director", "Signed:\n\nK. Smith, Director"),
        ("Notice:\n\n(30) Business Days.", "Notice:\n\n(60) Business Days."),
        ("The multiple is:\n\n2.5\n\nIt is fixed.", "The multiple is:\n\n2.3\n\nIt is fixed."),
        ("4.1\n\n7.25\n\nThese are the rates.", "4.1\n\n9.25\n\nThese are the rates."),
        ("Days of notice:\n- 30\nIt is fixed.", "Days of notice:\n- 60\nIt is fixed."),
    ],
)
def test_the_smallest_changes_are_not_taken_for_layout(old, new):
    assert len(compare(draft(f"{CONTRACT}\n{old}\n"), draft(f"{CONTRACT}\n{new}\n")).changes) == 1


def test_typography_page_numbers_and_run_in_items_are_no_changes():
    comparison = after(
        ('"Services"', "“Services”"),
        ("within thirty", "within\n\nPage 1 of 2\n\nthirty"),
        ("for:\n\n(a)", "for: (a)"),
        ("or\n\n(b)", "or (b)"),
    )
    assert comparison.summary == "No changes."


def tracked(old, new, author="Them", date="2026-02-02T10:00:00Z"):
    who = f'w:author="{author}" w:date="{date}"'
    return f"<w:del {who}><w:r><w:delText>{old}</w:delText></w:r></w:del><w:ins {who}>{run(new)}</w:ins>"


def word_file(days, law, extra=""):
    clauses = (
        run("1. Payment. The Customer shall pay each invoice within ") + days + run(" days."),
        run("2. Law. This agreement is governed by the laws of ") + law + run("."),
    )
    return draft(samples.docx("".join(f"<w:p>{each}</w:p>" for each in clauses) + extra), "docx")


def test_one_word_file_is_compared_before_and_after_its_tracked_changes():
    assert edits(compare(word_file(tracked("30", "60"), run("England")))) == [("30", "60")]
    with pytest.raises(PinciteError, match="name a second draft"):
        compare(word_file(run("30"), run("England")))


@pytest.mark.parametrize(
    ("days", "law", "extra", "untracked"),
    [
        (tracked("30", "60"), run("Texas"), "", [False, True]),
        (tracked("45", "60"), run("England"), "", [True]),  # A tracked change that hides an untracked one.
        (tracked("30", "60"), run("England"), f"<w:p>{run('3. Audit. We may audit you.')}</w:p>", [False, True]),
    ],
)
def test_a_change_made_without_tracking_is_called_out(days, law, extra, untracked):
    comparison = compare(word_file(run("30"), run("England")), word_file(days, law, extra))
    assert [change.untracked for change in comparison.changes] == untracked


def test_our_own_pending_changes_are_not_taken_for_theirs():
    ours = tracked("15", "30", "Us", "2026-01-01T09:00:00Z")
    theirs = ours + tracked("", " working")
    comparison = compare(word_file(ours, run("England")), word_file(theirs, run("England")))
    assert [(change.edits[0].new.strip(), change.untracked) for change in comparison.changes] == [("working", False)]


@pytest.mark.skipif(not libreoffice.program(), reason="needs LibreOffice")
def test_a_word_contract_beside_its_own_pdf():
    def saved(paragraphs):
        file = docx.Document()
        file.sections[0].header.paragraphs[0].text = "Harrowgate and Teller, confidential"
        for paragraph in paragraphs:
            file.add_paragraph(paragraph)
        file.save(content := io.BytesIO())
        return content.getvalue()

    paragraphs = agreement(random.Random(1), 10, 6).paragraphs()
    printed = draft(libreoffice.convert(saved(paragraphs), "MS Word 2007 XML", "pdf"), "pdf")
    assert compare(draft(saved(paragraphs), "docx"), printed).changes == ()
    paragraphs[40] = paragraphs[40].replace("shall", "may")
    assert edits(compare(draft(saved(paragraphs), "docx"), printed)) == [("may", "shall")]


def test_a_reference_that_opens_a_line_is_not_taken_for_a_clauses_number():
    text = CONTRACT.replace("2.2 The Supplier", "2.2 Subject to\nSection 2.1, the Supplier")
    assert len(after(("Section 2.1,", "Section 2.3,"), text=text).changes) == 1


def test_exhibits_and_items_that_count_on_are_renumbered():
    text = f"{CONTRACT}\nExhibit A\n\nPrices of the cleaning.\n\nExhibit B\n\nAddresses for all notices.\n"
    comparison = after(
        ("Exhibit B", "Exhibit C"),
        ("Exhibit A", "Exhibit A\n\nSecurity rules.\n\nExhibit B"),
        ("(b) damage", "(b) theft by a visitor; or\n\n(c) damage"),
        text=text,
    )
    assert [change.kind for change in comparison.changes] == ["inserted"] * 2


def test_an_item_that_becomes_a_clause_is_changed():
    assert edits(after(("(b) damage", "3.2 Damage"))) == [("(b)", "3.2"), ("damage", "Damage")]


def test_a_word_beside_a_renumbered_reference_is_changed():
    text = CONTRACT.replace("Section 2.1.", "Section 2.1, and under Section 2.1 no fee is due.")
    added = ("2.1 The C", "2.1 Invoices go by post.\n\n2.2 The C"), ("2.2 The S", "2.3 The S")
    comparison = after(*added, ("Section 2.1", "Section 2.2"), ("no fee", "a fee"), text=text)
    assert edits(comparison)[1:] == [("2.1 no", "2.2 a")]


@pytest.mark.parametrize(
    ("typed", "lines", "changes"),
    [
        ("resign", ["re-sign"], 1),
        ("re-sign", ["resign"], 1),
        ("notable", ["not able"], 1),
        ("notable", ["not", "able"], 1),
        ("RESIGN", ["resign"], 1),
        ("resign", ["RESIGN"], 0),
        ("resign", ["re-", "sign"], 0),
        ("counter-sign", ["counter-", "sign"], 0),
        ("countersign", ["counter-", "sign"], 0),
    ],
)
def test_a_pdf_hyphenates_only_at_the_end_of_a_line(typed, lines, changes):
    sentence = "The director named in the first schedule to this agreement shall, when asked, {} within ten days."
    printed = sentence.format("\n".join(lines)).split("\n")
    pdf = samples.pdf([(72, 700 - 13 * place, line) for place, line in enumerate(printed)])
    assert len(compare(draft(sentence.format(typed)), draft(pdf, "pdf")).changes) == changes


def test_a_deleted_clause_that_is_paired_with_a_like_new_one_loses_no_word():
    chance = random.Random(35)
    old = agreement(chance, sections=6, terms=6)
    new, made = edited(old, chance, chance.randint(0, 6))
    changes = compare(draft(old.text()), draft(new.text())).changes
    for kind, term in made:
        assert kind == "inserted" or old.numbers[term] in {each.old.clause for each in changes if each.old.quote}
        assert kind == "deleted" or new.numbers[term] in {each.new.clause for each in changes if each.new.quote}
    assert all(part.old == part.new for each in changes for part in each.segments if part.state == "same")


def test_a_rewrapped_contents_page_is_no_change():
    titles = "TERM", "AUDIT", "PERSONNEL", "ASSETS"
    contents = (f"SECTION {place}.0 {title:.<50}   Page {place + 4}" for place, title in enumerate(titles, 1))
    lines = [*contents, "Words marked with asterisks, here and in the schedules, in this way ([ * * * ]) are omitted."]
    old, new = ("\n\n".join([*each, CONTRACT]) for each in (lines, (textwrap.fill(line, 70) for line in lines)))
    assert compare(draft(old), draft(new)).changes == ()
    assert edits(compare(draft(old), draft(new.replace("1,500", "1,600")))) == [("1,500", "1,600")]


@pytest.mark.parametrize("values", [("$100", "$200"), ("Buyer", "Seller")])
def test_cells_that_are_swapped_between_a_table_and_a_pdf_are_changed(values):
    def rows(cells):
        return zip(("Cleaning of the kitchens", "Repair of all ovens"), cells, strict=True)

    typed = "\n\n".join(f"{name} | {value}" for name, value in rows(values))
    lines = [(72, 700 - 40 * place, f"{name} {value}") for place, (name, value) in enumerate(rows(values[::-1]))]
    assert len(edits(compare(draft(typed), draft(samples.pdf(lines), "pdf")))) == 2


def test_a_footnote_that_moves_to_another_clause_is_a_change():
    def noted(first, second):
        mark = '<w:r><w:footnoteReference w:id="2"/></w:r>'
        body = f"<w:p>{run('1. Pay the Fees.')}{mark * first}</w:p><w:p>{run('2. Pay the Taxes.')}{mark * second}</w:p>"
        note = f'<w:footnote w:id="2"><w:p>{run("Only in France.")}</w:p></w:footnote>'
        return draft(samples.docx(body, footnotes=note), "docx")

    assert edits(compare(noted(1, 0), noted(0, 1))) == [("[1]", ""), ("", "[1]")]
