"""How long work tells whoever started it that it is getting on. The library itself prints nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Takes what is being done, how much of it is done, and how much there is (0 if that is unknown).
Listener = Callable[[str, int, int], None]

COMPILING = "Compiling the numeric kernels. Each is compiled once, on its first use; that can take a minute."

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Within the block, `listener(task, done, total)` is called as work goes on."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def only_compiling() -> Listener:
    """A listener for the parts of a larger task, whose own progress would only flicker."""
    outer = _listener.get()
    return lambda task, done, total: outer(task, done, total) if outer and task == COMPILING else None


def report(task: str, done: int = 0, total: int = 0) -> None:
    if listener := _listener.get():
        listener(task, done, total)
