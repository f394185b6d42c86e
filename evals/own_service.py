"""`pincite serve` in a process of its own, on loopback."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx

from pincite.pipeline.files import KEY_FILE

PINCITE = sys.executable, "-m", "pincite.service"
MATTER = "/api/matters/default"


@contextmanager
def own_service(
    folder: str | Path, options: Sequence[str] = (), cwd: Path | None = None
) -> Iterator[tuple[httpx.Client, subprocess.Popen[str]]]:
    command = [*PINCITE, "serve", "--port", "0", "--library", str(folder), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, cwd=cwd) as process:
        try:
            address = process.stdout.readline().split()[-1] if process.stdout else ""
            headers = {"Connection": "close", "Authorization": f"Bearer {Path(folder, KEY_FILE).read_text()}"}
            with httpx.Client(base_url=address, timeout=300, trust_env=False, headers=headers) as client:
                yield client, process
        finally:
            process.kill()
