"""Serves the manual on this machine only, and builds it again whenever a file that it is made from is saved."""

import mimetypes
import os
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tagsetc.building import Inputs, site_files
from tagsetc.compiler.driver import load
from tagsetc.errors import SpecError, TagsetcError
from tagsetc.pages import render
from tagsetc.paths import PathLike

_HOSTS = ("127.0.0.1", "localhost")
_PAUSE = 0.25
_RELOADER = """<script>
setInterval(() => fetch("/.version").then(reply => reply.text())
  .then(version => { if (version !== "%d") location.reload(); }, () => {}), 500);
</script>"""


class Preview:
    """`run` serves until `stop` is called. While the spec has mistakes, every page shows them."""

    def __init__(self, spec: PathLike, inputs: Inputs | None = None, port: int = 8000) -> None:
        self._spec, self._inputs = spec, inputs or Inputs()
        self._watched = {Path(spec), *map(Path, self._inputs.mappings)}
        self._state: tuple[int, dict[str, bytes], str] = (0, {}, "The site is being built.")
        self._stopped = threading.Event()
        try:
            self._server = ThreadingHTTPServer((_HOSTS[0], port), self._handler())
        except OSError as error:
            raise TagsetcError(f"cannot serve on port {port}: {error.strerror}; choose another with --port") from None

    @property
    def url(self) -> str:
        return f"http://{_HOSTS[0]}:{self._server.server_port}/"

    def run(self, on_build: Callable[[str], object] = lambda mistakes: None) -> None:
        """`on_build` is called after each build, with the mistakes if there were any."""
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        try:
            built_from: dict[Path, int] | None = None
            while not self._stopped.wait(_PAUSE * (built_from is not None)):
                if (stamps := self._stamps()) != built_from:
                    on_build(self._build())
                    built_from = self._stamps() | stamps
        finally:
            self._server.shutdown()
            self._server.server_close()

    def stop(self) -> None:
        self._stopped.set()

    def _stamps(self) -> dict[Path, int]:
        pages = [Path(folder, name) for folder, _, names in os.walk(self._inputs.pages or "") for name in names]
        return {path: path.stat().st_mtime_ns if path.exists() else 0 for path in [*self._watched, *pages]}

    def _build(self) -> str:
        version, files, mistakes = self._state[0] + 1, self._state[1], ""
        try:
            tagset = load(self._spec)
            self._watched |= {Path(source.path) for source in tagset.sources}
            files = site_files(tagset, self._inputs)
        except (TagsetcError, OSError) as error:
            mistakes = str(error)
            self._watched |= (
                {Path(found.span.source.path) for found in error.diagnostics} if isinstance(error, SpecError) else set()
            )
        self._state = version, files, mistakes
        return mistakes

    def _reply(self, name: str) -> bytes | None:
        version, files, mistakes = self._state
        if name == ".version":
            return str(version).encode()
        if not name.endswith(".html"):
            return files.get(name)
        page = render("mistakes.html", mistakes=mistakes).encode() if mistakes else files.get(name)
        return page and page.replace(b"</body>", (_RELOADER % version).encode() + b"</body>")

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        reply = self._reply

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                # A page from elsewhere can point its own host name at this machine, so the name is checked too.
                if self.headers.get("Host", "").rsplit(":", 1)[0] not in _HOSTS:
                    return self.send_error(403)
                name = unquote(urlsplit(self.path).path).lstrip("/") or "index.html"
                if (content := reply(name)) is None:
                    return self.send_error(404)
                self.send_response(200)
                self.send_header("Content-Type", f"{mimetypes.guess_type(name)[0] or 'text/plain'}; charset=utf-8")
                self.send_header("Content-Length", str(len(content)))
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(content)
                return None

            def log_message(self, *_: object, **__: object) -> None:
                """Requests are not worth a line each."""

        return Handler
