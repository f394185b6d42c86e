"""HTTP to a model server, with retries inside a time limit."""

import ipaddress
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import httpx
from httpx_sse import EventSource, SSEError
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_before_delay, wait_random_exponential

from pincite.readers.callers import require_wanted
from pincite.readers.slots import report_overload, report_reply_begun

Result = TypeVar("Result")
Events = list[tuple[float, Any]]  # A streamed reply's parts, each with the time at which it came.
_PASSING = frozenset((408, 429, 500, 502, 503, 504))
_OVERLOADED = frozenset((429, 503))
_SLOW = 0.25  # Of the time limit. A server that takes longer to begin a reply has too much to do.
# A 500 is also how a server says that its model does not load, and Ollama breaks off when a model repeats itself.
_MOST_FAILURES = 3
_BACK_OFF = wait_random_exponential(multiplier=0.25, min=0.2, max=15)
_VERSIONED = re.compile(r"/v\d+(alpha|beta)?\d*(/|$)")


class ServerFailed(Exception):
    """The server cannot be reached, refuses a request, or gives a reply that cannot be trusted."""


class Refused(ServerFailed):
    """The server gave a status that asking again would not change."""

    def __init__(self, cause: str, status: int) -> None:
        super().__init__(cause)
        self.status = status


class TimedOut(ServerFailed):
    """The server was still at work on the reply when the time limit came."""


