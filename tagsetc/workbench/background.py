"""Long work in other processes, so that no key waits for it."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, Generic, TypeVar

from tagsetc.common.errors import TagsetcError

R = TypeVar("R")
_NICENESS = 10


def _start() -> None:
    """It gives way to the server, and ends with it, however that ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()


class Worker:
    """One process, which starts when it is first needed."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._process = 0

    async def run(self, function: Callable[..., R], *arguments: Any) -> R:
        loop = asyncio.get_running_loop()
        try:
            if (pool := self._pool) is None:
                pool = self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start)
                self._process = await loop.run_in_executor(pool, os.getpid)
            return await loop.run_in_executor(pool, function, *arguments)
        except BrokenExecutor:
            self._pool = None
            raise TagsetcError("the work in the background was stopped, perhaps for lack of memory") from None

    def stop(self) -> None:
        for process in multiprocessing.active_children():
            if process.pid == self._process:
                process.kill()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


class Job(Generic[R]):
    """The last `result` of some work, or its `error`. It is done again when what it is about has changed."""

    def __init__(self, worker: Worker, on_end: Callable[[], None]) -> None:
        self.worker, self.on_end = worker, on_end
        self.result: R | None = None
        self.error = ""
        self.subject: Hashable = None
        self.task: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return self.task is not None and not self.task.done()

    def is_due(self, subject: Hashable) -> bool:
        return not self.is_running and subject != self.subject

    def start(self, subject: Hashable, function: Callable[..., R], *arguments: Any) -> None:
        self.subject, self.task = subject, asyncio.create_task(self._run(function, *arguments))

    async def _run(self, function: Callable[..., R], *arguments: Any) -> None:
        try:
            self.result, self.error = await self.worker.run(function, *arguments), ""
        except (TagsetcError, OSError) as error:
            self.result, self.error = None, str(error)
        self.on_end()
