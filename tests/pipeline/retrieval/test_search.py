import pytest

from pincite.pipeline import Library
from pincite.pipeline.retrieval.catalogue import Catalogue
from pincite.pipeline.retrieval.routing import route
from tests.samples import agreement

NDA = "Non-Disclosure Agreement"
DOCUMENTS = {
    "a.txt": agreement(NDA, "Alder Foods Inc.", "Brill Packaging LLC", "Ohio"),
    "b.txt": agreement(
        NDA, "Corvid Marine Services Ltd", "Bank of Dunmore", "Texas", "3. Files may be sent in Marlin format."
    ),
    "c.txt": agreement("Office Lease", "Alder Foods Inc.", "Elm-Ridge Estates LLC", "Utah"),
    "west/Fenwick order 7.txt": agreement("Services Agreement", "Gable Works LLC", "Hythe Labs Inc.", "Iowa"),
    "e.txt": "采购合同\n\n甲方：北京星河科技有限公司\n乙方：上海云帆贸易有限公司\n\n第一条 违约金为十万元。\n",
    "f.txt": "采购合同\n\n甲方：深圳青松电子有限公司\n乙方：广州白鹭物流有限公司\n\n第一条 违约金为五万元。\n",
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("shelf")
    (folder / "west").mkdir()
    for name, text in DOCUMENTS.items():
        (folder / name).write_text(text, encoding="utf-8")
    with Library(None, models=models) as library:
        library.add(folder)
        yield library


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Consider Corvid's NDA; which law governs?", "Texas"),
        ("Which law governs the agreement between Brill Packaging and Alder Foods, Inc.?", "Ohio"),
        ("Which law, under the Bank of Dunmore's contract, governs?", "Texas"),
        ("which law governs the alder lease", "Utah"),
        ("Alder's NDA: governing law", "Ohio"),
        ("Which law governs our contract with CMS?", "Texas"),
        ("Which law governs Elmridge's agreement?", "Utah"),
        ("Which law governs the Fenwick contract?", "Iowa"),
        ("In Fenwick order 7.txt, which law governs?", "Iowa"),
        ("Which law governs Corvid's agreement?", "Texas"),
        ("For Hythe, which law governs?", "Iowa"),
        ("青松电子的合同违约金是多少？", "五万元"),
    ],
)
def test_the_named_document_is_the_only_one_searched(shelf, question, words):
    found = shelf.search(question)
    assert words in found[0].quote
    assert len({citation.document for citation in found}) == 1


@pytest.mark.parametrize(
    "question",
    [
        "Which law governs the Corvid NDA and the Gable agreement?",
        "Which law governs our contracts with Corvid and Gable?",
        "Which law governs the Corvid and Gable agreements?",
    ],
)
def test_two_named_documents_both_come_first(shelf, question):
    assert {citation.quote.split()[-1] for citation in shelf.search(question, limit=2)} == {"Texas.", "Iowa."}


@pytest.mark.parametrize(
    "question",
    [
        "Which law governs?",
        "Is there a Governing Law clause in the agreement?",
        "Apart from the Corvid NDA, which law governs?",
    ],
)
def test_a_question_that_names_none_searches_all(shelf, question):
    assert len({citation.document for citation in shelf.search(question, limit=4)}) == 4


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Which law governs Zephyr's NDA?", "Zephyr"),
        ("Which law governs the NDA between Alder Foods and Zephyr?", "Zephyr"),
        ("Which law governs the NDA between Alder Foods and Corvid Marine?", "No one document"),
        ("Which law governs the Corvid lease?", "no lease"),
        ("Which law governs Marlin's NDA?", "Marlin"),
        ("How long must Zephyr Corp keep information secret?", "Zephyr"),
        ("Which law governs z.pdf?", "z.pdf"),
    ],
)
def test_a_look_alike_never_answers(shelf, question, named):
    answer = shelf.ask(question)
    assert (answer.status, answer.answer) == ("needs_review", None)
    assert named in answer.reason
    assert answer.retrieved


@pytest.mark.parametrize(
    ("query", "clause"),
    [
        ("What does clause 2.3 say about payment of invoices?", "2.3"),
        ("§4.2(b)", "4.2(b)"),
        ("insurance of $250,000", "5.1"),
        ('interest on "payment in full"', "2.3"),
        ("What counts as a business day for delivering orders?", "1.2"),
    ],
)
def test_literals_match_exactly(contract, query, clause):
    assert contract.search(query)[0].clause == clause


@pytest.mark.parametrize(
    ("question", "left"),
    [
        ("Who can end Corvid's agreement for Cause?", "Who can end the agreement for Cause?"),
        ("Is Corvid's licence exclusive?", "Is the licence exclusive?"),
        ("What is Corvid's refund policy?", "What is the refund policy?"),
    ],
)
def test_routing_leaves_the_topic_in_the_question(shelf, question, left):
    found = route(question, Catalogue(shelf._session.store, shelf.list()))
    assert (found.question, found.warning) == (left, "")


def test_a_hit_brings_the_document_that_it_names(shelve, library):
    towns = {f"{n}.txt": f"Town {n}\n\nThe founder of this town was born in a mill in 18{n}." for n in range(10, 25)}
    shelve(
        towns
        | {
            "x.txt": "Larkspur Press\n\nLarkspur Press was founded by Ines Okoro.",
            "y.txt": "Ines Okoro\n\nShe is a native of Porto.",
        }
    )
    assert "y.txt" in [
        each.document for each in library.search("Where was the founder of Larkspur Press born?", limit=4)
    ]


def test_english_models_leave_chinese_to_its_words_and_cite_the_sentence(shelf):
    answer = shelf.ask("星河科技的违约金是多少？")
    assert "违约金为十万元。" in answer.citations[0].quote
    assert answer.usage.prompt_tokens == 0


@pytest.mark.parametrize("name", ["Vantongeren Global Business Services", "SWA"])
def test_a_document_is_found_by_one_rare_word_or_by_initials_deep_in_its_text(shelve, library, name):
    clauses = "".join(f"{number}. The recipient shall keep business records.\n\n" for number in range(1, 60))
    signed = "60. Send notices to Vantongeren, and copies to the Screen Writers Association."
    other = agreement(NDA, "Global Business Partners Inc.", "Brill Services LLC", "Ohio", "3. It has global effect.")
    shelve({"a.txt": other, "b.txt": f"{NDA}\n\n{clauses}{signed}"})
    assert {each.document for each in library.search(f"Consider {name}'s NDA; what must be kept?")} == {"b.txt"}
