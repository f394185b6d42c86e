"""Real model servers, each a process on loopback."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, ready="/health", seconds=60, **variables):
    """Gives the URL once the `ready` route answers."""
    url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + seconds
    with (
        tempfile.TemporaryFile() as log,
        psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT, env=os.environ | variables) as process,
    ):
        try:
            while not _answers(url + ready):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    pytest.fail(f"{command[0]} did not start:\n{log.read()[-3000:].decode(errors='replace')}")
                time.sleep(0.05)
            yield url
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in (*process.children(recursive=True), process):
                    with suppress(psutil.NoSuchProcess):
                        each.kill()


def _answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False
