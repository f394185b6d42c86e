"""The folder of an adaptation: its record, a checkpoint while it runs, and then the model."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from pydantic import TypeAdapter

from pincite.evals.run import REPORTS
from pincite.pipeline import PinciteError
from pincite.pipeline.files import Outputs, make_private_folder, replacing
from pincite.pipeline.models.cutoffs import ADAPTATION_FILE
from pincite.readers.adaptation.recipe import Recipe

if TYPE_CHECKING:
    from pincite.readers.adaptation.trainer import Trainer, Weights
    from pincite.readers.adaptation.training import History

_CHECKPOINT, _CONFIG, _DRAFT = "checkpoint.pt", "config.json", ".model"


class ResultFolder:
    """It takes a folder that is empty, or holds a run of the same recipe. Any other needs `replace`."""

    def __init__(self, path: Path, recipe: Recipe, outputs: Outputs) -> None:
        self._path = path
        record, stated = path / ADAPTATION_FILE, json.dumps(asdict(recipe), indent=1).encode()
        if record.is_file() and record.read_bytes() == stated:
            return
        if files := [each for each in path.glob("*") if each.is_file()]:
            for file in files:
                outputs.check_place(file)
            outputs.require_replace(path, "holds another run" if record.exists() else "is not empty")
        try:
            make_private_folder(path)
        except OSError as error:
            raise PinciteError(f"{path}: {error.strerror}") from None
        for name in (_CONFIG, _CHECKPOINT, *REPORTS):
            (path / name).unlink(missing_ok=True)
        with outputs.writing(record) as draft:
            draft.write_bytes(stated)

    def finished_report(self) -> dict[str, Any] | None:
        report = self._path / REPORTS[0]
        is_finished = report.exists() and not (self._path / _CHECKPOINT).exists()
        return dict(json.loads(report.read_bytes())) if is_finished else None

    def resume(self, trainer: "Trainer") -> "tuple[History, Weights] | None":
        from pincite.readers.adaptation.training import History

        if not (self._path / _CHECKPOINT).exists():
            return None
        state = torch.load(self._path / _CHECKPOINT, map_location="cpu", weights_only=True)
        trainer.weights, trainer.optimizer_state = state["weights"], state["optimizer"]
        return TypeAdapter(History).validate_python(state["history"]), state["best"]

    def save_checkpoint(self, trainer: "Trainer", history: "History", best: "Weights") -> None:
        state = {"weights": trainer.weights, "optimizer": trainer.optimizer_state, "best": best}
        with replacing(self._path / _CHECKPOINT) as draft, draft.open("wb") as file:
            torch.save(state | {"history": asdict(history)}, file)

    def save_model(self, trainer: "Trainer") -> None:
        """Its configuration comes last, so that half a model does not load."""
        shutil.rmtree(draft := self._path / _DRAFT, ignore_errors=True)
        trainer.save(draft)
        for stale in self._path.glob("model*.safetensors*"):
            stale.unlink()
        for file in sorted(draft.iterdir(), key=lambda each: each.name == _CONFIG):
            file.replace(self._path / file.name)
        draft.rmdir()

    def finish(self) -> None:
        (self._path / _CHECKPOINT).unlink()
