"""Which builds of FAISS are installed. They all write the same folder, so a second one breaks the first."""

from importlib.metadata import distributions


def installed_builds() -> list[str]:
    names = {str(each.name).lower().replace("_", "-") for each in distributions()}
    return sorted(name for name in names if name.startswith(("faiss-cpu", "faiss-gpu")))


def mending_command(builds: list[str]) -> str | None:
    """What leaves only the GPU's build, if several are installed."""
    return f"pip uninstall -y {' '.join(builds)} && pip install {builds[-1]}" if len(builds) > 1 else None
