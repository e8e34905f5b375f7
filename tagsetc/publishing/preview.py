"""Serves the manual on this machine only, and builds it again whenever a file that it is made from is saved."""

import mimetypes
import os
import threading
from collections.abc import Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from tagsetc.common.errors import SpecError, TagsetcError
from tagsetc.common.pages import render
from tagsetc.common.paths import PathLike
from tagsetc.common.serving import MANUAL_HEADERS, POLICY, Server
from tagsetc.compiler.driver import load
from tagsetc.publishing.building import Inputs, site_files
from tagsetc.site.guides import LINKED_FILES

_PAUSE = 0.25
_VERSION = ".version"
_RELOADER = """<script>
setInterval(() => fetch("%s").then(reply => reply.text())
  .then(version => { if (version !== "%d") location.reload(); }, () => {}), 500);
</script>"""


def built_site(spec: PathLike, inputs: Inputs) -> tuple[dict[str, bytes], str, list[str]]:
    """The files of the manual, or else the mistakes; and the files of the spec, as far as they are known."""
    paths: list[str] = []
    try:
        paths = (tagset := load(spec)).paths
        return site_files(tagset, inputs), "", paths
    except (TagsetcError, OSError) as error:
        diagnostics = error.diagnostics if isinstance(error, SpecError) else ()
        return {}, str(error), [*paths, *(found.span.source.path for found in diagnostics)]


class LiveSite:
    """The manual as it was last built. Its open pages follow each new version, and show any mistakes."""

    def __init__(self, spec: PathLike, inputs: Inputs) -> None:
        self.spec, self.inputs = spec, inputs
        self._watched = {Path(spec), *map(Path, inputs.mappings)}
        self._built_from: dict[Path, int] | None = None
        self._state: tuple[int, dict[str, bytes], str] = (0, {}, "The site is being built.")

    def stamps(self) -> dict[Path, int]:
        pages = [Path(folder, name) for folder, _, names in os.walk(self.inputs.pages or "") for name in names]
        return {path: path.stat().st_mtime_ns if path.exists() else 0 for path in [*self._watched, *pages]}

    @property
    def is_outdated(self) -> bool:
        return self.stamps() != self._built_from

    def take(self, stamps: dict[Path, int], files: dict[str, bytes], mistakes: str, paths: list[str]) -> None:
        """What `built_site` gave, and the `stamps` from before it started."""
        self._watched.update(map(Path, paths))
        self._built_from = self.stamps() | stamps
        self._state = self._state[0] + 1, files or self._state[1], mistakes

    def response(self, name: str, root: str) -> Response:
        """`root` is the address of the site's folder. A page that is no longer there leads to the first."""
        (version, files, mistakes), name = self._state, name or "index.html"
        if name == _VERSION:
            return PlainTextResponse(str(version))
        content = files.get(name)
        headers = MANUAL_HEADERS
        if name.startswith(LINKED_FILES):
            headers = {"Content-Security-Policy": f"{POLICY}; script-src 'none'"}
        elif name.endswith(".html"):
            content = render("mistakes.html", mistakes=mistakes).encode() if mistakes else content
            if content is None:
                return RedirectResponse(root)
            content = content.replace(b"</body>", (_RELOADER % (root + _VERSION, version)).encode() + b"</body>")
        if content is None:
            return PlainTextResponse("There is no such file.", 404)
        return Response(content, headers=headers, media_type=mimetypes.guess_type(name)[0] or "text/plain")


class Preview:
    """`run` serves until `stop` is called. While the spec has mistakes, every page shows them."""

    def __init__(self, spec: PathLike, inputs: Inputs | None = None, port: int = 8000) -> None:
        self._site, self._stopped = LiveSite(spec, inputs or Inputs()), threading.Event()
        self._server = Server(Starlette(routes=[Route("/{name:path}", self._page)]), port, has_secret=False)

    @property
    def url(self) -> str:
        return self._server.url

    async def _page(self, request: Request) -> Response:
        return self._site.response(request.path_params["name"], "/")

    def run(self, on_build: Callable[[str], object] = lambda mistakes: None) -> None:
        """`on_build` is called after each build, with the mistakes if there were any."""
        (thread := threading.Thread(target=self._server.run, daemon=True)).start()
        site = self._site
        try:
            while not self._stopped.is_set():
                if site.is_outdated:
                    stamps, (files, mistakes, paths) = site.stamps(), built_site(site.spec, site.inputs)
                    site.take(stamps, files, mistakes, paths)
                    on_build(mistakes)
                self._stopped.wait(_PAUSE)
        finally:
            self._server.stop()
            thread.join()

    def stop(self) -> None:
        self._stopped.set()
