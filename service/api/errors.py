"""The one shape of every error."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from pincite.pipeline import (
    Decision,
    LibraryError,
    ModelUnavailable,
    PinciteError,
    ServerError,
    StaleDecision,
    WouldLoseDecisions,
)
from pincite.pipeline.errors import NotInLibrary
from pincite.service.matters.backend import Backend
from pincite.service.matters.jobs import log_failure
from pincite.service.matters.matter import Conflict, NotFound
from pincite.service.matters.queues import Busy, Cancelled
from pincite.service.matters.uploads import FileReport, NameTaken, RefusedUpload

_CODES = {
    400: "bad_request",
    401: "no_key",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    429: "busy",
    500: "internal",
    502: "model_server",
    503: "unavailable",
}
_STATUSES: list[tuple[type[Exception], int]] = [
    (NotFound, 404),
    (NotInLibrary, 404),
    (Conflict, 409),
    (NameTaken, 409),
    (Cancelled, 409),
    (StaleDecision, 409),
    (WouldLoseDecisions, 409),
    (Busy, 429),
    (ServerError, 502),
    (ModelUnavailable, 503),
    (LibraryError, 503),
    (PinciteError, 422),
]


class Problem(BaseModel):
    """`newer` comes with a refused decision: the one that stands on its cell.

    `files` come with a refused upload, and `loss` with a deletion that needs `force`.
    """

    code: str
    message: str
    newer: Decision | None = None
    files: list[FileReport] | None = None
    loss: str | None = None


class Error(BaseModel):
    error: Problem


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Error, "description": HTTPStatus(status).phrase} for status in _CODES if status != 405
}


def described(error: Exception, backend: Backend) -> tuple[int, dict[str, Any]]:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status = 422
        message = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    elif found := next((status for kind, status in _STATUSES if isinstance(error, kind)), None):
        status, message = found, backend.without_paths(str(error))
    else:
        log_failure(error)
        status = 500
        message = "something broke inside Pincite; its log says where"
    problem: dict[str, Any] = {"code": _CODES.get(status, "error"), "message": message}
    if isinstance(error, StaleDecision):
        problem |= {
            "message": message.replace("give --over ", "give over="),
            "newer": error.newer and asdict(error.newer),
        }
    elif isinstance(error, WouldLoseDecisions):
        problem |= {"message": f"{error.loss}; to go ahead, give force=true", "loss": error.loss}
    elif isinstance(error, RefusedUpload):
        problem["files"] = list(map(asdict, error.files))
    elif isinstance(error, Cancelled):
        problem["code"] = "cancelled"
    return status, {"error": problem}


def reply_to(error: Exception, backend: Backend) -> Response:
    status, body = described(error, backend)
    headers: Mapping[str, str] | None = getattr(error, "headers", None)
    if isinstance(error, Busy):
        headers = {"Retry-After": str(error.seconds)}
    return Response(json.dumps(body), status, headers, "application/json")


def install(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        return reply_to(error, request.app.state.backend)

    for kind in (HTTPException, RequestValidationError, PinciteError):
        app.add_exception_handler(kind, handle)
