"""What the pages of a running workbench share."""

import asyncio
import time
from pathlib import Path
from typing import Any

from starlette.websockets import WebSocket

from tagsetc.common.errors import SpecError, TagsetcError
from tagsetc.lsp.document import Document
from tagsetc.model.tagset import Tagset
from tagsetc.project.project import Project
from tagsetc.project.settings import FILE, Settings, read_settings
from tagsetc.project.shelf import Stamp, stamp_of
from tagsetc.publishing.preview import LiveSite
from tagsetc.workbench.background import Job, Worker
from tagsetc.workbench.correcting.desk import Desk
from tagsetc.workbench.correcting.learner import Learner

# The files are saved after a pause in the work. Saving a large one takes long, so that waits for a longer pause.
_SHORTEST_PAUSE, _LONGEST_PAUSE, _TOKENS_A_SECOND = 1.0, 20.0, 30_000
_TICK = 0.5
_MOST_NOTICES = 8


class Bench:
    """Without a `project`, there are no settings yet, or there is `trouble` with them or with the spec.
    `notices` wait for the next page. `n_results` counts the ends of work in the background, for pages that wait.
    `document` is the text in the editor, and `last_compiled` the last that had no mistakes."""

    def __init__(self, root: Path, annotator: str) -> None:
        self.root, self.annotator = root, annotator
        self.settings: Settings | None = None
        self.project: Project | None = None
        self.desk: Desk | None = None
        self.socket: WebSocket | None = None
        self.document: Document | None = None
        self.last_compiled: Tagset | None = None
        self.site: LiveSite | None = None
        self.trouble, self.notices, self.n_results = "", list[str](), 0
        self.trainer, self.checker, self.doubter = Worker(), Worker(), Worker()
        self.jobs: dict[str, Job[Any]] = {}
        self.site_lock = asyncio.Lock()
        self.last_used = time.monotonic()
        self._stamps: dict[str, Stamp] = {str(root / FILE): []}
        self._save_error = ""

    def notify(self, notice: str) -> None:
        if notice not in self.notices and not notice.startswith("Read "):
            self.notices = [*self.notices, notice][-_MOST_NOTICES:]

    def take_notices(self) -> list[str]:
        notices, self.notices = self.notices, []
        return notices

    def job(self, name: str, worker: Worker) -> Job[Any]:
        return self.jobs.setdefault(name, Job(worker, self._count_result))

    def _count_result(self) -> None:
        self.n_results += 1

    def follow_settings(self) -> None:
        """Opens the project again if its settings or its spec have changed."""
        if all(stamp_of(path) == stamp for path, stamp in self._stamps.items()):
            return
        self.save()
        earlier, settings, file = self.desk, self.settings, str(self.root / FILE)
        self.settings = self.project = self.desk = None
        self.trouble, self.jobs, self._stamps = "", {}, {file: stamp_of(file)}
        paths: list[str] = []
        try:
            if self._stamps[file]:
                self.settings = read_settings(self.root)
                paths.append(self.settings.spec)
                self.project = Project(self.settings, self.annotator)
                self.desk = Desk(self.project, Learner(self.project), earlier)
                paths += self.project.tagset.paths
        except (TagsetcError, OSError) as error:
            self.trouble = str(error)
            paths += (found.span.source.path for found in error.diagnostics) if isinstance(error, SpecError) else ()
        if self.trouble and not paths:
            # A file that the settings name may yet appear.
            paths.append(str(self.root))
        self._stamps |= {path: stamp_of(path) for path in paths}
        self.site = self.site if self.settings == settings else None
        self._count_result()

    def save(self) -> None:
        try:
            if self.project:
                self.project.save()
            self._save_error = ""
        except (TagsetcError, OSError) as error:
            if str(error) != self._save_error:
                self._save_error = str(error)
                self.notify(f"Your decisions are safe in the journal, but not in the corpus yet: {error}")

    def _is_time_to_save(self) -> bool:
        if self.project is None or not (pending := self.project.store.journal.pending):
            return False
        volumes = self.project.store.shelf.volumes
        n_tokens = sum(volumes[name].tokens.shape[1] for name in pending if name in volumes)
        pause = (
            _LONGEST_PAUSE if self._save_error else min(_LONGEST_PAUSE, _SHORTEST_PAUSE + n_tokens / _TOKENS_A_SECOND)
        )
        return time.monotonic() - self.last_used > pause

    async def keep_saved(self) -> None:
        while True:
            await asyncio.sleep(_TICK)
            if self._is_time_to_save():
                self.save()
                self.last_used = time.monotonic()

    async def keep_learning(self) -> None:
        while True:
            await asyncio.sleep(_TICK)
            if self.desk and self.socket and self.desk.learner.is_due:
                await self.desk.learner.learn(self.trainer)

    def close(self) -> None:
        for worker in (self.trainer, self.checker, self.doubter):
            worker.stop()
        if self.project:
            self.project.close()
