"""HTTP to a model server, with retries inside a time limit."""

import json
import random
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import httpx

Result = TypeVar("Result")
_PASSING = frozenset((408, 429, 500, 502, 503, 504))


class ServerFailed(Exception):
    """The server cannot be reached, refuses a request, or gives a reply that cannot be trusted."""


class Missing(ServerFailed):
    """The server has no such route."""


class TimedOut(ServerFailed):
    """The server was still at work on the reply when the time limit came."""


class _Interrupted(Exception):
    pass


class Connection:
    def __init__(self, url: str, seconds: float, key: str | None = None) -> None:
        self._seconds = seconds
        # Documents go to the named server alone: through no proxy, and after no redirect.
        self._client = httpx.Client(
            base_url=url.rstrip("/").removesuffix("/v1"),
            headers={"Authorization": f"Bearer {key}"} if key else None,
            transport=httpx.HTTPTransport(),
        )
        self._answered = False

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        return self._retrying(path, body, lambda response, _: json.loads(response.read()))

    def stream(self, path: str, body: dict[str, Any]) -> list[tuple[float, Any]]:
        """A whole reply's events, each with the time at which it came."""
        return self._retrying(path, body, lambda response, deadline: list(_events(response, deadline)))

    def _retrying(self, path: str, body: Any, consume: Callable[[httpx.Response, float], Result]) -> Result:
        deadline, pause = time.perf_counter() + self._seconds, 0.25
        while True:
            slow = False
            try:
                left = max(deadline - time.perf_counter(), 0.01)
                timeout = httpx.Timeout(left, connect=min(left, 10))
                with self._client.stream("POST" if body else "GET", path, json=body, timeout=timeout) as response:
                    self._answered = True
                    if response.is_success:
                        return consume(response, deadline)
                    said = " ".join(response.read()[:300].decode(errors="replace").split())
                    cause = f"{path} gave status {response.status_code}: {said}"
                    if response.status_code not in _PASSING:
                        raise (Missing if response.status_code in (404, 405) else ServerFailed)(cause)
                    if (asked := response.headers.get("Retry-After", "")).isdecimal():
                        pause = max(pause, int(asked))
            except (httpx.TransportError, _Interrupted) as error:
                cause = str(error) or type(error).__name__
                slow = isinstance(error, httpx.ReadTimeout | _Interrupted) and time.perf_counter() >= deadline
                if not self._answered:  # A wrong address is far likelier than a passing fault.
                    raise ServerFailed(f"it cannot be reached ({cause})") from None
            except ValueError:
                raise ServerFailed(f"{path} gave a reply that is not JSON") from None
            if time.perf_counter() + pause >= deadline:
                raise (TimedOut if slow else ServerFailed)(f"no reply within {self._seconds:g} seconds ({cause})")
            time.sleep(pause * random.uniform(0.8, 1))
            pause = min(2 * pause, 15)


def _events(response: httpx.Response, deadline: float) -> Iterator[tuple[float, Any]]:
    # Not iter_lines: it also breaks at U+2028, which JSON may hold.
    waiting = b""
    for chunk in response.iter_bytes():
        *lines, waiting = (waiting + chunk).split(b"\n")
        for data in (line[5:].strip() for line in lines if line.startswith(b"data:")):
            if data == b"[DONE]":
                return
            yield time.perf_counter(), json.loads(data)
        if time.perf_counter() > deadline:
            break
    raise _Interrupted("the reply broke off")
