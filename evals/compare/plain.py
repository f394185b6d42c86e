"""What a user would do without Pincite: the whole scope in one request, with no checks."""

from typing import Literal

from pincite.pipeline import Answer, Models
from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.answering.conclusion import conclude
from pincite.pipeline.answering.material import Material
from pincite.pipeline.answering.schema import Form, Said
from pincite.pipeline.core.evidence import Claim, Finding
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.storage.records import Record

INSTRUCTIONS = """Use only the numbered sentences. A later document may change an earlier one. Reply in JSON:
status: "answered", or "not_found" if the documents do not say.
statements: what the answer rests on, each {text, sentences}, under 1,000 characters in all.
answer: the result in few words, with "Yes" or "No" first if that is asked. For "which documents", their file names."""


class PlainReply(Form):
    status: Literal["answered", "not_found"]
    statements: tuple[Said, ...] = ()
    answer: str = ""


def read_plainly(question: Question, whole: Material, scope: list[Record], models: Models) -> Answer:
    ledger = Ledger(shown=whole.spans, mode="window", why="The plain arm reads everything once.")
    reply = Asker(models, ledger).ask(INSTRUCTIONS, prompts.asking(whole.text, question), PlainReply)
    claims = tuple(Claim(each.text, whole.numbered(each.sentences)) for each in reply.statements)
    found = Finding("answered", answer=reply.answer, claims=claims)
    return conclude(found if reply.status == "answered" else Finding("not_found"), question, ledger, scope, models)
