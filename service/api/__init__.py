"""The HTTP API and the review page."""

import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Security
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from pincite.service.api import (
    answers,
    changes,
    contracts,
    documents,
    drafts,
    errors,
    jobs,
    keys,
    playbooks,
    questions,
    reports,
    reviews,
    status,
)
from pincite.service.api.guard import Guard
from pincite.service.api.metrics import Metrics, MetricsMiddleware
from pincite.service.matters.backend import Backend
from pincite.service.matters.jobs import Jobs
from pincite.service.matters.open_questions import OpenQuestions

_PAGE = Path(__file__).parents[1] / "page"
# Windows' registry often calls a script text/plain, and a browser then refuses to run it.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}


def create_app(backend: Backend, hosts: Sequence[str] = (), upload_bytes: int = 100 * 2**20) -> FastAPI:
    """`hosts` are the names that it may be reached by, beside loopback's."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        backend.start()
        app.state.jobs.start()
        yield
        app.state.jobs.close()
        backend.close()

    # No /docs page: it would load its scripts from elsewhere.
    app = FastAPI(
        title="Pincite",
        version=version("pincite"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=errors.RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend, app.state.jobs = backend, Jobs(backend)
    app.state.questions = OpenQuestions()
    app.state.metrics = Metrics(backend, app.state.jobs)
    keyed = APIRouter(dependencies=[Security(HTTPBearer(auto_error=False))])  # For the schema. The guard checks.
    keyed.include_router(status.keyed)
    keyed.include_router(keys.router)
    for part in (documents, contracts, questions, answers, playbooks, reviews, reports, drafts, jobs, changes):
        keyed.include_router(part.router, prefix="/api/matters/{matter}")
    app.include_router(status.public)
    app.include_router(keyed)
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.add_api_route("/", lambda: FileResponse(_PAGE / "index.html"), include_in_schema=False)
    app.mount("/page", StaticFiles(directory=_PAGE, follow_symlink=True))
    errors.install(app)
    app.add_middleware(Guard, backend=backend, hosts=hosts, upload_bytes=upload_bytes)
    app.add_middleware(MetricsMiddleware, metrics=app.state.metrics)
    return app
