"""`pincite ask` with no question: one question after another, in one process."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pincite.service.cli.terminal import Terminal

_LEAVING = ("exit", "quit")


def converse(answer: Callable[[str], None], terminal: "Terminal") -> None:
    """A question that fails or is interrupted ends only itself. No history is saved: questions are confidential."""
    from pincite.pipeline import PinciteError

    if at_a_terminal := sys.stdin.isatty():
        with suppress(ImportError):  # Windows has none, and its console keeps a history itself.
            import readline  # noqa: F401
        terminal.note("Each question stands alone. The up arrow brings back earlier ones, and Ctrl-D ends.")
    while True:
        try:
            if (question := input("\n> " if at_a_terminal else "").strip()).lower() in _LEAVING:
                return
            if question:
                answer(question)
        except EOFError:
            return
        except KeyboardInterrupt:
            if not at_a_terminal:
                raise
        except PinciteError as error:
            if not at_a_terminal:
                raise
            terminal.note(f"Error: {error}")
        finally:
            terminal.close()
