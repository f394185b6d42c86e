"""Files to documents, the library, and the ways of answering. These names are the Python interface."""

from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.progress import Progress
from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.drafts.comparison import Change, Comparison
from pincite.pipeline.errors import (
    DoesNotFit,
    LibraryError,
    ModelUnavailable,
    PinciteError,
    ServerError,
    UnreadableFile,
    WouldLoseDecisions,
)
from pincite.pipeline.library import Library
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.review.calendar import Calendar, Deadline
from pincite.pipeline.review.decisions import Decision, StaleDecision
from pincite.pipeline.review.summary import Summary
from pincite.pipeline.review.table import Cell, Review
from pincite.pipeline.settings import Settings
from pincite.pipeline.storage.indexer import Added
from pincite.pipeline.storage.records import Record

__all__ = [
    "Added",
    "Answer",
    "Calendar",
    "Cell",
    "Change",
    "Citation",
    "Comparison",
    "Deadline",
    "Decision",
    "Document",
    "DoesNotFit",
    "Library",
    "LibraryError",
    "ModelUnavailable",
    "Models",
    "PinciteError",
    "Playbook",
    "Progress",
    "Record",
    "Review",
    "ServerError",
    "Settings",
    "Span",
    "StaleDecision",
    "Summary",
    "UnreadableFile",
    "WouldLoseDecisions",
]
