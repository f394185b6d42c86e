"""Keep a reasoning model's thoughts out of its reply."""

import re
from dataclasses import replace

from pincite.readers.servers.server import Completion

# Some chat templates hold the opening tag themselves, so that the reply has only the closing one.
_THOUGHTS = re.compile(r".*?(</(?:\w+:)?think>|\[/THINK\])|\s*(<(?:\w+:)?think>|\[THINK\]).*", re.DOTALL)


def without_thoughts(completion: Completion) -> Completion:
    """For servers that leave them in the text."""
    if thoughts := _THOUGHTS.match(completion.text):
        return replace(completion, text=completion.text[thoughts.end() :], thought=True)
    return completion
