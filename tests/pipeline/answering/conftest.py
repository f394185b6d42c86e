import pytest

from pincite.pipeline import Library
from tests.capable import capable_models


@pytest.fixture
def room():
    """A library of these texts, with a scripted capable reader."""

    def shelve(texts, **settings):
        library = Library(None, models=capable_models(**settings))
        for name, text in texts.items():
            library.add_bytes(name, text.encode())
        return library, library.models.reader

    return shelve
