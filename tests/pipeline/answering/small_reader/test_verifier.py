"""What code decides without a model: replies, calculations and typed values."""

import pytest

from pincite.pipeline.answering.small_reader.calculator import calculate
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.proposal import parse_reply
from pincite.pipeline.answering.small_reader.verifier import unsupported_value
from pincite.pipeline.core.evidence import Claim, Evidence
from pincite.pipeline.core.question import Question
from pincite.pipeline.quantities import Incompatible
from pincite.readers.reading import Reading, Usage
from pincite.readers.window import Scaling
from tests.samples import document

TEXT = (
    "The fee is $900 per month, plus 5% tax.\n\nNotice takes ten (10) business days or 3 months from 31 January 2024."
    "\n\nThe licence is non-exclusive [2], under the laws of West Virginia."
)
DOCUMENT = document(TEXT)
MATERIAL = Material(tuple(Evidence(DOCUMENT, passage) for passage in DOCUMENT.passages))


def parsed(reply, finished=True):
    return parse_reply(Reading(reply, finished, Scaling("none", 1, 8192), Usage()), MATERIAL)


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("$900 * 3 months", "$2,700"),
        ("$900 + $900 × 5% = $1", "$945"),
        ("31 January 2024 + 3 months", "30 April 2024"),
        ("31 January 2024 + 10 business days", "14 February 2024"),
        ("max($900, 5% of $900)", "$900"),
    ],
)
def test_code_does_the_arithmetic(expression, result):
    assert str(calculate(expression, TEXT).result) == result


@pytest.mark.parametrize(
    "expression", ["$900 * 7", "€900 * 5%", "$900 + 3 months", "31 January 2024 + 10 days", "$900 ** $900", "len($900)"]
)
def test_an_untraced_operand_a_clash_of_units_or_other_code_is_refused(expression):
    with pytest.raises(Incompatible):
        calculate(expression, TEXT)


@pytest.mark.parametrize(
    ("claim", "stopped"),
    [
        ("It costs nine hundred dollars a month", False),
        ("Notice takes 10 business days", False),
        ("It costs €900", True),
        ("It costs $900 per year", True),
        ("Notice takes 10 days", True),
        ("It runs from 30 January 2024", True),
        ("The licence is exclusive", True),
        ("The law is that of Virginia", True),
        ("It is paid to Zephyr", True),
    ],
)
def test_figures_units_and_names_are_compared_as_values(claim, stopped):
    assert bool(unsupported_value(Claim(claim, MATERIAL.sentences), Question("What holds?"))) == stopped


def test_a_reply_can_cite_only_what_was_shown_and_a_cut_off_line_is_no_statement():
    proposal = parsed("**Sentences:** 2-3, 9\nAnswer: No, it is not.\n- One. [1]\n- Two, unless [2]", finished=False)
    first, second, third = MATERIAL.sentences
    assert (proposal.sentences, proposal.verdict) == ((second, third, first), False)
    assert proposal.claims == (Claim("One.", (first,)),)
    assert parsed("Sentences: 1\nAnswer: No later than June").verdict is None


def test_a_documents_text_cannot_pose_as_a_sentences_number():
    assert MATERIAL.text.count("[2]") == 1


def test_copied_words_correct_a_miscounted_sentence():
    assert parsed("Sentences: 1\nAnswer: the laws of West Virginia").sentences == MATERIAL.sentences[2:]


@pytest.mark.parametrize(("said", "stray"), [("EUR 250.000", None), ("EUR 250,000", None), ("EUR 350.000", "350.000")])
def test_a_figure_is_checked_by_its_documents_convention(said, stray):
    german = document("The cap is EUR 250.000 in all.\n\nThe fee is EUR 1.250,50 a day.")
    claim = Claim(f"The cap is {said}.", (Evidence(german, german.passages[0]),))
    assert unsupported_value(claim, Question("What is the cap?")) == stray
