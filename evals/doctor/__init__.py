"""Check a setup. Nothing is downloaded, and no address is contacted but that of the server in the settings."""

from collections.abc import Iterator

from pincite.evals.doctor.check import Check
from pincite.evals.doctor.machine import check_machine, check_models, check_programs
from pincite.evals.doctor.server import check_server
from pincite.pipeline import Models

__all__ = ["Check", "examine"]


def examine(models: Models) -> Iterator[Check]:
    """The quick checks come first."""
    yield from check_programs(models.settings)
    for check in check_machine(models):
        yield check
        if check.state == "fault":  # The rest need the device.
            return
    yield from check_models(models)
    if models.settings.server:
        yield from check_server(models)
