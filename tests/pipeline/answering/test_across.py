import json
import re

import pytest

from pincite.pipeline import Progress
from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.schema import Check, Plan, Reply, schema_of
from pincite.pipeline.answering.tabulation import Value
from tests.capable import answered
from tests.contracts import lease

LEASES = {
    "ash.txt": lease("Ash", "Rent is $900 per month.", "Notice is 90 days."),
    "box.txt": lease("Box", "Rent is $1,100 per month.", "Notice is 1 year."),
    "elm.txt": lease("Elm", "Rent is €700 per month.", "Notice is 2 months."),
    "fir.txt": lease("Fir", "Rent is $5,000 per year.", "Notice is 30 days."),
    "oak.txt": lease("Oak", "No clause is needed here."),
}
RENT = {"name": "rent", "question": "Rent?", "type": "money"}
NOTICE = {"name": "notice", "question": "Notice?", "type": "period"}


def read_the_value(request):
    subject = re.search(r"Question: In \S+ (\w+)", request)[1]
    stated = re.search(rf"{subject} is (.*)\.", request)
    return answered(stated[1], stated[0]) if stated else {"status": "not_found"}


@pytest.fixture
def leases(room):
    library, reader = room(LEASES)
    reader.replies(read_the_value)
    return library, reader


@pytest.mark.parametrize(
    ("result", "column", "expected"),
    [
        ("sum", RENT, "$2,000 per month; and apart from that, €700 per month; and apart from that, $5,000 per year"),
        ("highest", NOTICE, "box.txt: 1 year"),
        ("rank", NOTICE, "box.txt: 1 year; ash.txt: 90 days; elm.txt: 2 months; fir.txt: 30 days"),
        ("lowest", NOTICE, "fir.txt: 30 days"),
    ],
)
def test_code_does_the_arithmetic_and_never_mixes_currencies_or_periods(leases, result, column, expected):
    library, reader = leases
    reader.plans(columns=[column], result=result, result_column=column["name"])
    answer = library.ask("Across the leases?")
    assert answer.answer == expected and all("(whole)" in request for request in reader.requests())
    assert [(row.counts, bool(row.citations)) for row in answer.table] == [(True, True)] * 4 + [(False, False)]


def test_a_contract_that_cannot_be_settled_is_named_and_not_counted(leases):
    library, reader = leases
    conditions = [{"column": "notice", "test": ">=", "value": "60 days"}]
    reader.plans(columns=[NOTICE], conditions=conditions)
    answer = library.ask("Which need at least 60 days' notice?")
    assert answer.answer == "ash.txt; box.txt" and answer.table[2].counts is None
    assert answer.warnings == (
        "It could not be settled for elm.txt. Whether 2 months is >= 60 days depends on the calendar.",
    )
    reader.plans(columns=[NOTICE], conditions=conditions, result="count")
    assert library.ask("How many?").answer == "2, among the contracts that could be settled"


def test_two_conditions_and_a_lack(leases):
    library, reader = leases
    both = [
        {"column": "notice", "test": "<", "value": "6 months"},
        {"column": "rent", "test": "<", "value": "$1,000 per month"},
    ]
    reader.plans(columns=[NOTICE, RENT], conditions=both)
    assert library.ask("Which?").answer == "ash.txt"
    reader.plans(columns=[RENT], conditions=[{"column": "rent", "test": "not stated"}])
    answer = library.ask("Which lack a rent?")
    assert answer.answer == "oak.txt" and answer.citations[0].document == "oak.txt"


def test_one_unreadable_reply_leaves_its_contract_open_and_each_contracts_warnings_arrive(leases):
    library, reader = leases
    reader.replies(lambda request: "junk" if "In ash" in request else read_the_value(request) | {"silent": ["VAT"]})
    reader.plans(columns=[RENT], conditions=[{"column": "rent", "test": "stated"}])
    answer = library.ask("Which have a rent?")
    assert answer.answer == "box.txt; elm.txt; fir.txt" and "settled for ash.txt" in answer.warnings[0]
    assert "box.txt: The documents do not say: VAT" in answer.warnings
    assert "junk" not in f"{answer.warnings} {answer.table}"  # These are exported.


def test_a_plan_that_code_cannot_follow_needs_review(leases):
    library, reader = leases
    reader.plans(columns=[RENT], result="sum", result_column="price")
    assert library.ask("Total?").status == "needs_review" and not reader.requests()
    assert 'no column "price"' in reader.requests(prompts.PLANNING)[1]


def test_a_plan_that_leaves_contracts_out_says_so(leases):
    library, reader = leases
    reader.plans(documents=["ash.txt", "box.txt"], columns=[RENT], result="sum", result_column="rent")
    assert library.ask("Total?").warnings == ("Of 5 contracts, 3 were not read: elm.txt, fir.txt, oak.txt",)


