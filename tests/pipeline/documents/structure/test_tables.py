import pytest

from tests.samples import cited, document, opened

STATEMENT = """The accounts follow on this page.

STATEMENTS OF INCOME
(in millions, except per share data)

| Year ended | Year ended
| 2025 | 2024
Net sales | $4,210 | $3,980
Cost of sales, Acme Inc. Division | (2,100) | (1,900)
Earnings per share:
basic | 1.20 | 1.10

See the notes."""


def row(doc, words):
    passage = doc.passage_at(doc.text.index(words))
    return doc.words(passage.body, passage.end), [doc.text[start:end] for start, end in passage.leads]


def test_a_row_is_one_passage_under_its_caption_and_header():
    doc = document(STATEMENT)
    assert row(doc, "(2,100)") == (
        "Cost of sales, Acme Inc. Division | (2,100) | (1,900)",
        ["STATEMENTS OF INCOME\n(in millions, except per share data)", "| Year ended | Year ended\n| 2025 | 2024"],
    )
    basic = doc.passage_at(STATEMENT.index("basic"))
    table = doc.table_of(basic)
    assert (len(table.rows), table.scale, doc.words(*table.units)) == (4, 10**6, "(in millions, except per share data)")
    assert "Earnings per share" in basic.topic
    assert [doc.table_of(doc.passages[at]) for at in (0, -1)] == [None, None]


@pytest.mark.parametrize(
    ("top", "scale"),
    [
        ("The fees are these (dollars in thousands):\n\nItem | 2025", 1000),
        ("Item | £'000", 1000),
        ("Item | Fee ($m)", 10**6),
        ("(Millions) | 2025", 10**6),
        ("Item | 2025\n(In billions)", 10**9),
        ("单位：万元\n项目 | 金额", 10**4),
        ("Fees for orders over $5 million or 10,000 units:\n\nItem | Fee", 1),
        ("Item | Fee", 1),
    ],
)
def test_the_scale_comes_from_the_units_line(top, scale):
    doc = document(f"{top}\nRye | 12\nOats | 14\n")
    (table,) = doc.tables
    assert (table.scale, [doc.words(*each) for each in table.rows]) == (scale, ["Rye | 12", "Oats | 14"])


@pytest.mark.parametrize(
    ("text", "leads"),
    [
        ("Landlord | Acme Ltd\nTenant | Birch Ltd\nUse | HERE", []),
        ("Rye | 12 | 13\nOats | HERE | 14", []),
        ("Task | Owner | When\nMill | Acme | daily\nBake | HERE | weekly", ["Task | Owner | When"]),
        ("Crop | Fee | Tax\nRye | none | none\nOats | 3 | 4\nHERE | 5 | 6", ["Crop | Fee | Tax"]),
        ("Goods | Goods | Sum\nCrop | Term | Fee\nHERE | 4 days | 5", ["Goods | Goods | Sum\nCrop | Term | Fee"]),
        ("Crop | Term | Fee\n| | $\nHERE | 4 days | 5", ["Crop | Term | Fee\n| | $"]),
        ("Item | MAY 31, 2021 | 2015 Cost | 12/14\nHERE | 4 | 5 | 6", ["Item | MAY 31, 2021 | 2015 Cost | 12/14"]),
        ("Term | 12 months | 24 months\nHERE | $4 | $5", ["Term | 12 months | 24 months"]),
        ("| 10% | 25%\nHERE | 4 | 5", ["| 10% | 25%"]),
        ("Rye | 12 days | 24 days\nHERE | 4 days | 5 days", []),
        ("|Crop|Fee|\n|---|--:|\n|HERE|dear|", ["|Crop|Fee|\n|---|--:|"]),
        ("Crop | Fee\nRye | 12\nDiscounts\nVolume | Rate\nHERE | 2%\nBulk | 3%", ["Discounts", "Volume | Rate"]),
        (
            "(In thousands)\n     2025     2024\nHERE....  $  1,200   (900)\nTax\t5\t6",
            ["(In thousands)", "2025     2024"],
        ),
        ("1.1   Terms     1\n1.2   HERE     2", []),
        ("Crop | Fee\nRye | 12\n\nHERE | 2%\nBulk | 3%", []),
    ],
)
def test_a_row_gets_its_own_header_or_none(text, leads):
    assert row(document(text), "HERE")[1] == leads


def test_a_second_table_on_a_sheet_has_its_own_header_of_two_rows():
    sheet = (
        "Crop,Term,Price\nRye,45 days,12\n,,\nOats,30 days,14\n,,\nRebates\n,2025,,2026,\nTier,H1,H2,H1,H2\nA,1,2,3,4\n"
    )
    doc = opened("csv", sheet.encode())
    assert row(doc, "Oats")[1] == ["Crop | Term | Price"]
    assert row(doc, "A | 1")[1] == ["Rebates", "| 2025 |  | 2026\nTier | H1 | H2 | H1 | H2"]
    assert cited(doc, "A | 1").pincite == "row 9"
