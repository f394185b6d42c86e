import pytest

from pincite.pipeline import Answer, Library
from pincite.pipeline.answering.small_reader.answerer import SmallAnswerer
from tests.standins import light_models


@pytest.fixture
def checker(quick):
    return quick.models.checker


@pytest.fixture
def quick(monkeypatch):
    """A library with the real scorers and a scripted checker. Its `reading` is what the engine says of a candidate."""
    with Library("quick", models=light_models()) as library:
        library.reading, library.read = Answer(status="needs_review"), []
        monkeypatch.setattr(
            SmallAnswerer,
            "second_opinion",
            lambda _, question, spans: library.read.append(question.text) or library.reading,
        )
        yield library
