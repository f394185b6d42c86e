"""pdfium is not thread-safe, even across documents."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

PDFIUM = threading.Lock()


@contextmanager
def pdfium_released() -> Iterator[None]:
    """For slow work that the lock's holder does outside pdfium."""
    PDFIUM.release()
    try:
        yield
    finally:
        PDFIUM.acquire()
