"""Where `ask` puts the table of an answer across contracts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pincite.pipeline import Answer, Library, PinciteError, Playbook
from pincite.pipeline.files import Outputs
from pincite.pipeline.review.columns import check_playbook_file, keep_columns
from pincite.pipeline.review.exports import answer_table
from pincite.pipeline.review.exports.writing import check_destination
from pincite.service.cli.terminal import Terminal


@dataclass(frozen=True)
class TableFiles:
    output: tuple[Path, Outputs] | None
    keep_in: Path | None

    @classmethod
    def checked(
        cls, output: Path | None, keep_in: Path | None, library: Library, playbooks: Sequence[Playbook], replace: bool
    ) -> Self:
        if keep_in:
            check_playbook_file(keep_in)
        if not output:
            return cls(None, keep_in)
        outputs = library.outputs("ask", [file for playbook in playbooks for file in playbook.files], replace)
        check_destination(output, "table", answer_table.FORMATS, outputs)
        return cls((output, outputs), keep_in)

    def write(self, answer: Answer, terminal: Terminal) -> None:
        if not answer.table:
            raise PinciteError("nothing was written: only an answer for which each contract was read has a table")
        if self.output:
            answer_table.save(answer, *self.output)
            terminal.note(f"The table is written to {self.output[0]}.")
        if self.keep_in:
            titles = ", ".join(f'"{item.title}"' for item in keep_columns(answer.columns, self.keep_in))
            terminal.note(f"Added to {self.keep_in}: {titles}." if titles else f"{self.keep_in} has these columns.")