@pytest.mark.parametrize(
    "plan",
    [
        {"columns": [RENT], "result": "count"},
        {"columns": [RENT | {"type": "yes/no"}]},
        {"columns": [RENT | {"question": ""}], "result_column": "rent"},
        {"columns": [RENT | {"question": "Rent? " * 400}], "result_column": "rent"},
        {"columns": [RENT | {"type": "yes/no"}], "conditions": [{"column": "rent", "test": ">", "value": "$5"}]},
        {"columns": [RENT], "result": "sum", "result_column": "rent", "documents": ["Ash", "Box"]},
    ],
)
def test_a_plan_that_would_count_the_wrong_contracts_needs_review(leases, plan):
    library, reader = leases
    reader.plans(**plan)
    assert library.ask("Which?").status == "needs_review" and not reader.requests()


def test_a_misnamed_contract_is_not_left_out_of_a_comparison(leases):
    library, reader = leases
    reader.plans(documents=["ash.txt", "the Fir lease"])
    reader.replies({"status": "not_found"})
    assert library.ask("Is Ash's notice longer than Fir's?").status == "not_found"
    assert "# fir.txt" in reader.requests()[-1]


def test_a_contract_that_was_not_read_is_not_listed_as_silent(leases):
    library, reader = leases
    reader.replies(lambda request: "junk" if "In ash" in request else read_the_value(request))
    reader.plans(columns=[RENT], result_column="rent")
    answer = library.ask("What is each rent?")
    assert "ash" not in answer.answer and "oak.txt: not stated" in answer.answer and "ash.txt" in answer.warnings[0]


def test_a_no_in_a_text_column_is_no_yes(leases):
    library, reader = leases
    reader.replies(lambda request: answered("Yes" if "In ash" in request else "No", "This Lease"))
    reader.plans(columns=[RENT | {"type": "text"}], conditions=[{"column": "rent", "test": "yes"}])
    assert library.ask("Which?").answer == "ash.txt"


def test_a_superseded_version_is_counted_only_by_name(leases):
    library, reader = leases
    library.add_bytes("ash-old.txt", lease("Ash", "Rent is $850 per month.").encode())
    library.set("ash-old.txt", status="superseded")
    reader.plans(columns=[RENT], result="sum", result_column="rent")
    answer = library.ask("Total?")
    assert answer.answer.startswith("$2,000 per month")
    assert answer.warnings == ("Drafts and superseded versions are not counted: ash-old.txt",)
    reader.plans(columns=[RENT], result="lowest", result_column="rent", documents=["ash.txt", "ash-old.txt"])
    assert library.ask("Which version is cheaper?").answer == "ash-old.txt: $850 per month"


def test_an_amendment_that_cannot_be_placed_is_no_contract_of_its_own(leases):
    library, reader = leases
    opening = "AMENDMENT\n\nThis Amendment is made on 5 June 2024 between Orla Estates Ltd and Ash Ltd"
    library.add_bytes("change.txt", f"{opening} to the Lease dated 9 May 2022.\n\nRent is $950 per month.".encode())
    reader.plans(columns=[RENT], conditions=[{"column": "rent", "test": "stated"}], result="count")
    answer = library.ask("How many have a rent?")
    assert answer.answer == "4" and "change.txt" in answer.warnings[0] and "$950" in reader.requests()[0]


def short_paper(title, clause):
    return f"{title}\n\nThis is made on 5 June 2024 between Orla Estates Ltd and Ash Ltd.\n\n{clause}".encode()


def test_a_letter_that_is_read_along_is_not_also_counted(leases):
    library, reader = leases
    library.add_bytes("letter.txt", short_paper("LETTER", "Rent is $900 per month."))
    reader.plans(columns=[RENT], result="sum", result_column="rent")
    answer = library.ask("Total?")
    assert answer.answer.startswith("$2,000 per month") and "# letter.txt" in reader.requests()[0]
    assert answer.warnings == (
        "Letters are read with the contracts of their parties, and are not counted by themselves: letter.txt",
    )
    library.set("letter.txt", amends="")
    assert library.ask("Total?").answer.startswith("$2,900 per month")


@pytest.mark.parametrize(("ashs_rent", "total", "counts"), [("$900", "$2,050", True), ("$50", "$1,150", None)])
def test_a_short_contract_of_the_same_parties_counts_once(leases, ashs_rent, total, counts):
    library, reader = leases
    library.add_bytes("parking.txt", short_paper("PARKING AGREEMENT", "Rent is $50 per month."))
    for_ash = answered(f"{ashs_rent} per month", f"Rent is {ashs_rent}")
    reader.replies(lambda request: for_ash if "In ash" in request else read_the_value(request))
    reader.plans(columns=[RENT], result="sum", result_column="rent")
    answer = library.ask("Total?")
    assert answer.answer.startswith(f"{total} per month")
    assert next(row.counts for row in answer.table if row.document == "parking.txt") is counts


