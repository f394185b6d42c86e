"""HTTP to a model server, with retries inside a time limit."""

import ipaddress
import json
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx

Result = TypeVar("Result")
Events = list[tuple[float, Any]]  # A streamed reply's parts, each with the time at which it came.
_PASSING = frozenset((408, 429, 500, 502, 503, 504))
_MOST_500S = 3  # That is also how a server says that its model does not load.


class ServerFailed(Exception):
    """The server cannot be reached, refuses a request, or gives a reply that cannot be trusted."""


class Refused(ServerFailed):
    """The server gave a status that asking again would not change."""

    def __init__(self, cause: str, status: int) -> None:
        super().__init__(cause)
        self.status = status


class TimedOut(ServerFailed):
    """The server was still at work on the reply when the time limit came."""


class _Interrupted(Exception):
    pass


def remote_host(url: str) -> str | None:
    """The URL's host, unless it is loopback. No name is looked up."""
    host = urlsplit(url).hostname or url
    try:
        return None if ipaddress.ip_address(host).is_loopback else host
    except ValueError:
        return None if host == "localhost" else host


class Connection:
    """Threads may share one."""

    def __init__(self, url: str, seconds: float, key: str | None = None) -> None:
        self._seconds = seconds
        # Documents go to the named server alone: through no proxy, and after no redirect.
        self._client = httpx.Client(
            base_url=url.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1"),
            headers={"Authorization": f"Bearer {key}"} if key else None,
            transport=httpx.HTTPTransport(),
        )
        self._answered = False
        self._in_flight: set[object] = set()

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        return self._retrying(path, body, lambda response, _: json.loads(response.read()))

    def probe(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """The reply of a route that only some servers have, or an empty one."""
        try:
            response = self._client.request("POST" if body else "GET", path, json=body, timeout=self._seconds)
            reply = response.json() if response.is_success else {}
        except (httpx.TransportError, ValueError):
            return {}
        return reply if isinstance(reply, dict) else {}

    def stream(self, path: str, body: dict[str, Any]) -> Events:
        """Server-sent events, up to "[DONE]"."""
        return self._retrying(path, body, lambda response, deadline: list(_events(response, deadline)))

    def stream_lines(self, path: str, body: dict[str, Any]) -> Events:
        """A JSON object on each line, up to the one that is "done" or an "error"."""
        return self._retrying(path, body, lambda response, deadline: list(_objects(response, deadline)))

    def _retrying(self, path: str, body: Any, consume: Callable[[httpx.Response, float], Result]) -> Result:
        deadline, pause = time.perf_counter() + self._seconds, 0.25
        statuses: list[int] = []
        while True:
            slow = gone = False
            try:
                with self._sending(path, body, deadline) as (response, latest):
                    self._answered = True
                    if response.is_success:
                        return consume(response, latest)
                    said = " ".join(response.read()[:300].decode(errors="replace").split())
                    cause = f"{path} gave status {response.status_code}: {said}"
                    if response.status_code == 401:
                        cause += "; an API key goes in PINCITE_SERVER_KEY"
                    statuses.append(response.status_code)
                    if response.status_code not in _PASSING or statuses.count(500) >= _MOST_500S:
                        raise Refused(cause, response.status_code)
                    if (asked := response.headers.get("Retry-After", "")).isdecimal():
                        pause = max(pause, int(asked))
            except (httpx.TransportError, _Interrupted) as error:
                cause = str(error) or type(error).__name__
                slow = isinstance(error, httpx.ReadTimeout | _Interrupted) and time.perf_counter() >= deadline
                gone = isinstance(error, httpx.ConnectError)
                if not self._answered:  # A wrong address is far likelier than a passing fault.
                    raise ServerFailed(f"it cannot be reached ({cause})") from None
            except ValueError:
                raise Refused(f"{path} gave a reply that is not JSON", 200) from None
            if time.perf_counter() + pause >= deadline:
                if gone:  # The other rows of a batch need not each wait as long.
                    self._answered = False
                raise (TimedOut if slow else ServerFailed)(f"no reply within {self._seconds:g} seconds ({cause})")
            time.sleep(pause * random.uniform(0.8, 1))
            pause = min(2 * pause, 15)

    @contextmanager
    def _sending(self, path: str, body: Any, deadline: float) -> Iterator[tuple[httpx.Response, float]]:
        """The server may queue this behind our other requests, so each of those adds its own time limit."""
        deadline += self._seconds * len(self._in_flight)
        left, ticket = max(deadline - time.perf_counter(), 0.01), object()
        self._in_flight.add(ticket)
        try:
            timeout = httpx.Timeout(left, connect=min(left, 10))
            with self._client.stream("POST" if body else "GET", path, json=body, timeout=timeout) as response:
                yield response, deadline
        finally:
            self._in_flight.remove(ticket)


def _events(response: httpx.Response, deadline: float) -> Iterator[tuple[float, Any]]:
    for data in (line[5:].strip() for line in _lines(response, deadline) if line.startswith(b"data:")):
        if data == b"[DONE]":
            return
        event = json.loads(data)
        yield time.perf_counter(), event
        if "error" in event:
            return


def _objects(response: httpx.Response, deadline: float) -> Iterator[tuple[float, Any]]:
    for event in map(json.loads, filter(bytes.strip, _lines(response, deadline))):
        yield time.perf_counter(), event
        if event.get("done") or "error" in event:
            return


def _lines(response: httpx.Response, deadline: float) -> Iterator[bytes]:
    """The caller stops at the reply's last line, so running out of lines is a fault."""
    # Not iter_lines: it also breaks at U+2028, which JSON may hold.
    waiting = b""
    for chunk in response.iter_bytes():
        *lines, waiting = (waiting + chunk).split(b"\n")
        yield from lines
        if time.perf_counter() > deadline:
            break
    if waiting.endswith((b"}", b"[DONE]")):
        yield waiting
    raise _Interrupted("the reply broke off")
