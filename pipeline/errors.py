"""Failures that a user can act on. Each message is one line that names the cause."""


class PinciteError(Exception):
    """The base of every error that Pincite raises on purpose."""


class UnreadableFile(PinciteError):
    """A file is empty, damaged, locked, too large or of an unsupported kind."""


class LibraryError(PinciteError):
    """The library is missing, too new, cannot be written, or was built with another embedder."""


class NotInLibrary(LibraryError):
    """No document has that name, or passes those filters."""


class WouldLoseDecisions(PinciteError):
    """A removal would delete reviewers' decisions, and was not forced."""

    def __init__(self, what: str, count: int) -> None:
        self.loss = f"{what} has {count:,} decision{'' if count == 1 else 's'}, which would be deleted with it"
        super().__init__(f"{self.loss}; to go ahead, give --force")


class ModelUnavailable(PinciteError):
    """A model can be neither found on disk nor downloaded, or does not load."""


class ServerError(PinciteError):
    """The model server failed one request, or gave a reply that cannot be trusted."""


class DoesNotFit(PinciteError):
    """A question or its material is longer than a model can read."""
