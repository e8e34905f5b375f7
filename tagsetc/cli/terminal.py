"""What the commands print: results on standard output, and everything else on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tagsetc.common import progress
from tagsetc.common.wording import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 1.0
_LOG_INTERVAL = 5.0


def _safe(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def show(text: str, *, end: str = "\n") -> None:
    _display.close()
    sys.stdout.write(_safe(text) + end)


def show_exactly(text: str | bytes) -> None:
    """For output that programs read, and that has made its own text safe."""
    _display.close()
    if isinstance(text, bytes):
        sys.stdout.flush()
        sys.stdout.buffer.write(text)
    else:
        sys.stdout.write(text)


def say(text: str) -> None:
    _display.close()
    print(_safe(text), file=sys.stderr, flush=True)


class _Display:
    """A bar on a terminal, and a line now and then in a log. Quick work shows nothing."""

    def __init__(self) -> None:
        self.since = time.monotonic()
        self.bar: Progress | None = None

    def __call__(self, task: str, done: int, total: int) -> None:
        waited = time.monotonic() - self.since
        if task == progress.COMPILING:
            say(task)
        elif not sys.stderr.isatty():
            if waited > _LOG_INTERVAL:
                say(f"{task}: {min(1, done / total):.0%}" if total else f"{task}...")
        elif waited > _PATIENCE:
            if self.bar is None:
                from rich.console import Console
                from rich.progress import Progress

                self.bar = Progress(
                    console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
                )
                self.bar.start()
            for old in (old for old in self.bar.tasks if old.description != task):
                self.bar.remove_task(old.id)
            self.bar.update((self.bar.task_ids or [self.bar.add_task(task, total=total or None)])[0], completed=done)

    def close(self) -> None:
        if self.bar:
            self.bar.stop()
        self.bar, self.since = None, time.monotonic()


_display = _Display()


@contextmanager
def showing_progress() -> Iterator[None]:
    told: set[str] = set()

    def tell(notice: str) -> None:
        """A file that is read twice is mentioned once."""
        if notice not in told:
            told.add(notice)
            say(notice)

    try:
        with progress.watching(_display), progress.listening(tell):
            yield
    finally:
        _display.close()
