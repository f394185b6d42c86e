"""Results and progress, printed for a person. A document's text is never markup or an escape."""

import re
import textwrap
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import progress as bars
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from pincite.pipeline.core.answer import Answer, Entry, TableRow
from pincite.pipeline.core.progress import Progress, duration
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.storage.records import Record
from pincite.readers.window import Scaling
from pincite.service.cli.estimates import Estimate

if TYPE_CHECKING:
    from pincite.pipeline.review.calendar import Calendar
    from pincite.pipeline.teaching.training import Teaching
    from pincite.readers.plan import Plan

_LOGGED_EVERY = 30  # Seconds.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_TURNS = {
    "search": "{0.question} {0.value}",
    "objection": "A check objects to the reader's draft. {0.remark}",
    "sweep": "{0.question}",
}
_HEADLINES = {
    "not_found": ("Not found", "bold"),
    "needs_review": ("Needs review", "bold yellow"),
    "conflict": ("Conflict", "bold yellow"),
    "error": ("Error", "bold red"),
}


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub("\ufffd", text), style)


class Terminal(Progress):
    """Results go to standard output; progress and notes go to standard error."""

    def __init__(self) -> None:
        self._out = Console(highlight=False)
        self._err = Console(stderr=True, highlight=False)
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.fields[left]}"),
            console=self._err,
            transient=True,
            redirect_stdout=False,
        )
        self._tasks: dict[str, bars.TaskID] = {}
        self._opened = self._logged = time.monotonic()
        self._estimates: dict[str, Estimate] = {}
        self._advancing = threading.Lock()
        self.shows_turns = False

    def note(self, message: str) -> None:
        self._err.print(plain(message), soft_wrap=True)

    def stage(self, mode: str, why: str) -> None:
        if self.shows_turns and mode != "rag":
            self._err.print(plain(why, "dim"), soft_wrap=True)

    def reading(self, passages: Sequence[Citation]) -> None:
        for each in passages if self.shows_turns else ():
            quote = " ".join(each.quote.split())
            self._err.print(plain(f"Best match, {each.document}, {each.pincite}: “{quote}”", "dim"), soft_wrap=True)

    def entered(self, entry: Entry) -> None:
        """The steps on the way. Findings are left to the answer."""
        if self.shows_turns and entry.kind in _TURNS:
            self._err.print(plain(_TURNS[entry.kind].format(entry), "dim"), soft_wrap=True)

    def advance(self, task: str, done: int, total: int) -> None:
        with self._advancing:
            self._advance(task, done, total)

    def _advance(self, task: str, done: int, total: int) -> None:
        now, estimate = time.monotonic(), self._estimates.setdefault(task, Estimate())
        estimate.update(now, done, total)
        left = "" if estimate.seconds_left is None else f"about {duration(estimate.seconds_left)} left"
        if done >= total:
            del self._estimates[task]
        if self._err.is_terminal:
            self._draw(task, done, total, left)
        elif done < total and now - self._logged >= _LOGGED_EVERY and task == next(iter(self._estimates)):
            self.note(", ".join(filter(None, (f"{task}: {done:,} of {total:,}", left))))  # Of the outermost task.
            self._logged = now

    def _draw(self, task: str, done: int, total: int, left: str) -> None:
        if done < total and task not in self._tasks:
            self._tasks[task] = self._bars.add_task(plain(task).plain, total=total, completed=done, left=left)
            self._bars.start()
        elif done < total:
            self._bars.update(self._tasks[task], completed=done, left=left)
        elif task in self._tasks:
            self._bars.remove_task(self._tasks.pop(task))
            if not self._tasks:
                self._bars.stop()

    def summary(self, counts: Counter[str], output: Path) -> None:
        said = ", ".join(f"{count} {status}" for status, count in counts.most_common())
        self.line(f"{said}. Written to {output}. It took {duration(time.monotonic() - self._opened)}.")

    def calendar(self, calendar: "Calendar") -> None:
        for each in calendar.deadlines:
            self.line(", ".join(filter(None, (each.document, each.title))), "bold")
            said = f"{each.state.title()}: its term's last day is {each.ends}." if each.ends else each.reason
            self.line(f"  {said} Notice by {each.notice_by}." if each.notice_by else f"  {said}")
            for doubt in each.doubts:
                self.line(f"  To check: {doubt}", "yellow")
            places = dict.fromkeys(f"{cited.document}, {cited.pincite}" for cited in each.citations)
            for step in filter(None, (*each.working, "; ".join(places))):
                self.line(f"  {step}", "dim")

    def teaching(self, teaching: "Teaching") -> None:
        table = Table(box=None, pad_edge=False)
        for heading in ("Item", "Reviewed", "Present", "Precision", "Recall", "Missed", "To review"):
            table.add_column(heading, justify="left" if heading == "Item" else "right", overflow="fold")
        for each in (*teaching.items, teaching.overall):
            shares = (each.precision, each.recall, each.missed, each.to_review)
            figures = (str(each.documents), str(each.present), *("-" if s is None else f"{s:.2f}" for s in shares))
            style = "bold" if each is teaching.overall else ""
            table.add_row(plain(each.item if each.taught else f"{each.item} (not taught)"), *figures, style=style)
        self._out.print(table)

    def close(self) -> None:
        """Ends whatever was under way."""
        for task in list(self._estimates):
            self.advance(task, 1, 1)

    def line(self, text: str, style: str = "") -> None:
        self._out.print(plain(text, style), soft_wrap=True)

    def answer(self, answer: Answer, explain: bool = False) -> None:
        if answer.answer is not None:
            self.line(answer.answer, "bold green")
            if answer.reason:
                self.line(answer.reason)
        else:
            headline, style = _HEADLINES[answer.status]
            self._out.print(Text.assemble((f"{headline}. ", style), plain(answer.reason)))
        worded = [statement for statement in answer.statements if not statement.is_quoted]
        is_of_several = len({citation.document for citation in answer.citations}) > 1
        for statement in worded:
            places = dict.fromkeys(
                f"{each.document}, {each.pincite}" if is_of_several else each.pincite for each in statement.citations
            )
            self._out.print(Text.assemble(plain(f"• {statement.text} "), plain(f"({'; '.join(places)})", "cyan")))
        if answer.table:
            self._out.print(_table(answer.table))
        self.quotes(answer.citations)
        if answer.nearest:
            self.line("\nNearest passages:")
            self.quotes(answer.nearest)
        if explain:
            self.line("")
            self._out.print(_ledger(answer))
        self.line("")
        for warning in answer.warnings:
            self._out.print(plain(f"Note: {warning}", "yellow"))
        self._out.print(plain(_how(answer), "dim"))

    def quotes(self, citations: Iterable[Citation]) -> None:
        for citation in citations:
            self.line("")
            heading = f" ({citation.heading})" if citation.heading and citation.place is None else ""
            self._out.print(Padding(plain(f"“{' '.join(citation.quote.split())}”"), (0, 2), expand=False))
            self.line(f"  — {citation.document}, {citation.pincite}{heading}{_status(citation)}", "cyan")

    def plan(self, plan: "Plan") -> None:
        load, shape = plan.load, plan.shape
        local = f" and {shape.local_layers} with a window of {shape.local_window:,}" if shape.local_layers else ""
        rows = {
            "Model": plan.model,
            "Load": f"{load.concurrency} x ({load.tokens:,} + {load.output:,}) tokens",
            "Trained length": f"{plan.trained:,}",
            "Declared length": f"{plan.declared:,}",
            "Runnable here": f"{plan.runnable:,}",
            "Effective length": {None: "not measured", 0: "none"}.get(plan.effective) or f"{plan.effective:,}",
            "Scaling": _scaling(plan.scaling) if plan.scaling else "none reaches this length",
            "KV cache": f"{_gib(plan.kv_bytes)} in {load.cache_type}",
            "": f"{shape.kv_heads} KV heads of {shape.head_size}, {shape.global_layers} global layers{local}",
            "Weights": _gib(plan.weight_bytes),
            "Workspace": _gib(plan.workspace_bytes),
            "Free memory": _gib(plan.free_bytes),
            "Fits here": "yes" if plan.fits else f"no: with the weights loaded, {plan.problem}",
        }
        for name, value in rows.items():
            self.line(f"{name:<18}{value}")
        if plan.vllm_command:
            self.line(f"\n{plan.vllm_command}")

    def documents(self, records: Sequence[Record]) -> None:
        table = Table(box=None, pad_edge=False)
        for heading in ("Name", "Size", "Title and parties", "Date"):
            table.add_column(heading, overflow="fold")
        for record in records:
            details = record.details
            about = plain("\n".join(filter(None, (details.title, "; ".join(details.parties)))))
            for note in (*details.notes, *(f"tag: {tag}" for tag in details.tags)):
                about.append_text(plain(f"\n{note}" if about else note, "yellow"))
            size = f"{details.pages:,} pp." if details.pages else f"{details.characters:,} chars"
            table.add_row(plain(record.name), size, about, plain(details.date or ""))
        self._out.print(table)


