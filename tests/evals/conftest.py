import copy

import pytest

from pincite.readers.reading import Reading, Usage
from pincite.readers.window import Overflow, Scaling


class Scripted:
    """A reader whose reply is a function of the request. A token is a word."""

    def __init__(self, reply, longest=10**6):
        self.reply, self.longest, self.asked = reply, longest, []

    def count(self, prompt):
        return sum(len(message["content"].split()) for message in prompt.messages())

    def read(self, prompts, allowance, on_progress=None):
        if any(self.count(prompt) > self.longest for prompt in prompts):
            raise Overflow("too long")
        self.asked += prompts
        scaling = Scaling("none", 1, self.longest)
        return [Reading(self.reply(p.request), True, scaling, Usage(self.count(p), 0, 2, 0.5, 0.1)) for p in prompts]

    def cache_for(self, owner):
        pass


@pytest.fixture
def scripted(models):
    """The real retrieval models and checker, with a scripted reader."""

    def build(reply, **options):
        _ = models.embedder, models.reranker, models.checker
        changed = copy.copy(models)
        for cached in ("identity", "measured_length"):
            vars(changed).pop(cached, None)
        changed.reader = Scripted(reply, **options)
        return changed

    return build
