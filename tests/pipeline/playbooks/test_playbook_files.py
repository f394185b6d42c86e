import pytest
from openpyxl import Workbook

from pincite.pipeline import PinciteError, Playbook
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.flags import flag_for
from pincite.pipeline.playbooks.items import Item, Rule
from pincite.pipeline.playbooks.values import typed
from pincite.pipeline.playbooks.yaml_editing import with_items, with_taught, without_taught

START = "name: Ours\nitems:\n  - title: Term\n    question: How long is the term?\n"


def load(tmp_path, text, name="ours.yaml", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return Playbook.load(tmp_path / name)


def test_the_shipped_playbooks_load_by_name_and_survive_being_written_out():
    for name, count in (("commercial", 41), ("NDA", 17)):
        playbook = Playbook.load(name)
        assert len(playbook.items) == count
        assert "model-written" in playbook.text
        assert yaml_file.parse(yaml_file.dump(name, playbook.items), name).items == playbook.items


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("    typ: date\n", 'line 5: unknown key "typ"; did you mean "type"?'),
        ("    type: period\n", "line 5: type: Input should be"),
        ("    type: duration\n    rule:\n      at_most: ninety\n", 'line 6: rule: "ninety" is not a duration'),
        ("    type: date\n    rule: {at_most: 01/02/2026}\n", "is not a date with one reading"),
        ("    rule: {at_most: 3 days}\n", "line 5: rule: at_least and at_most go with"),
        ("    rule: mandatory\n", "line 5: rule: write required or forbidden"),
        ("    type: choice\n", "line 3: choices: an item of type choice needs two"),
        ("    examples:\n      - Fine.\n      - Term: two years\n", "line 7: examples: it should be text"),
        ("    examples:\n      maybe: [x]\n", '"maybe" is not an answer'),
        ("    question: Again?\n", 'line 5: "question" is given twice'),
        ("\ttype: date\n", "line 5: indent with spaces"),
        ("  - title: term\n    question: Why?\n", 'line 5: the title "term" is also on line 3'),
        ("  - title: Law\n", "line 5: question: it is missing"),
        ("  - title: Law\n    question: Law: which?\n", "line 6: mapping values are not allowed here; text with"),
        ("    examples: &a [x]\n    counter_examples: *a\n", "line 6: text that starts"),
        ("    examples: " + "[" * 5000, "line 5: it is nested too deeply"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, more, message):
    with pytest.raises(PinciteError) as refusal:
        load(tmp_path, START + more)
    assert message in str(refusal.value)


def test_a_playbook_may_be_typed_loosely(tmp_path):
    text = "- Title: No\r\n  Question: May the café sublet?\r\n  Type: Yes / No\r\n  Counter-examples: None such.\r\n  Rule: Required\r\n  Examples:\r\n    NO: It shall not sublet.\r\n"  # noqa: E501
    (item,) = load(tmp_path, text, encoding="utf-16").items
    assert (item.title, item.type, item.rule.required) == ("No", "yes/no", True)
    assert (item.examples, item.counter_examples) == ({"no": ("It shall not sublet.",)}, ("None such.",))


@pytest.mark.parametrize(
    "text", [START, "# Ours.\n- title: T\n  question: Why?\n", '{"items": [{"title": "T", "question": "Why?"}]}']
)
def test_naming_the_scorers_keeps_the_rest_of_the_file(text):
    named = with_taught(with_taught(text, "a.npz"), "b.npz")
    contents = yaml_file.parse(named, "")
    assert (contents.taught, contents.items) == ("b.npz", yaml_file.parse(text, "").items)
    assert text.count("#") == named.count("#")


def test_a_list_of_questions_is_a_playbook_in_any_format(tmp_path):
    questions = ["Which law governs?", "May the tenant, or its heirs, sublet?"]
    book = Workbook()
    for row in (["Lease checklist"], [], ["No.", "QUESTION"], *enumerate(questions, 1)):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    lists = [
        Playbook.load(tmp_path / "a.xlsx"),
        load(tmp_path, f"1. {questions[0]}\n\n2) {questions[1]}\n", "a.txt"),
        load(tmp_path, f"Question;Owner\n{questions[0]};Ann\n;\n{questions[1]};Bo\n", "a.csv", "utf-8-sig"),
        load(tmp_path, f'{questions[0]}\n"{questions[1]}"\n', "b.csv"),
    ]
    for playbook in lists:
        assert [(item.question, item.type) for item in playbook.items] == list(
            zip(questions, ["text", "yes/no"], strict=True)
        )


@pytest.mark.parametrize(
    ("kind", "said", "text"),
    [
        ("date", "the 1st day of May, 2006", "2006-05-01"),
        ("date", "01/02/2024", None),
        ("duration", "at least ninety (90) days", "90 days"),
        ("duration", "sixty (90) days", None),
        ("duration", "30 days or 2 months", None),
        ("money", "$1.5 million", "USD 1,500,000"),
        ("text", "the internal laws of the Commonwealth of Virginia", "Virginia"),
        ("text", "Delaware law", "Delaware"),
        ("text", "Supply Agreement", "Supply Agreement"),
    ],
)
def test_typed_values(kind, said, text):
    value = typed(kind, said)
    assert (value and value.text) == text


@pytest.mark.parametrize(
    ("kind", "rule", "status", "said", "level"),
    [
        ("clause", "required", "not_found", None, "breach"),
        ("clause", "required", "needs_review", None, "check"),
        ("clause", "forbidden", "answered", "Yes", "breach"),
        ("clause", "forbidden", "not_found", None, None),
        ("yes/no", "required", "answered", "No", "breach"),
        ("yes/no", "forbidden", "answered", "No", None),
        ("duration", {"at_most": "90 days"}, "answered", "6 months", "breach"),
        ("duration", {"at_most": "90 days"}, "answered", "3 months", "check"),
        ("duration", {"at_most": "1 year"}, "answered", "12 months", None),
        ("duration", {"at_most": "90 days"}, "answered", "as agreed", "check"),
        ("money", {"at_least": "$1,000"}, "answered", "€5,000", "check"),
        ("money", {"at_least": "$1,000"}, "answered", "USD 999", "breach"),
        ("date", {"at_least": "1 March 2025"}, "answered", "February 3, 2025", "breach"),
        ("text", {"one_of": ["Virginia"]}, "answered", "laws of the State of West Virginia", "breach"),
        ("text", {"one_of": ["New York"]}, "answered", "STATE OF NEW YORK", None),
        ("party", {"none_of": "Tern Ltd"}, "answered", "Orla Finch; Tern Ltd", "breach"),
    ],
)
def test_flags(kind, rule, status, said, level):
    flag = flag_for(Item(title="T", question="What?", type=kind, rule=rule), status, said and typed(kind, said))
    assert (flag and flag.level) == level


COMMENTED = """# Ann's list
name: Leases  # For the group
items:
  # Asked for by the bank
  - title: Pets   # Rare
    question: Are pets allowed?
    rule: {forbidden: true}  # Since May

  # From the insurer
  - title: Bees
    # Reworded twice
    question: "May bees be kept?"
    examples:
      # From the first lease
      - Bees may be kept.
      # From the second
      - Hives may stand.
# The end
"""


def test_comments_stay_with_what_they_are_about_when_items_are_edited_and_moved():
    pets, bees = yaml_file.parse(COMMENTED, "").items
    items = (
        bees.model_copy(update={"title": "No", "examples": {"yes": ("Hives may stand.", "Note: one hive.")}}),
        Item(title="1.10", question="Is there a lift?", rule=Rule(required=True)),
        pets.model_copy(update={"question": "Are cats allowed?", "rule": Rule(forbidden=True, severity="high")}),
    )
    edited = with_items(COMMENTED, "Leases", items)
    assert yaml_file.parse(edited, "").items == items
    assert edited.count("#") == COMMENTED.count("#") - 1  # That on the example which was taken out.
    assert "  # From the insurer\n  - title: No\n    # Reworded twice\n" in edited
    assert "  # Asked for by the bank\n  - title: Pets   # Rare\n" in edited


@pytest.mark.parametrize("text", [COMMENTED, COMMENTED.replace("\n", "\r\n"), "{items: [{title: A, question: B}]}\n"])
def test_the_authors_text_comes_back_as_it_was(text):
    assert without_taught(with_taught(text, "a.taught.npz")) == text