def _table(rows: Sequence[TableRow]) -> Table:
    table = Table(box=None, pad_edge=False, title=" ")
    for heading in ("Contract", *(each.name for each in rows[0].fields), "Counts"):
        table.add_column(plain(heading), overflow="fold")
    for row in rows:
        cells = (
            plain(each.text) + plain("".join(f" ({cited.pincite})" for cited in each.citations[:1]), "cyan")
            for each in row.fields
        )
        table.add_row(plain(row.document), *cells, {True: "yes", False: "no", None: "open"}[row.counts])
    return table


def _ledger(answer: Answer) -> Tree:
    """Each entry stands above those that it came from."""
    entries = {entry.id: entry for entry in answer.ledger}
    drawn = set[int]()

    def draw(parent: Tree, entry: Entry) -> None:
        if entry.id in drawn:
            parent.add(plain(f"[{entry.id}] see above", "dim"))
            return
        drawn.add(entry.id)
        equals = "= " if entry.kind == "calculation" and entry.value else ""
        label = plain(f"[{entry.id}] {entry.kind}: {entry.question} {equals}") + plain(entry.value or "", "bold")
        if entry.remark:
            label += plain(f"\n{entry.remark}", "italic")
        for citation in entry.citations:
            label += plain(f"\n{citation.document}, {citation.pincite}: ", "cyan")
            label += plain(textwrap.shorten(citation.quote, 110, placeholder=" …"), "dim")
        branch = parent.add(label)
        for source in entry.sources:
            draw(branch, entries[source])

    tree = Tree(plain(f"Ledger. {answer.mode_reason}", "bold"))
    for entry in reversed(answer.ledger):
        if entry.id not in drawn:
            draw(tree, entry)
    return tree


