"""A short value that the checker reads out of a few sentences."""

from collections.abc import Sequence

from pincite.pipeline.answering.small_reader.inquiry import Inquiry
from pincite.pipeline.answering.small_reader.material import in_context
from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.core.wording import is_circular, locate, mistakes_an_end, with_units


def extract(inquiry: Inquiry, evidence: Sequence[Evidence]) -> str | None:
    """The checker's answer, as the passages spell it."""
    asked = inquiry.question.text
    (said,) = inquiry.models.checker.extract([in_context(evidence)], asked)
    for each in evidence if said else ():
        spelled = locate(said or "", each.words)
        if spelled and not is_circular(spelled, asked) and not mistakes_an_end(spelled, asked, each.words):
            return with_units(spelled, each.words)
    return None
