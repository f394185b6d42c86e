import copy
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from pincite.service.api import create_app
from pincite.service.matters.backend import Backend
from tests.service.calls import bearer


@contextmanager
def serving(folder, models, queue=8, **options):
    """A real server on loopback. The client is based at the default matter, and has the service's first key."""
    backend = Backend(folder, models, queue)
    app, listener = create_app(backend, **options), socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(
        uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1, timeout_keep_alive=600
        )
    )
    (thread := threading.Thread(target=server.run, args=([listener],))).start()
    root = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        with httpx.Client(base_url=f"{root}/api/matters/default", timeout=120, trust_env=False) as client:
            client.root, client.backend, client.app = root, backend, app
            client.headers.update(bearer(backend.first_key))
            while client.get(f"{root}/ready").status_code != 200:
                time.sleep(0.05)
            yield client
    finally:
        server.should_exit = True
        thread.join()
        for worker in [each for work_queue in backend.queues for each in work_queue.threads]:
            worker.join(120)  # Work in hand must not share the models with the next test.


@pytest.fixture
def serve(tmp_path, models):
    def start(chosen=None, **options):
        if chosen is None:
            _ = models.embedder, models.reranker, models.checker, models.reader
        return stack.enter_context(serving(tmp_path / "served", chosen or copy.copy(models), **options))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def api(serve):
    return serve()