def test_papers_past_those_that_are_read_along_are_named(leases):
    library, reader = leases
    for day in range(1, 14):
        letter = f"NOTE\n\nThis Note is made on {day} June 2024 between Orla Estates Ltd and Ash Ltd.\n\nKeys are held."
        library.add_bytes(f"note-{day}.txt", letter.encode())
    reader.plans(documents=["ash.txt"])
    reader.replies(answered("$900 per month", "Rent is"))
    assert any("were not read with it: note-1.txt" in each for each in library.ask("What is Ash's rent?").warnings)


@pytest.mark.parametrize(
    ("other", "expected"), [("1 month", "fir.txt: 30 days; oak.txt: 1 month"), ("5 weeks", "fir.txt: 30 days")]
)
def test_periods_whose_order_depends_on_the_calendar_are_both_given(leases, other, expected):
    library, reader = leases
    library.add_bytes("oak.txt", lease("Oak", f"Notice is {other}.").encode(), replace=True)
    reader.plans(columns=[NOTICE], result="lowest", result_column="notice")
    assert library.ask("The shortest?").answer == expected


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("$10 per user per month", "$900 per month", False),
        ("$900 semi-annually", "$900 per year", False),
        ("$900 every 3 months", "$900", False),
        ("$10 per calendar month plus VAT", "$900 monthly", True),
        ("$2 million per claim", "$900", True),
    ],
)
def test_only_like_rates_are_added_or_compared(one, other, is_alike):
    assert (Value.of(one, "money").basis == Value.of(other, "money").basis) == is_alike


class Heard(Progress):
    def __init__(self, stops_at=None):
        self.stages, self.counts, self.stops_at = [], [], stops_at

    def stage(self, mode, why):
        self.stages.append(why)

    def advance(self, task, done, total):
        if task == "Reading each contract":
            self.counts.append(done)
            if done == self.stops_at:
                raise KeyboardInterrupt


def test_it_says_how_many_readings_it_takes_and_goes_on_where_it_was_stopped(leases):
    library, reader = leases
    reader.plans(columns=[NOTICE, RENT], result="highest", result_column="notice")
    library.models.progress = first = Heard(stops_at=2)
    with pytest.raises(KeyboardInterrupt):
        library.ask("The longest?")
    library.models.progress = second = Heard()
    answer = library.ask("The longest?")
    assert first.stages == ["Each of 5 contracts is read whole. That takes 10 readings."]
    assert second.stages == ["For 5 contracts, 4 values are stored already. The rest take 6 readings."]
    assert (second.counts, len(reader.requests()), len(reader.requests(prompts.PLANNING))) == ([2, 3, 4, 5], 10, 1)
    again = library.ask("The longest?")
    assert (again.answer, again.table, again.statements) == ("box.txt: 1 year", answer.table, answer.statements)
    assert again.usage.requests == 0


def test_a_stored_reading_holds_for_one_day_and_one_file_and_goes_with_its_document(leases):
    library, reader = leases
    reader.plans(columns=[RENT], conditions=[{"column": "rent", "test": ">", "value": "$1,000 per month"}])
    library.ask("Which?", as_of="2025-01-01")
    library.add_bytes("ash.txt", lease("Ash", "Rent is $2,000 per month.").encode(), replace=True)
    assert library.ask("Which?", as_of="2025-01-01").answer == "ash.txt; box.txt" and len(reader.requests()) == 6
    library.ask("Which?", as_of="2025-01-02")
    assert len(reader.requests()) == 11
    library.remove("box.txt")
    with library.in_store() as store:
        assert "box.txt" not in store.written_since(0, 0) and "ash.txt" in store.written_since(0, 0)


def test_details_that_a_review_confirms_meanwhile_do_not_start_it_again(leases):
    library, reader = leases

    def reply(request):
        for name in LEASES:
            library.set(name, title=f"Lease {len(reader.prompts)}")
        return read_the_value(request)

    reader.plans(columns=[NOTICE], result="highest", result_column="notice")
    reader.replies(reply)
    assert library.ask("The longest?").answer == "box.txt: 1 year" and len(reader.requests()) == 5


def test_named_contracts_are_compared_in_one_reading(leases):
    library, reader = leases
    reader.plans(documents=["ash.txt", "fir.txt"])
    reader.replies(answered("Ash's is longer", "90 days", "30 days"))
    answer = library.ask("Is Ash's notice longer than Fir's?")
    (request,) = reader.requests()
    assert re.findall(r"(?m)^# (\w+)", request) == ["ash", "fir"] and answer.status == "answered"
    assert "oak.txt" in reader.requests(prompts.PLANNING)[0]


@pytest.mark.parametrize("form", [Reply, Check, Plan])
def test_schemas_are_strict(form):
    def objects(node):
        yield from [node] if "properties" in node else []
        for child in [*node.get("properties", {}).values(), *([node["items"]] if "items" in node else [])]:
            yield from objects(child)

    schema = schema_of(form)
    assert "$ref" not in schema
    for each in objects(json.loads(schema)):
        assert each["required"] == list(each["properties"]) and each["additionalProperties"] is False
