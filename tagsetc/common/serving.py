"""A web server for one person on this machine, which pages from elsewhere can neither use nor frame."""

import secrets
import socket
from contextlib import suppress

import uvicorn
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagsetc.common.errors import TagsetcError

_ADDRESS = "127.0.0.1"
_SECRET = "secret"
# The editor makes its own styles and its worker. No page loads anything from another host.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
    "worker-src 'self' blob:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A manual is made to be opened without a server too, and has scripts in its pages.
MANUAL_HEADERS = {"Content-Security-Policy": f"{POLICY}; script-src 'self' 'unsafe-inline'"}
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_LONGEST_MESSAGE = 100_000


class Server:
    """It listens as soon as it is made; port 0 is any that is free. One that `has_secret` answers only to a browser
    that came by its `url`."""

    def __init__(self, app: ASGIApp, port: int, *, has_secret: bool) -> None:
        try:
            self._socket = socket.create_server((_ADDRESS, port))
        except OSError as error:
            reason = (error.strerror or "").partition(" (")[0].lower()
            raise TagsetcError(f"cannot serve on port {port}: {reason}; choose another with --port") from None
        # Otherwise a small reply waits for the answer to the one before.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, secret = self._socket.getsockname()[1], secrets.token_urlsafe(24) if has_secret else ""
        self.url = f"http://{_ADDRESS}:{port}/" + (f"?{_SECRET}={secret}" if secret else "")
        config = uvicorn.Config(
            _Guard(app, port, secret), log_level="error", ws="websockets-sansio", ws_max_size=_LONGEST_MESSAGE,
            ws_per_message_deflate=False, proxy_headers=False, timeout_graceful_shutdown=1, lifespan="on",
        )  # fmt: skip
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop` is called, or Ctrl-C is pressed."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


class _Guard:
    def __init__(self, app: ASGIApp, port: int, secret: str) -> None:
        self.app, self.secret, self.cookie = app, secret, f"tagsetc-{port}"
        self.hosts = [f"{name}:{port}" for name in (_ADDRESS, "localhost")]

    def _is_secret(self, text: str) -> bool:
        return bool(self.secret) and secrets.compare_digest(text.encode(), self.secret.encode())

    def _refusal(self, request: HTTPConnection) -> str:
        host = request.headers.get("host", "")
        # A page from elsewhere can point its own host name at this machine.
        if host not in self.hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This server answers only to its own pages."
        if not self.secret or self._is_secret(request.query_params.get(_SECRET, "")):
            return ""
        # A browser sends its cookie from the pages of other ports too.
        is_own = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if is_own and self._is_secret(request.cookies.get(self.cookie, "")):
            return ""
        return "Open the whole address that 'tagsetc open' printed, with the secret at its end."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if not refusal and self._is_secret(request.query_params.get(_SECRET, "")):
                    headers.append("Set-Cookie", f"{self.cookie}={self.secret}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        if not (refusal := self._refusal(request)):
            return await self.app(scope, receive, with_headers)
        if scope["type"] == "websocket":
            with suppress(OSError):
                await send({"type": "websocket.close", "code": 1008})
            return None
        return await PlainTextResponse(refusal, 403)(scope, receive, with_headers)
