"""The routes of the workbench, and its server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import rocher
from starlette.applications import Starlette
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from tagsetc.common import progress
from tagsetc.common.errors import TagsetcError
from tagsetc.common.paths import PathLike
from tagsetc.common.serving import Server
from tagsetc.project.settings import find_root
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.views import correct, manual, migration, overview, problems, search, spec, start, trouble

_VIEWS = (overview, start, spec, migration, problems, search, correct, manual, trouble)


def application(bench: Bench) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with progress.listening(bench.notify):
            tasks = [asyncio.create_task(work) for work in (bench.keep_saved(), bench.keep_learning())]
        yield
        for task in tasks:
            task.cancel()

    routes: list[BaseRoute] = [route for view in _VIEWS for route in view.ROUTES]
    routes.append(Mount("/static", StaticFiles(packages=[("tagsetc.workbench", "static"), ("tagsetc", "assets")])))
    routes.append(Mount("/editor", StaticFiles(directory=Path(rocher.path()).parent)))
    app = Starlette(routes=routes, lifespan=lifespan)
    app.state.bench = bench
    return app


class Workbench:
    """The project that a folder is in, or the folder itself, at `url`. `run` serves until `stop` is called."""

    def __init__(self, folder: PathLike = ".", port: int = 0, annotator: str = "") -> None:
        if not Path(folder).is_dir():
            raise TagsetcError(f"there is no folder {folder}")
        self._bench = Bench(find_root(folder) or Path(folder).resolve(), annotator)
        self._server = Server(application(self._bench), port, has_secret=True)
        with progress.listening(self._bench.notify):
            self._bench.follow_settings()

    @property
    def url(self) -> str:
        return self._server.url

    def run(self) -> None:
        try:
            with progress.watching(lambda *_: None):
                self._server.run()
        finally:
            self._bench.close()

    def stop(self) -> None:
        self._server.stop()
