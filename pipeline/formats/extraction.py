"""What every file reader takes and gives, and the limits that they share."""

from dataclasses import dataclass, field

from pincite.pipeline.source_map import SourceMap

MOST_BYTES = 500 * 2**20
MOST_PAGES = 20_000
MOST_CHARACTERS = 50_000_000
STRUCK = "[struck out: {}]"
TRACKED_CHANGES = "it has tracked changes, and is read as if all were accepted"


@dataclass(frozen=True)
class ReadOptions:
    password: str | None = None
    ocr_languages: str = "eng"


@dataclass(frozen=True)
class Extraction:
    """A file's text. `unread_pages` hold something that did not become text; `notes` say why."""

    text: str
    source_map: SourceMap = field(default_factory=SourceMap)
    unread_pages: tuple[int, ...] = ()
    tracked_changes: bool = False
    notes: tuple[str, ...] = ()
