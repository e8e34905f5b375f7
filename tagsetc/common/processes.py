"""Executors for work in several processes, or on a cluster. The work itself never knows which it is on."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager

from tagsetc.common.errors import TagsetcError
from tagsetc.common.extras import require_extra


def n_cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(jobs: int = 1, cluster: str | None = None) -> Iterator[Executor | None]:
    """An executor with `jobs` processes, or on the Dask scheduler at the address `cluster`; None for one job."""
    if cluster:
        with _cluster(cluster) as executor:
            yield executor
    elif jobs > 1:
        with _pool(jobs, "spawn") as executor:
            yield executor
    else:
        yield None


@contextmanager
def forked_workers(jobs: int) -> Iterator[Executor | None]:
    """Processes that start at once, as copies of this one. That is safe only on Linux, and without other threads."""
    from multiprocessing import current_process

    if jobs < 2 or sys.platform != "linux" or threading.active_count() > 1 or current_process().daemon:
        yield None
        return
    # What is there by now lasts. If the collector went through it, each process would have to copy it.
    gc.freeze()
    try:
        with _pool(jobs, "fork") as executor:
            yield executor
    finally:
        gc.unfreeze()


@contextmanager
def _pool(jobs: int, start_method: str) -> Iterator[Executor]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(jobs, get_context(start_method), _start_worker)
    try:
        yield pool
    except BrokenExecutor:
        raise TagsetcError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    # Ctrl-C reaches every process, and only the first should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000, 20, 100)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    require_extra("cluster", "--cluster")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise TagsetcError(f"no Dask scheduler answers at {address}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise TagsetcError(
                "the same piece of work has killed several workers, perhaps for lack of memory"
            ) from None