class _Passing(Exception):
    """A fault that asking again may mend. `retry_after` is the pause that the server asked for, in seconds."""

    def __init__(self, cause: str, retry_after: int = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class _BrokeOff(Exception):
    """The server ended its stream before the end of the reply."""


def remote_host(url: str) -> str | None:
    """The URL's host, unless it is loopback. No name is looked up."""
    host = urlsplit(url).hostname or url
    try:
        return None if ipaddress.ip_address(host).is_loopback else host
    except ValueError:
        return None if host == "localhost" else host


class Connection:
    """Threads may share one. A path that starts with "/v1/" goes to wherever this server has OpenAI's API."""

    def __init__(self, url: str, seconds: float, key: str | None = None) -> None:
        self._seconds = seconds
        self._given = httpx.URL(url)
        path = self._given.path.rstrip("/")
        self._api = path.removesuffix("/chat/completions")
        if not (self._api != path or self._given.query or _VERSIONED.search(path)):
            self._api += "/v1"
        # On Azure, the URL chooses the model.
        self.deployment = self._api.partition("/deployments/")[2] or None
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        if key and "api-version" in self._given.params:
            headers["api-key"] = key
        # Documents go to the named server alone: through no proxy, and after no redirect.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)  # The slots are the limit.
        self._client = httpx.Client(headers=headers, transport=httpx.HTTPTransport(limits=limits))
        self._answered = False
        self._in_flight: set[object] = set()

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        return self._retrying(path, body, lambda response: json.loads(response.read()))

    def probe(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """The reply of a route that only some servers have, or an empty one."""
        try:
            response = self._client.request(_method(body), self._url(path), json=body, timeout=self._seconds)
            reply = response.json() if response.is_success else {}
        except (httpx.TransportError, ValueError):
            return {}
        return reply if isinstance(reply, dict) else {}

    def stream(self, path: str, body: dict[str, Any]) -> Events:
        """Server-sent events, up to "[DONE]" or an "error"."""
        return self._retrying(path, body, _events)

    def stream_lines(self, path: str, body: dict[str, Any]) -> list[Any]:
        """A JSON object on each line, of which the last is "done" or an "error"."""
        return self._retrying(path, body, _objects)

    def _url(self, path: str) -> httpx.URL:
        asked = httpx.URL(path)
        base = self._api if path.startswith("/v1/") else self._api.removesuffix("/v1")
        return self._given.copy_with(path=base + asked.path.removeprefix("/v1")).copy_merge_params(asked.params)

    def _retrying(self, path: str, body: Any, consume: Callable[[httpx.Response], Result]) -> Result:
        deadline = time.perf_counter() + self._seconds
        retrying = Retrying(
            retry=retry_if_exception_type(_Passing), wait=_pause, stop=stop_before_delay(self._seconds), reraise=True
        )
        try:
            result: Result = retrying(self._attempt, path, body, consume, deadline, statuses=[])
            return result
        except _Passing as fault:
            if isinstance(fault.__cause__, httpx.ConnectError):  # The other rows of a batch need not each wait as long.
                self._answered = False
            kind = TimedOut if isinstance(fault.__cause__, httpx.ReadTimeout) else ServerFailed
            raise kind(f"no reply within {self._seconds:g} seconds ({fault})") from None

    def _attempt(
        self, path: str, body: Any, consume: Callable[[httpx.Response], Result], deadline: float, statuses: list[int]
    ) -> Result:
        require_wanted()
        try:
            with self._sending(path, body, deadline) as response:
                self._answered = True
                if response.is_success:
                    return consume(response)
                said = " ".join(response.read()[:300].decode(errors="replace").split())
        except (ValueError, SSEError):
            raise Refused(f"{path} gave a reply that is not JSON", 200) from None
        except _BrokeOff:
            statuses.append(200)
            if statuses.count(200) >= _MOST_FAILURES:
                raise Refused(f"its reply broke off {_MOST_FAILURES} times", 200) from None
            raise _Passing("the reply broke off") from None
        except httpx.TransportError as error:
            cause = str(error) or type(error).__name__
            if not self._answered:  # A wrong address is far likelier than a passing fault.
                raise ServerFailed(f"it cannot be reached ({cause})") from None
            if isinstance(error, httpx.ReadTimeout):
                report_overload()
            raise _Passing(cause) from error
        statuses.append(status := response.status_code)
        cause = f"{path} gave status {status}: {said}"
        if status == 401:
            cause += "; an API key goes in PINCITE_SERVER_KEY"
        if status not in _PASSING or statuses.count(500) >= _MOST_FAILURES:
            raise Refused(cause, status)
        if status in _OVERLOADED:
            report_overload()
        asked = response.headers.get("Retry-After", "")
        raise _Passing(cause, int(asked) if asked.isdecimal() else 0)

    @contextmanager
    def _sending(self, path: str, body: Any, deadline: float) -> Iterator[httpx.Response]:
        """The server may queue this behind our other requests, so each of those adds its own time limit."""
        deadline += self._seconds * len(self._in_flight)
        slow = time.perf_counter() + _SLOW * self._seconds
        left, ticket = max(deadline - time.perf_counter(), 0.01), object()
        self._in_flight.add(ticket)
        try:
            timeout = httpx.Timeout(left, connect=min(left, 10))
            with self._client.stream(_method(body), self._url(path), json=body, timeout=timeout) as response:
                chunks = cast(httpx.SyncByteStream, response.stream)
                response.stream = _Watched(chunks, deadline, slow, response.is_success)
                yield response
        finally:
            self._in_flight.remove(ticket)


class _Watched(httpx.SyncByteStream):
    """httpx limits the wait for each chunk, but not for the whole reply. A server drops a reply that we hang up on."""

    def __init__(self, chunks: httpx.SyncByteStream, deadline: float, slow: float, is_reply: bool) -> None:
        self._chunks, self._deadline, self._slow, self._is_reply = chunks, deadline, slow, is_reply

    def __iter__(self) -> Iterator[bytes]:
        for number, chunk in enumerate(self._chunks):
            require_wanted()
            if time.perf_counter() > self._deadline:
                raise httpx.ReadTimeout("the reply was not finished")
            if self._is_reply and not number:
                report_reply_begun()
                if time.perf_counter() > self._slow:
                    report_overload()
            yield chunk

    def close(self) -> None:
        self._chunks.close()


def _method(body: Any) -> str:
    return "POST" if body else "GET"


def _pause(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    return max(_BACK_OFF(state), fault.retry_after if isinstance(fault, _Passing) else 0)


def _events(response: httpx.Response) -> Events:
    events: Events = []
    for data in filter(None, (event.data for event in EventSource(response).iter_sse())):
        if data == "[DONE]":
            return events
        events.append((time.perf_counter(), event := json.loads(data)))
        if "error" in event:
            return events
    raise _BrokeOff if events else Refused("its reply is empty", 200)


def _objects(response: httpx.Response) -> list[Any]:
    objects = list(map(json.loads, response.read().splitlines()))
    if objects and (objects[-1].get("done") or "error" in objects[-1]):
        return objects
    raise _BrokeOff if objects else Refused("its reply is empty", 200)
