"""Runs one piece of work on every batch of many files, in order, here or on an executor's workers."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from tagsetc import progress
from tagsetc.corpus import streams
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.reader import CorpusFile, ReadOptions
from tagsetc.corpus.running import RunningText
from tagsetc.corpus.tabular import Dialect
from tagsetc.errors import ReadError

P = TypeVar("P")
R = TypeVar("R")

_MOST_THREADS = 4


class Result(NamedTuple, Generic[R]):
    """What the work gave for one batch, or the error that ended the file."""

    file: str
    encoding: str
    value: R | ReadError


@dataclass(frozen=True)
class Job(Generic[P, R]):
    """`plan` sees the first batch of a file that has tokens, and `work` every batch, with that plan.

    For an executor with other processes, both must be functions that `pickle` can name.
    """

    options: ReadOptions
    plan: Callable[[Batch], P]
    work: Callable[[Batch, P], R]


def scan(files: Sequence[str], job: Job[P, R], task: str, executor: Executor | None = None) -> Iterator[Result[R]]:
    """The results in the order of the files. A file that fails gives its error, and the others go on."""
    # Having freed one large block, glibc keeps freed memory instead of asking the system anew for every batch.
    np.empty(31 << 20, np.uint8)
    sizes = list(map(streams.size_of, files))
    total = 0 if any(file.endswith(".gz") for file in files) else sum(sizes)
    n_threads = min(_MOST_THREADS, os.cpu_count() or 1)
    ahead = 2 * (os.cpu_count() or 1) + 14 if executor else n_threads + 1
    pending: deque[tuple[Future[list[Result[R]]], int]] = deque()
    done, failed = 0, ""
    with ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(n_threads))
        stack.callback(lambda: [future.cancel() for future, _ in pending])
        steps = _steps(files, sizes, job)
        while True:
            while len(pending) < ahead and (step := next(steps, None)):
                pending.append((_started(step, executor, threads), step.size))
            if not pending:
                return
            future, size = pending.popleft()
            for result in future.result():
                if result.file != failed:
                    failed = result.file if isinstance(result.value, ReadError) else ""
                    yield result
            progress.report(task, done := done + size, total)


class _Step(NamedTuple, Generic[R]):
    """`run` is the work that is left, or the results if there is none. Threads help only with `is_numeric` work."""

    run: Callable[[], list[Result[R]]] | list[Result[R]]
    size: int
    is_numeric: bool = False


def _started(step: _Step[R], executor: Executor | None, threads: Executor) -> Future[list[Result[R]]]:
    if callable(step.run) and (executor or step.is_numeric):
        return (executor or threads).submit(step.run)
    future: Future[list[Result[R]]] = Future()
    future.set_result(step.run() if callable(step.run) else step.run)
    return future


def _steps(files: Sequence[str], sizes: Sequence[int], job: Job[P, R]) -> Iterator[_Step[R]]:
    """Small files go to a worker in groups, and a large one piece by piece."""
    group: list[str] = []
    n_bytes = 0
    for file, size in zip(files, sizes, strict=True):
        is_small = 0 < size * (20 if file.endswith(".gz") else 1) < streams.BLOCK
        if group and (not is_small or n_bytes > streams.BLOCK):
            yield _Step(partial(_whole_files, group, job), n_bytes)
            group, n_bytes = [], 0
        if is_small:
            group.append(file)
            n_bytes += size
        else:
            yield from _file_steps(file, job, in_pieces=True)
    if group:
        yield _Step(partial(_whole_files, group, job), n_bytes)


def _file_steps(file: str, job: Job[P, R], *, in_pieces: bool) -> Iterator[_Step[R]]:
    try:
        corpus = CorpusFile(file, job.options)
        layout, plans = corpus.layout, list[P]()
        pieces = corpus.pieces() if isinstance(layout, Dialect | RunningText) else None
        for batch in map(layout.parse, pieces) if pieces else corpus.batches():  # type: ignore[union-attr]
            plan = plans[0] if plans else job.plan(batch)
            plans = [plan] if len(batch) else plans
            yield _Step([Result(file, corpus.encoding, job.work(batch, plan))], len(batch.data))
            if plans and pieces and in_pieces:
                assert isinstance(layout, Dialect | RunningText)
                for piece in pieces:
                    yield _Step(
                        partial(_one_piece, piece, layout, corpus.encoding, job.work, plan),
                        len(piece.data),
                        True,
                    )
    except ReadError as error:
        yield _Step([Result(file, "", error)], 0)


def _whole_files(files: Sequence[str], job: Job[P, R]) -> list[Result[R]]:
    steps = (step for file in files for step in _file_steps(file, job, in_pieces=False))
    return [result for step in steps if not callable(step.run) for result in step.run]


def _one_piece(
    piece: streams.Piece, layout: Dialect | RunningText, encoding: str, work: Callable[[Batch, P], R], plan: P
) -> list[Result[R]]:
    try:
        return [Result(piece.file, encoding, work(layout.parse(piece), plan))]
    except ReadError as error:
        return [Result(piece.file, encoding, error)]


def values_of(results: Iterator[Result[R]]) -> Iterator[R]:
    """For work that cannot go on without every file."""
    for result in results:
        if isinstance(result.value, ReadError):
            raise result.value
        yield result.value
