"""What every request passes before a byte of its body is read. No route can be left out of it."""

import asyncio
import ipaddress
import re
from collections.abc import Sequence

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pincite.service.api.errors import reply_to
from pincite.service.matters.backend import Backend
from pincite.service.matters.keys import Grant
from pincite.service.matters.matter import NotFound

ANY_ADDRESS = "*"
_JSON_BYTES = 8 * 2**20
_PUBLIC = re.compile(r"/|/page/.*|/health|/ready|/openapi\.json")
_MATTER = re.compile(r"/api/matters/([^/]*)(/documents$)?")
_HOST = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?")
_POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    return host == "localhost" or bool((address := _address(host)) and address.is_loopback)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class Guard:
    def __init__(self, app: ASGIApp, backend: Backend, hosts: Sequence[str], upload_bytes: int) -> None:
        self._app = app
        self._backend = backend
        self._upload_bytes = upload_bytes
        self._hosts = {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        begun = False

        async def sending(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                begun = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            limit = await self._admit(scope, Headers(scope=scope))
            await self._app(scope, _limited(receive, limit), sending)
        except ClientDisconnect:
            return
        except Exception as error:
            reply = reply_to(error, self._backend)
            if not begun:
                await reply(scope, receive, sending)

    async def _admit(self, scope: Scope, headers: Headers) -> int:
        """Returns how large the body may be."""
        self._check_sender(scope, headers)
        if _PUBLIC.fullmatch(scope["path"]):
            return 0
        scheme, _, key = headers.get("authorization", "").partition(" ")
        key = key.strip() if scheme.lower() == "bearer" else ""
        grant: Grant | None = await asyncio.to_thread(self._backend.grant_for, key)
        if grant is None:
            raise HTTPException(401, "give a valid key, as Authorization: Bearer KEY", {"WWW-Authenticate": "Bearer"})
        scope.setdefault("state", {}).update(grant=grant, key=key)
        within = _MATTER.match(scope["path"])
        if within and not grant.covers(within[1]):
            raise NotFound("there is no such matter")  # The same as for one that does not exist.
        uploads = within and within[2] and scope["method"] == "POST" and grant.is_at_least("reviewer")
        if uploads:
            self._backend.indexing.require_room()
        limit = self._upload_bytes if uploads else _JSON_BYTES
        stated = headers.get("content-length", "")
        if stated.isdecimal() and (len(stated) > 15 or int(stated) > limit):
            raise _too_large(limit)
        return limit

    def _check_sender(self, scope: Scope, headers: Headers) -> None:
        """Another site's page can send a request here, or point its own name at this address."""
        host = headers.get("host", "").lower()
        name = (found[1] or found[2]) if (found := _HOST.fullmatch(host)) else ""
        if not (is_loopback(name) or name in self._hosts or (ANY_ADDRESS in self._hosts and _address(name))):
            raise HTTPException(403, "the service is not known by that host name; see --allow-host")
        foreign = headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}")
        if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and scope["path"] != "/"):
            raise HTTPException(403, "requests from other sites are refused")


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the request is past the limit of {limit / 2**20:g} MiB")


def _limited(receive: Receive, limit: int) -> Receive:
    received = 0

    async def receiving() -> Message:
        nonlocal received
        message = await receive()
        if (received := received + len(message.get("body", b""))) > limit:
            raise _too_large(limit)
        return message

    return receiving
