"""A scripted capable reader, for tests of control flow and of code's checks."""

import json
import re

from pincite.pipeline import Settings
from pincite.pipeline.answering import prompts
from pincite.readers.reading import Reading, Usage
from pincite.readers.window import Scaling
from tests.standins import light_models

SENTENCE = re.compile(r"(?m)^\[(\d+)] (.*)")
SUPPORTED = {"supported": True}


class CapableReader:
    """`scripts` hold, by a prompt's instructions, a function of the request or a list of replies in turn.

    The last of a list is repeated. Under "sentences" or "superseded", words stand for the sentence that has them.
    """

    longest = 128_000

    def __init__(self):
        self.scripts = {
            prompts.CHECKING: [SUPPORTED],
            prompts.READING: [{"status": "not_found"}],
            prompts.PLANNING: [{}],
        }
        self.prompts = []

    def replies(self, *replies):
        self.scripts[prompts.READING] = replies[0] if callable(replies[0]) else list(replies)

    def checks(self, *checks):
        self.scripts[prompts.CHECKING] = list(checks)

    def plans(self, **plan):
        self.scripts[prompts.PLANNING] = [plan]

    def requests(self, instructions=prompts.READING):
        return [prompt.request for prompt in self.prompts if prompt.instructions == instructions]

    def count(self, prompt):
        return (len(prompt.instructions) + len(prompt.request)) // 4

    def read(self, asked, allowance, on_progress=None):
        self.prompts += asked
        usage = Usage(100, 0, 10, requests=1)
        return [Reading(self._reply(prompt), True, Scaling("none", 1, self.longest), usage) for prompt in asked]

    def cache_for(self, owner):
        pass

    def _reply(self, prompt):
        script = self.scripts[prompt.instructions]
        reply = script(prompt.request) if callable(script) else script.pop(0) if len(script) > 1 else script[0]
        return reply if isinstance(reply, str) else json.dumps(_numbered(reply, SENTENCE.findall(prompt.request)))


def _numbered(part, sentences, is_citation=False):
    if isinstance(part, dict):
        return {
            key: _numbered(each, sentences, key.endswith(("sentences", "superseded"))) for key, each in part.items()
        }
    if isinstance(part, list):
        return [_numbered(each, sentences, is_citation) for each in part]
    if is_citation and isinstance(part, str):
        return next((int(number) for number, text in sentences if part in text), 0)
    return part


def answered(answer, *cited, said=None, **fields):
    """A reply with one statement, which is the answer unless it is `said` otherwise."""
    statements = [{"text": said or answer, "sentences": list(cited)}]
    return {"status": "answered", "answer": answer, "statements": statements, **fields}


def capable_models(**settings):
    """Its `reader` is a CapableReader. No model is loaded."""
    models = light_models()
    models.settings = Settings(**models.settings.model_dump() | {"reader": "scripted"} | settings)
    vars(models).update(reader=CapableReader(), _window=CapableReader.longest)
    return models
