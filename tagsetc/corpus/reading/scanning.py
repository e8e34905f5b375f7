"""Runs one piece of work on every batch of many files, in order, here or on an executor's workers."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import ReadError
from tagsetc.common.paths import packer_of, suffix_of
from tagsetc.common.processes import forked_workers, n_cores
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.errors import (
    AccessError,
    ColumnError,
    NoCorpusError,
    OnlyWordsError,
    UnknownFormatError,
    UntaggedError,
)
from tagsetc.corpus.format import Part
from tagsetc.corpus.formats.registry import CORPUS_SUFFIXES
from tagsetc.corpus.parsing import streams
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import Files, Reading
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.model.tagset import Tagset

P = TypeVar("P")
R = TypeVar("R")

_MOST_THREADS = 4
# Less than this is done before more processes would have started.
_FILES_WORTH_PROCESSES = 500
_BYTES_WORTH_PROCESSES = 100_000_000
# A packed file is taken to be this many times larger than it looks.
_PACKING = 20
_PARTS_SENT_AT_ONCE = 12


class Result(NamedTuple, Generic[R]):
    """What the work gave for one batch, or the error that ended the file."""

    file: str
    reading: Reading | None
    value: R | ReadError


@dataclass(frozen=True)
class Job(Generic[P, R]):
    """`plan` sees the start of a file, and `work` every batch, with that plan. Unless the job `needs_tags`, a file
    may have only words.

    For an executor with other processes, both must be functions that `pickle` can name. A job that `can_fork` is
    so, and uses no threads of its own. One that `is_serial` gets its batches one after the other. One that
    `has_small_results` costs little to do in another process.
    """

    options: ReadOptions
    tagset: Tagset | None
    plan: Callable[[CorpusFile, Roles], P]
    work: Callable[[Batch, P], R]
    needs_tags: bool = True
    can_fork: bool = False
    is_serial: bool = False
    has_small_results: bool = False


def roles_only(_file: CorpusFile, roles: Roles) -> Roles:
    return roles


def scan(files: Files, job: Job[P, R], task: str, executor: Executor | None = None) -> Iterator[Result[R]]:
    """The results in the order of the files. A file that fails gives its error, and the others go on.

    `files` is told how each was read, and which were passed over.
    """
    failed, used_folders = "", set()
    for result in _results(files, job, task, executor):
        file, reading, value = result
        if file in files.folders and isinstance(value, NoCorpusError):
            files.passed_over[file] = value.reason
        elif file != failed:
            failed = file if isinstance(value, ReadError) else ""
            used_folders.add(files.folders.get(file))
            if reading:
                files.readings[file] = reading
            yield result
    for folder in files.named_folders:
        if folder not in used_folders:
            passed = [
                f"{file}: {reason}" for file, reason in files.passed_over.items() if files.folders.get(file) == folder
            ]
            reason = "this folder has no corpus files" + (f" ({passed[0]})" if passed else "")
            yield Result(folder, None, ReadError(folder, 0, reason))


def values_of(results: Iterator[Result[R]]) -> Iterator[R]:
    """For work that cannot go on without every file."""
    for result in results:
        if isinstance(result.value, ReadError):
            raise result.value
        yield result.value


class _Step(NamedTuple, Generic[R]):
    """`run` is the work that is left, or the results if there is none. Threads help only with `is_numeric` work."""

    run: Callable[[], list[Result[R]]] | list[Result[R]]
    size: int
    is_numeric: bool = False


def _results(files: Files, job: Job[P, R], task: str, executor: Executor | None) -> Iterator[Result[R]]:
    # Having freed one large block, glibc keeps freed memory instead of asking the system anew for every batch.
    np.empty(31 << 20, np.uint8)
    total = 0 if any(map(packer_of, files.sizes)) else sum(files.sizes.values())
    n_threads = min(_MOST_THREADS, n_cores())
    pending: deque[tuple[Future[list[Result[R]]], int]] = deque()
    done = 0
    is_much = len(files.sizes) >= _FILES_WORTH_PROCESSES or (job.has_small_results and total >= _BYTES_WORTH_PROCESSES)
    with ExitStack() as stack:
        if executor is None and job.can_fork and is_much:
            executor = stack.enter_context(forked_workers(n_threads))
        ahead = 2 * n_cores() + 14 if executor else n_threads + 1
        threads = stack.enter_context(ThreadPoolExecutor(n_threads))
        stack.callback(lambda: [future.cancel() for future, _ in pending])
        steps = _steps(files, job, is_remote=executor is not None)
        while True:
            while len(pending) < ahead and (step := next(steps, None)):
                pending.append((_started(step, executor, threads), step.size))
            if not pending:
                return
            future, size = pending.popleft()
            yield from future.result()
            progress.report(task, done := done + size, total)


def _started(step: _Step[R], executor: Executor | None, threads: Executor) -> Future[list[Result[R]]]:
    if callable(step.run) and (executor or step.is_numeric):
        return (executor or threads).submit(step.run)
    future: Future[list[Result[R]]] = Future()
    future.set_result(step.run() if callable(step.run) else step.run)
    return future


def _steps(files: Files, job: Job[P, R], *, is_remote: bool) -> Iterator[_Step[R]]:
    """Small files go to a worker in groups, and a large one part by part."""
    group: list[tuple[str, bool]] = []
    n_bytes = 0
    for file, size in files.sizes.items():
        is_small = 0 < size * (_PACKING if packer_of(file) else 1) < streams.BLOCK
        if group and (not is_small or n_bytes > streams.BLOCK // 2):
            yield _Step(partial(_whole_files, group, job), n_bytes)
            group, n_bytes = [], 0
        if is_small:
            group.append((file, file in files.folders))
            n_bytes += size
        else:
            yield from _file_steps(file, job, is_in_folder=file in files.folders, is_remote=is_remote)
    if group:
        yield _Step(partial(_whole_files, group, job), n_bytes)


def _whole_files(files: Sequence[tuple[str, bool]], job: Job[P, R]) -> list[Result[R]]:
    steps = (step for file, is_in_folder in files for step in _file_steps(file, job, is_in_folder=is_in_folder))
    return [result for step in steps for result in (step.run() if callable(step.run) else step.run)]


def _file_steps(name: str, job: Job[P, R], *, is_in_folder: bool, is_remote: bool = False) -> Iterator[_Step[R]]:
    reading = None
    try:
        file, roles = _opened(name, job, is_stray=is_in_folder and suffix_of(name) not in CORPUS_SUFFIXES)
        reading = Reading(
            file.format.name, roles.tag, roles.notation, roles.word, roles.lemma, roles.rivals, file.encoding
        )
        plan = job.plan(file, roles)
        n_parts = _PARTS_SENT_AT_ONCE if is_remote and job.has_small_results else 1
        parts: list[Part] = []
        for part in file.parts():
            parts.append(Part(part.again, part.size) if is_remote and part.again else part)
            if len(parts) == n_parts or not part.again:
                yield _parts_step(name, reading, parts, job, plan, is_remote=is_remote)
                parts = []
        if parts:
            yield _parts_step(name, reading, parts, job, plan, is_remote=is_remote)
    except ReadError as error:
        yield _Step([Result(name, reading, error)], 0)


def _opened(name: str, job: Job[P, R], *, is_stray: bool) -> tuple[CorpusFile, Roles]:
    """A file that `is_stray` was found in a folder, and has no corpus's name, so it must show that it is one."""
    file = None
    try:
        file = CorpusFile(name, job.options, job.tagset)
        roles = choose_roles(file, job.tagset, file.options, needs_tags=job.needs_tags)
    except (AccessError, ColumnError, NoCorpusError, UnknownFormatError):
        raise
    except ReadError as error:
        if is_stray and not (file and _is_unmistakable(file)):
            raise NoCorpusError(name, 0, "no corpus") from error
        raise
    if is_stray and not (_is_unmistakable(file) or roles.is_named or roles.holds_tags):
        raise NoCorpusError(name, 0, "no corpus")
    if job.needs_tags and roles.layer is None:
        kind = UntaggedError if file.format.is_unmistakable(file.head) else OnlyWordsError
        raise kind(name, 0, _without_tags(file))
    return file, roles


def _is_unmistakable(file: CorpusFile) -> bool:
    return file.format.is_unmistakable(file.head) and not file.options.format


def _without_tags(file: CorpusFile) -> str:
    if not file.format.has_words:
        return "this is text without tags; if it has tags, name its format with --format"
    return "this file has words and no tags; if it has tags, name their field with --column"


def _parts_step(
    file: str, reading: Reading, parts: Sequence[Part], job: Job[P, R], plan: P, *, is_remote: bool
) -> _Step[R]:
    run = partial(_parts_results, file, reading, parts, job.work, plan)
    # A batch that is parsed already costs more to send than to work on.
    is_done_here = is_remote and isinstance(parts[0].batch, Batch)
    return _Step(run() if is_done_here else run, sum(part.size for part in parts), is_numeric=not job.is_serial)


def _parts_results(
    file: str, reading: Reading, parts: Sequence[Part], work: Callable[[Batch, P], R], plan: P
) -> list[Result[R]]:
    results: list[Result[R]] = []
    try:
        for part in parts:
            results.append(Result(file, reading, work(part.parsed(), plan)))
    except ReadError as error:
        results.append(Result(file, reading, error))
    return results
