"""What is installed on this machine, and what fits it."""

import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version

from pincite.evals.doctor.check import Check
from pincite.pipeline import Models, ModelUnavailable, Settings
from pincite.pipeline.documents.formats import libreoffice
from pincite.pipeline.documents.formats.pdf import ocr
from pincite.pipeline.models import Role
from pincite.pipeline.models.gpu_memory import profile_bytes
from pincite.pipeline.models.hub import is_on_disk
from pincite.pipeline.settings import PROFILES
from pincite.readers.hardware import best_dtype, cuda_memory, free_memory
from pincite.readers.memory import WORKSPACE_BYTES, CacheShape
from pincite.readers.reading import Prompt
from pincite.readers.window import Overflow
from pincite.retrievers.faiss_builds import installed_builds, mending_command

_GIB = 2**30
_CPU_PROFILE_BYTES = 4.2 * _GIB
_SERVED_WINDOW = 32_768
# Capable readers under their names in Ollama: the bytes of their four-bit weights, and their caches.
_SERVED = {
    "qwen3:8b": (5.2e9, CacheShape(8, 128, 36)),
    "gpt-oss:20b": (13.8e9, CacheShape(8, 64, 12, 12, 128)),
    "qwen3:32b": (20.2e9, CacheShape(8, 128, 64)),
}
_SERVE_ONE = "pincite doctor --server URL, with a reader on another machine"


def check_programs(settings: Settings) -> Iterator[Check]:
    yield Check("Pincite", f"{version('pincite')}, on Python {sys.version.split()[0]}")
    yield _tesseract(settings.ocr_languages)
    if program := libreoffice.program():
        yield Check("LibreOffice", program)
    else:
        install = _install("libreoffice-writer libreoffice-calc", "--cask libreoffice")
        yield Check("LibreOffice", "missing; only .doc, .rtf, .odt, .xls and .ods files need it", "advice", install)
    yield _faiss()


def check_machine(models: Models) -> Iterator[Check]:
    try:
        device = models.device
    except ModelUnavailable as error:
        yield Check("Device", str(error), "fault", "remove device from pincite.toml")
        return
    free, card = free_memory(device), cuda_memory(device)
    memory = f"{_gib(free)} free" + (f" on the card, and {_gib(free_memory('cpu'))} beside it" if card else "")
    yield Check("Device", f"{device}, with {memory}")
    yield Check("Profile", next(name for name, profile in PROFILES.items() if profile is models.profile))
    needs = {"the cpu profile": _CPU_PROFILE_BYTES}
    if card:
        needs["the gpu profile"] = profile_bytes(best_dtype(device).itemsize)
    for name, (weights, cache) in _SERVED.items():
        needs[f"{name} in Ollama"] = weights + cache.bytes(_SERVED_WINDOW) + WORKSPACE_BYTES
    for subject, fits in (("Fits here", True), ("Too large", False)):
        if listed := [f"{name} ({_gib(size)})" for name, size in needs.items() if (size <= free) == fits]:
            yield Check(subject, ", ".join(listed))


def check_models(models: Models) -> Iterator[Check]:
    yield _model(models, "embedder")
    yield _model(models, "reranker")
    if models.settings.server:
        return
    if not models.has_capable_reader:
        yield _model(models, "checker")
    yield _model(models, "reader")
    if is_on_disk(models.name("reader")):
        yield _embedded_reader(models)
    if not models.has_capable_reader:
        mend = "ollama pull qwen3:8b && pincite doctor --server http://127.0.0.1:11434 --reader qwen3:8b"
        yield Check("Kind of reader", "small: it finds the clauses, but leaves most answers to you", "advice", mend)


def _model(models: Models, role: Role) -> Check:
    name, subject = models.name(role), role.capitalize()
    if is_on_disk(name):
        return Check(subject, f"{name}, on disk")
    if name.startswith(("/", ".", "~")):
        return Check(subject, f"there is no folder {name}", "fault", f"give --{role} a model's folder or its name")
    if ":" in name:
        mend = f"pincite doctor --server http://127.0.0.1:11434 --{role} {name}"
        return Check(subject, f"{name} looks like a name in Ollama, but no server is set", "fault", mend)
    return Check(subject, f"{name}, to be downloaded when it is first needed")


def _embedded_reader(models: Models) -> Check:
    """It is loaded only if it fits."""
    name = models.name("reader")
    try:
        plan = models.plan(PROFILES["cpu"].prompt_budget // 4)
        if not plan.fits:
            return Check("Trial", f"with its weights loaded, {plan.problem}", "fault", _SERVE_ONE)
        models.reader.read([Prompt("Answer in one word.", "Is ice cold?", choices=("Yes", "No"))], 1)
    except (ModelUnavailable, Overflow) as error:
        return Check("Trial", str(error), "fault", f"name another reader, or fetch it again: hf download {name}")
    return Check("Trial", f"the reader loads and replies, and can hold {plan.runnable:,} tokens here")


def _tesseract(languages: str) -> Check:
    if not ocr.is_installed():
        return Check("Tesseract", "missing, so scans cannot be read", "fault", _install("tesseract-ocr", "tesseract"))
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, timeout=60)
    known = [each for each in listed.stdout.splitlines()[1:] if each != "osd"]
    if missing := [each for each in languages.split("+") if each not in known]:
        packages = " ".join(f"tesseract-ocr-{each.replace('_', '-')}" for each in missing)
        return Check("Tesseract", f"it lacks {', '.join(missing)}", "fault", _install(packages, "tesseract-lang"))
    return Check("Tesseract", f"reads {', '.join(known)}")


def _faiss() -> Check:
    builds = installed_builds()
    if command := mending_command(builds):
        return Check("FAISS", f"{' and '.join(builds)} overwrite each other", "fault", command)
    try:
        import faiss
    except ImportError as error:
        reinstall = f"pip install --force-reinstall {builds[0] if builds else 'faiss-cpu'}"
        return Check("FAISS", f"it does not load: {error}", "fault", reinstall)
    return Check("FAISS", f"{faiss.__version__}, on {'the GPU' if faiss.get_num_gpus() else 'the CPU'}")


def _install(debian: str, homebrew: str) -> str:
    return f"brew install {homebrew}" if sys.platform == "darwin" else f"sudo apt-get install {debian}"


def _gib(size: float) -> str:
    return f"{size / _GIB:.1f} GiB"
