from tests.samples import document


def test_a_numbered_list_ends_where_the_contracts_own_numbers_go_on():
    text = "3.5 The team consists of these people:\n\n1. Ann Lee, a chemist.\n\n3.6 The Buyer pays for all freight."
    assert [bool(passage.leads) for passage in document(text).passages] == [False, True, False]
