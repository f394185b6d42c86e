"""Parsing amending instructions."""

import pytest

from pincite.pipeline.answering.small_reader.changes import is_accomplished, read_change


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("Section 3.2 is deleted in its entirety.", "delete"),
        ("Section 3.2 is deleted and replaced with: the Buyer may not assign.", "replace"),
        ("The fee is increased to $500.", "replace"),
        ("The fee is increased by $500.", "adjust"),
        ("The fee goes up by $500.", "adjust"),
        ("The fee may be increased by $500.", None),
        ("A request to add $500 was rejected.", None),
        ("The increase of $500 was cancelled.", "delete"),
        ("Where the Buyer pays early, the fee is reduced by 5%.", None),
        ("Except as amended here, Section 3.2 stands.", "mention"),
    ],
)
def test_only_a_change_that_is_made_counts(words, kind):
    change = read_change(words)
    assert (change and change.kind) == kind


@pytest.mark.parametrize(
    ("words", "clauses"),
    [
        ("Pursuant to Section 5 of the Agreement, Section 4 is hereby deleted.", "4"),
        ("Section 4 is deleted, and Section 5 remains in full force.", "4"),
        ("Section 4 is deleted and Sections 5 and 6 are renumbered accordingly.", "4"),
        ("Section 4 (No Fault Exit) is deleted and shall not apply.", "4"),
        ("Section 5 of Schedule B is deleted.", "Schedule B, 5"),
        ("Sections 4.1 through 4.3 are deleted.", "4.1;4.2;4.3"),
        ("The following sections are deleted: Section 4 and Section 6.", "4;6"),
    ],
)
def test_a_deletion_takes_the_clauses_that_it_means(words, clauses):
    change = read_change(words)
    assert (change.kind, ";".join(change.clauses)) == ("delete", clauses)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Customer data is deleted after 30 days.", False),
        ("The late fee of $50 is hereby deleted.", True),
        ("Section 4 is deleted.", True),
    ],
)
def test_a_contract_that_deletes_data_does_not_amend_itself(words, expected):
    assert is_accomplished(words, read_change(words)) == expected
