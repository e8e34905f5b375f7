"""Sends each input file, changed, to its output: one file, standard output, or the same name in a folder."""

import os
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Executor
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.rewriting import corpus_writer
from tagsetc.corpus.scanning import Job, scan
from tagsetc.corpus.streams import STANDARD_INPUT, find_files, suffix_of
from tagsetc.corpus.writers import FORMAT_OF_SUFFIX, WRITTEN_FORMATS
from tagsetc.errors import ReadError, TagsetcError
from tagsetc.output import PathLike, refuse_overwriting
from tagsetc.wording import did_you_mean

P = TypeVar("P")
R = TypeVar("R")

_SUFFIX_OF_FORMAT = {format_: suffix for suffix, format_ in reversed(FORMAT_OF_SUFFIX.items())}


def format_to_write(batch: Batch, to: str, output: PathLike) -> str:
    """The format that was asked for, or that the output's name has; '' if that is the batch's own."""
    if to and to not in WRITTEN_FORMATS:
        raise TagsetcError(f"the format '{to}' cannot be written; {did_you_mean(to, WRITTEN_FORMATS)}")
    suffix = suffix_of(os.fspath(output))
    wanted = to or (FORMAT_OF_SUFFIX.get(suffix, "") if suffix != suffix_of(batch.file) else "")
    wanted = wanted or "conllu" * (batch.fields.format == "text")
    return "" if wanted == batch.fields.format else wanted


def _targets(paths: Sequence[PathLike], output: PathLike, to: str) -> dict[str, PathLike]:
    if len(paths) == 1 and not Path(paths[0]).is_dir() and not Path(output).is_dir():
        return {os.fspath(paths[0]): output}
    if output == STANDARD_INPUT or Path(output).is_file():
        raise TagsetcError("several files need a folder as their output; name one with -o")
    targets: dict[str, PathLike] = {}
    for path in paths:
        for file in find_files([path])[0]:
            target = Path(output, Path(file).relative_to(path) if Path(path).is_dir() else Path(file).name)
            targets[file] = (
                target.with_name(target.name.removesuffix(".gz")).with_suffix(_SUFFIX_OF_FORMAT[to])
                if to in _SUFFIX_OF_FORMAT
                else target
            )
    if len(set(targets.values())) < len(targets):
        raise TagsetcError(f"two inputs would get the same name in {output}; give them one at a time")
    return targets


def transform(
    paths: Iterable[PathLike],
    output: PathLike,
    to: str,
    job: Job[P, tuple[bytes, bool, R]],
    task: str,
    executor: Executor | None,
) -> Generator[R, None, None]:
    """The work gives a batch's new bytes, whether they keep the input's encoding, and a result that is passed on.

    An output appears only when it is whole, so one that the caller abandons with an exception is never left.
    """
    targets = _targets(list(paths), output, to)
    inputs = {Path(file).resolve() for file in targets}
    for file, target in targets.items():
        refuse_overwriting(target, [file, *({Path(target).resolve()} & inputs)])
    written = set()
    for file, results in groupby(scan(list(targets), job, task, executor), itemgetter(0)):
        written.add(file)
        with corpus_writer(targets[file]) as write:
            for _, encoding, value in results:
                if isinstance(value, ReadError):
                    raise value
                yield value[2]
                write(value[0], encoding * value[1])
    if empty := [file for file in targets if file not in written]:
        raise ReadError(empty[0], 0, "the file has no tokens")
