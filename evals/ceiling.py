"""The pipeline's ceiling: a stand-in reader gives each labelled answer. This is never the product's accuracy.

Usage: python -m pincite.evals.ceiling LABELLED_SET ANSWERS.jsonl

It also changes a figure, a unit, a party or a negation in each reply, and prints the share that the verifier stops.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations, product
from pathlib import Path

from pincite.evals.mutations import mutations
from pincite.pipeline import Answer, Library, Models, Settings
from pincite.pipeline.answering.small_reader.calculator import calculate
from pincite.pipeline.core.evidence import evidence_under
from pincite.pipeline.quantities import Incompatible, find_quantities
from pincite.pipeline.teaching.labelled import Case, read_labelled
from pincite.readers.reading import OnProgress, Prompt, Reading, Usage
from pincite.readers.window import Scaling

_SENTENCE = re.compile(r"(?m)^\[(\d+)] (.*)")
_SHAPES = ("{} + {}", "{} - {}", "{} * {}", "{} * {} * {}", "{} + {} * {}", "({} - {}) * {}", "{} + {} + {}")
_MAX_OPERANDS = 9


class StandIn:
    """Cites what it is shown of the labelled sentences. It is no help in searching: it rewords nothing."""

    longest = 128_000

    def __init__(self, case: Case, answer: str, labelled: set[str]) -> None:
        self._case, self._answer, self._labelled = case, answer, labelled

    def count(self, prompt: Prompt) -> int:
        return sum(len(message["content"]) for message in prompt.messages()) // 4

    def read(self, prompts: Sequence[Prompt], allowance: int, on_progress: OnProgress | None = None) -> list[Reading]:
        return [Reading(self._reply(each.request), True, Scaling("none", 1, self.longest), Usage()) for each in prompts]

    def odds(self, prompts: Sequence[Prompt], replies: Sequence[str]) -> list[list[float]]:
        said = "No" if self._answer.startswith("No") else "Yes"
        several = len({span.document for span in self._case.evidence}) > 1
        meant = (said, "Select" if self._selects else "Read", "Several" if several else "One")
        return [[float(reply in meant) for reply in replies] for _ in prompts]

    def cache_for(self, owner: str) -> None:
        """It keeps nothing."""

    @property
    def _selects(self) -> bool:
        return any(Path(name).stem in self._answer for name in self._case.documents)

    def _reply(self, request: str) -> str:
        if not (shown := _SENTENCE.findall(request)):
            return ""
        cited = {number: text for number, text in shown if text in self._labelled}
        if not cited:
            return "Sentences: none"
        if self._selects:
            return f"Sentences: {', '.join(cited)}\nAnswer: Yes"
        lines = [f"Calculation: {each}" for each in _workings(self._answer, [self._case.question, *cited.values()])]
        return "\n".join([f"Sentences: {', '.join(cited)}", *lines, f"Answer: {self._answer}"])


def _workings(answer: str, sources: Sequence[str]) -> list[str]:
    """Labels give a result but no expression, so one is searched for that leads to each new figure."""
    text = "\n".join(sources)
    known = find_quantities(text)
    operands = list(dict.fromkeys(text[each.start : each.end] for each in known))[:_MAX_OPERANDS]
    wanted = [each.quantity for each in find_quantities(answer)]
    wanted = [each for each in wanted if not any(each.equals(other.quantity) for other in known)]
    found = dict[str, str]()
    for quantity, shape in product(reversed(wanted), _SHAPES):
        for chosen in permutations(operands, shape.count("{}")) if str(quantity) not in found else ():
            with suppress(Incompatible):
                if calculate(shape.format(*chosen), text).result.equals(quantity):
                    found[str(quantity)] = shape.format(*chosen)
                    break
    return list(found.values())


def ask(library: Library, case: Case, reply: str) -> Answer:
    labelled = {e.own_words for span in case.evidence for e in evidence_under(library.document(span.document), span)}
    library.models.reader = StandIn(case, reply, labelled)
    return library.ask(case.question, documents=case.documents, choices=case.choices)


def measure(library: Library, cases: Sequence[Case], output: Path) -> dict[str, str]:
    """A change is counted only where the unchanged reply was let through, in the reader's own words."""
    tried, stopped = Counter[str](), Counter[str]()
    with output.open("x", encoding="utf-8") as rows:
        for case in cases:
            reply = case.answers[0] if case.answers else ""
            answer = ask(library, case, reply)
            print(json.dumps(answer.as_dict() | {"id": case.id}), file=rows, flush=True)
            if answer.answer != reply:
                continue
            for kind, changed in mutations(reply, library.document(case.evidence[0].document)):
                tried.update([kind, "all"])
                if ask(library, case, changed).answer != changed:
                    stopped.update([kind, "all"])
    return {kind: f"{stopped[kind]} of {count}" for kind, count in tried.items()}


def main(folder: str, output: str) -> None:
    labelled = read_labelled(folder)
    with Library(None, models=Models(Settings.load(reader="stand-in"))) as library:
        library.add(*labelled.files)
        print(json.dumps({"stopped": measure(library, labelled.cases, Path(output))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
