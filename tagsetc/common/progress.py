"""How work tells whoever started it what it does, and that it is getting on. The library itself prints nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Takes what is being done, how much of it is done, and how much there is (0 if that is unknown).
Listener = Callable[[str, int, int], None]

COMPILING = "Compiling the numeric kernels. Each is compiled once, on its first use; that can take a minute."

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_audience: ContextVar[Callable[[str], None] | None] = ContextVar("audience", default=None)


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Within the block, `listener(task, done, total)` is called as work goes on."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """Within the block, `listener(notice)` is told what was read, passed over, written or left out."""
    token = _audience.set(listener)
    try:
        yield
    finally:
        _audience.reset(token)


def notify(notice: str) -> None:
    if listener := _audience.get():
        listener(notice)


def only_compiling() -> Listener:
    """A listener for the parts of a larger task, whose own progress would only flicker."""
    outer = _listener.get()
    return lambda task, done, total: outer(task, done, total) if outer and task == COMPILING else None


def report(task: str, done: int = 0, total: int = 0) -> None:
    if listener := _listener.get():
        listener(task, done, total)
