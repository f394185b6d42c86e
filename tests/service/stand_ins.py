"""A reader and a checker that need no model. They drive the real engine, so that the page has answers to show."""

import re
import threading

from pincite.readers.checker import Checker, Verdict
from pincite.readers.reading import Reading, Usage
from pincite.readers.window import Scaling
from pincite.retrievers.terms import terms
from tests.standins import light_models


class OverlapReader:
    """Picks the sentence that shares most words with the question, and answers with its last word."""

    longest = 100_000

    def __init__(self):
        self.may_read = threading.Event()
        self.may_read.set()

    def count(self, prompt):
        return len(prompt.request) // 4

    def cache_for(self, owner):
        pass

    def odds(self, prompts, replies):
        return [[0.99, 0.01]] * len(prompts)

    def read(self, prompts, allowance, on_progress=None):
        assert self.may_read.wait(60)
        return [Reading(_reply(each.request), True, Scaling("none", 1, self.longest), Usage()) for each in prompts]


def _reply(request):
    asked = set(terms(request.rpartition("Question: ")[2]))
    sentences = re.findall(r"(?m)^\[(\d+)] (.*)", request)
    shared, number, text = max(((len(asked & set(terms(t))), n, t) for n, t in sentences), default=(0, 0, ""))
    if shared < 2:
        return "Sentences: none"
    return f"Sentences: {number}\nAnswer: {_last_word(text)}"


def _last_word(text):
    return text.split()[-1].rstrip(".")


class AgreeableJudge:
    def odds(self, requests, replies):
        return [[0.0] if len(replies) == 1 else [1.0] + [0.0] * (len(replies) - 1)] * len(requests)

    def write(self, requests):
        return [None] * len(requests)


class PlainChecker(Checker):
    def kind(self, question):
        return "verdict" if question.startswith(("Is ", "Does ", "Must ")) else "name"

    def answerable(self, passages, question):
        return [float(len(set(terms(question)) & set(terms(passage))) >= 2) for passage in passages]

    def answer(self, material, question):
        return _last_word(material)

    def extract(self, passages, question):
        return list(map(_last_word, passages))

    def choose(self, passages, question, choices):
        return [[float(choice == _last_word(passage)) for choice in choices] for passage in passages]

    def judged(self, passages, question):
        return [Verdict(belief, 0) for belief in self.answerable(passages, question)]


def stand_in_models():
    models = light_models()
    vars(models).update(reader=OverlapReader(), checker=PlainChecker(AgreeableJudge()))
    models.settings = models.settings.model_copy(update={"reader_kind": "small"})
    models.name = lambda role: "stand-in"
    models.revision = lambda role: None
    return models
