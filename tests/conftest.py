import pytest
from hypothesis import settings

from pincite.pipeline import Library, Models, Settings
from tests.samples import CONTRACT, SMALL_READER

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PINCITE_LIBRARY", raising=False)


@pytest.fixture(scope="session")
def models():
    """The `cpu` profile's real models, with the smallest reader."""
    return Models(Settings(profile="cpu", device="cpu", reader=SMALL_READER))


@pytest.fixture
def library(tmp_path, models):
    with Library(tmp_path / "library", models=models) as opened:
        yield opened


@pytest.fixture
def shelve(tmp_path, library):
    """Add texts to the library under the given file names."""

    def add(texts, **options):
        for name, text in texts.items():
            path = tmp_path / "files" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return library.add(tmp_path / "files", **options)

    return add


@pytest.fixture(scope="session")
def contract(models):
    """A library of the sample contract alone. Tests only read it."""
    with Library(None, models=models) as opened:
        opened.add(CONTRACT)
        yield opened
