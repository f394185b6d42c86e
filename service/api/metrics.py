"""Metrics and the log. Both name a request by its route's name, never by its path or its body."""

import logging
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pincite.service.matters.backend import Backend
from pincite.service.matters.jobs import Jobs
from pincite.service.matters.queues import WorkQueue

_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 300)
_log = logging.getLogger("pincite")


class Metrics:
    def __init__(self, backend: Backend, jobs: Jobs) -> None:
        self.registry = own = CollectorRegistry()
        self.requests = Counter("pincite_requests", "Requests.", ["route", "status"], registry=own)
        self.seconds = Histogram("pincite_request_seconds", "Their time.", ["route"], buckets=_SECONDS, registry=own)
        self.answers = Counter("pincite_answers", "Answers to questions.", ["status", "mode"], registry=own)
        self._depths = Gauge("pincite_queue_depth", "Work that waits or runs.", ["lane"], registry=own)
        for queue in backend.queues:
            self._follow(queue)
        Gauge("pincite_jobs_open", "Unfinished jobs.", registry=own).set_function(lambda: len(jobs.unfinished()))
        ProcessCollector(registry=own)

    def _follow(self, queue: WorkQueue) -> None:
        self._depths.labels(queue.name).set_function(lambda: queue.depth)


class MetricsMiddleware:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        await self._app(scope, receive, sending)
        if scope["type"] == "http":
            route = getattr(scope.get("route"), "name", None) or "other"
            seconds = time.perf_counter() - started
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(seconds)
            routine = scope["method"] == "GET" and status < 400
            _log.log(logging.DEBUG if routine else logging.INFO, "%s %d %.2f s", route, status, seconds)
