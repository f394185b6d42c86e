import re

import pytest

from pincite.readers.reading import Reading, Usage
from pincite.readers.window import Scaling

SENTENCE = re.compile(r"(?m)^\[(\d+)] (.*)")


class ScriptedReader:
    """Replies by a script, in which {some words} stands for the number of the sentence that has them."""

    def __init__(self, models, monkeypatch):
        self.prompts, self.yes, self.silent, self.rewording = [], 0.5, False, ""
        self.script = lambda sentences, question: "Sentences: none"
        monkeypatch.setattr(models.reader, "read", self._read)
        monkeypatch.setattr(models.reader, "odds", self._odds)

    def says(self, reply):
        def script(sentences, _):
            def number(words):
                return next((n for n, sentence in sentences.items() if words[1] in sentence), "none")

            return re.sub(r"\{(.+?)}", number, reply)

        self.script = script
        self.yes = 0.99 if "Answer: Yes" in reply else 0.01 if "Answer: No" in reply else 0.5

    def _read(self, prompts, *_):
        return [Reading(self._reply(p), True, Scaling("none", 1, 8192), Usage(100, 10, 2, 0.5)) for p in prompts]

    def _odds(self, prompts, replies):
        first = float(self.silent if replies[0] == "Silent" else self.yes)
        return [[first, 1 - first]] * len(prompts)

    def _reply(self, prompt):
        if not (sentences := dict(SENTENCE.findall(prompt.request))):
            return self.rewording
        self.prompts.append(prompt)
        return self.script(sentences, prompt.request.rpartition("Question: ")[2])


@pytest.fixture
def reader(models, monkeypatch):
    return ScriptedReader(models, monkeypatch)
