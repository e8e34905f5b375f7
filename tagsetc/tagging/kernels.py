"""Compiles numeric kernels with numba."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
from numba.core import event

from tagsetc.common import progress

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


@cache
def _checksum(folder: Path) -> int:
    return crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


def kernel(function: F) -> F:
    """It may call the kernels of its own folder."""
    # numba renews its cache only when a kernel's own file changes, or its name.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):x}"
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        # Neither the install nor the user's cache folder is writable, so each process compiles for itself.
        return cast(F, numba.njit(**_OPTIONS)(function))


def inner_kernel(function: F) -> F:
    """One that only other kernels call. It becomes part of them, so a call costs nothing."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, **_OPTIONS}
    return cast(F, numba.njit(**options)(function))


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, started: event.Event) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func.__module__.startswith("tagsetc"):
            self.has_spoken = True
            progress.report(progress.COMPILING)

    def on_end(self, ended: event.Event) -> None:
        """One line at the start is enough."""


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
