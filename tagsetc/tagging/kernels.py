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


def kernel(function: F) -> F:
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        # Neither the install nor the user's cache folder is writable, so each process compiles for itself.
        return cast(F, numba.njit(**_OPTIONS)(function))


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, started: event.Event) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func.__module__.startswith("tagsetc"):
            self.has_spoken = True
            progress.report(progress.COMPILING)

    def on_end(self, ended: event.Event) -> None:
        """One line at the start is enough."""


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
