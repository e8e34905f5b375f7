"""Compiles numeric kernels with numba. Kernels that call each other share a file, or their cache goes stale."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from tagsetc import progress

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


def kernel(function: F, **options: Any) -> F:
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:
        # Neither the install nor the user's cache folder is writable, so each process compiles for itself.
        return cast(F, numba.njit(**_OPTIONS, **options)(function))


def inner_kernel(function: F) -> F:
    """For a kernel that allocates nothing. It need not count references to its arrays, which is slow."""
    return kernel(function, _nrt=False, forceinline=True)


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, started: event.Event) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func.__module__.startswith("tagsetc"):
            self.has_spoken = True
            progress.report(progress.COMPILING)

    def on_end(self, ended: event.Event) -> None:
        """One line at the start is enough."""


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
