"""Failures that a user can act on. Each message is one line that names the cause."""


class PinciteError(Exception):
    """The base of every error that Pincite raises on purpose."""


class UnreadableFile(PinciteError):
    """A file is empty, damaged, locked, too large or of an unsupported kind."""


class LibraryError(PinciteError):
    """The library is missing, too new, built with another embedder, or lacks a named document."""


class ModelUnavailable(PinciteError):
    """A model can be neither found on disk nor downloaded, or does not load."""


class ServerError(PinciteError):
    """The model server failed one request, or gave a reply that cannot be trusted."""


class DoesNotFit(PinciteError):
    """A question or its material is longer than a model can read."""