def _status(citation: Citation) -> str:
    return ", superseded" if citation.superseded else ""


def _gib(size: int) -> str:
    return f"{round(size / 2**30, 3):,g} GiB"


def _scaling(scaling: Scaling) -> str:
    if scaling.factor is None:
        return f"server window {scaling.window:,} tokens"
    method = {"yarn": "YaRN", "ntk": "NTK"}.get(scaling.method, scaling.method)
    return method if method == "none" else f"{method} factor {scaling.factor:g}"


def _how(answer: Answer) -> str:
    coverage, scaling = answer.coverage, answer.scaling
    documents = "1 document" if coverage.documents == 1 else f"{coverage.documents:,} documents"
    parts = [
        *([f"as of {answer.as_of}"] if answer.as_of else []),
        f"{answer.mode} mode",
        f"searched {documents}, read {coverage.shown_characters:,} of {coverage.characters:,} characters",
    ]
    if scaling and scaling.method != "none":
        parts.append(_scaling(scaling))
    if (usage := answer.usage).prompt_tokens:
        parts.append(f"{usage.requests} request{'' if usage.requests == 1 else 's'}")
        parts.append(f"{usage.prompt_tokens:,} tokens in ({usage.cached_tokens:,} cached), {usage.output_tokens} out")
    return " · ".join([*parts, f"{answer.seconds:.0f} s"])
