"""Find a model on disk, or download it and say so."""

from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import LocalEntryNotFoundError
from tqdm.asyncio import tqdm_asyncio

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.errors import ModelUnavailable
from pincite.pipeline.settings import PINNED

# Safetensors only: the older weight format is a pickle, which can run code.
_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"],
    "ignore_patterns": ["onnx/*", "openvino/*", "runs/*"],
}


def model_folder(name: str, progress: Progress) -> Path:
    """A complete copy on disk is used without asking the network anything."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    try:
        return _on_disk(name) or _download(name, progress)
    except Exception as error:
        raise _unavailable(name, error) from error


def is_on_disk(name: str) -> bool:
    """The network is not asked."""
    try:
        return Path(name).expanduser().is_dir() or _on_disk(name) is not None
    except ValueError:  # No model on the hub has such a name.
        return False


def config_folder(name: str) -> Path:
    """A folder with the model's config.json. No weights are fetched."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    try:
        held = _held_config(name) or huggingface_hub.hf_hub_download(name, "config.json", revision=PINNED.get(name))
        return Path(held).parent
    except Exception as error:
        raise _unavailable(name, error) from error


def revision(name: str) -> str | None:
    """The commit of a pinned or downloaded model. A local folder has none."""
    if name in PINNED:
        return PINNED[name]
    try:
        held = _held_config(name)
    except ValueError:
        return None
    return Path(held).parent.name if held else None


def _held_config(name: str) -> str | None:
    held = huggingface_hub.try_to_load_from_cache(name, "config.json", revision=PINNED.get(name))
    return held if isinstance(held, str) else None


def _snapshot(name: str, **options: Any) -> Any:
    return huggingface_hub.snapshot_download(name, revision=PINNED.get(name), **_FILES, **options)


def _unavailable(name: str, error: Exception) -> ModelUnavailable:
    return ModelUnavailable(
        f"{name} is not a folder here and could not be downloaded from huggingface.co"
        f" ({type(error).__name__}); check the name and the connection, or name a local folder"
    )


def _on_disk(name: str) -> Path | None:
    try:
        folder = Path(_snapshot(name, local_files_only=True))
    except LocalEntryNotFoundError:
        return None
    shards = list(folder.glob("*.safetensors"))
    expected = shards[0].stem.rpartition("-of-")[2] if shards else ""
    whole = len(shards) >= (int(expected) if expected.isdigit() else 1)
    return folder if whole and (folder / "config.json").exists() else None


def _download(name: str, progress: Progress) -> Path:
    files = _snapshot(name, dry_run=True)
    size = sum(file.file_size or 0 for file in files if file.will_download)
    task = f"Downloading {name}"
    progress.note(f"{task} ({size / 1e6:,.0f} MB) from huggingface.co. This happens once.")

    class Relay(tqdm_asyncio):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            options["disable"] = False
            super().__init__(*args, **options)

        def display(self, *_: Any, **__: Any) -> None:
            if self.unit == "B":
                progress.advance(task, min(int(self.n), size - 1), size)

        def close(self) -> None:
            self.disable = True

    try:
        return Path(_snapshot(name, tqdm_class=Relay))
    finally:
        progress.advance(task, size, size)
