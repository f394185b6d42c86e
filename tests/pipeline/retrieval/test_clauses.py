from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.retrieval.clauses import gather_clauses
from tests.samples import document

ITEMS = "".join(f"({letter}) a report on each policy of class {letter};\n\n" for letter in "abcdefgh")
CONTRACT = document(f"1. The Agent shall send:\n\n{ITEMS}2. Late payments bear interest at two percent a month.")


def gathered(room):
    ranked = [Evidence(CONTRACT, CONTRACT.passage_at(CONTRACT.text.index(each))) for each in ("class c", "Late")]
    return " ".join(each.own_words for excerpt in gather_clauses(ranked, room) for each in excerpt)


def test_a_list_is_gathered_whole_where_there_is_room():
    assert all(words in gathered(1_000) for words in ("shall send", "class a", "class h", "Late payments"))


def test_the_best_sentences_list_does_not_crowd_out_the_next_best():
    assert all(words in gathered(len(ITEMS) + 30) for words in ("shall send", "class c", "Late payments"))
