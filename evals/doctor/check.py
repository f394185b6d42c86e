"""One line of the doctor's report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    """With `advice`, Pincite works but could do better. `mend` is what to run or set."""

    subject: str
    found: str
    state: Literal["ok", "advice", "fault"] = "ok"
    mend: str = ""
