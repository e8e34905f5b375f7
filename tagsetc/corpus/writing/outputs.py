"""Sends each input file, changed, to its output: one file, standard output, or the same name in a folder."""

import codecs
import os
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from tagsetc.common import progress
from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.common.output import Identity, Output
from tagsetc.common.paths import STANDARD_STREAM, PathLike, is_folder, suffix_of, unpacked
from tagsetc.common.wording import did_you_mean, listing
from tagsetc.corpus.format import WritableFormat
from tagsetc.corpus.formats.foreign import FOREIGN_SUFFIXES
from tagsetc.corpus.formats.registry import CORPUS_SUFFIXES, FOR_TAGGED_TEXT, FORMATS, WRITABLE, formats_of_name
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import Files, Reading
from tagsetc.corpus.reading.scanning import Job, scan
from tagsetc.corpus.writing.retagging import Written

P = TypeVar("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Destination:
    """Where a corpus goes, and in which format, if `to` names one."""

    path: PathLike
    to: str = ""
    is_folder: bool = False

    @staticmethod
    def of(files: Files, path: PathLike, to: str) -> "Destination":
        if to and to not in WRITABLE:
            raise TagsetcError(f"the format '{to}' cannot be written; {did_you_mean(to, WRITABLE)}")
        are_several = len(files.sizes) > 1 or bool(files.named_folders)
        if are_several and (path == STANDARD_STREAM or Path(path).is_file()):
            raise TagsetcError("several files need a folder as their output; name one with -o")
        return Destination(path, to, are_several or is_folder(path))

    def format_or(self, usual: WritableFormat) -> WritableFormat:
        """For tokens that have no format yet."""
        promised = self._promised()
        format_ = (
            WRITABLE[self.to] if self.to else next((WRITABLE[name] for name in promised if name in WRITABLE), usual)
        )
        self._require_fitting_name(format_.name, promised)
        return format_

    def format_for(self, file: CorpusFile, *, is_cut: bool = False) -> WritableFormat | None:
        """The format that was asked for, or that the output's name has; None if the file keeps its own. One whose
        text `is_cut` into tokens may have no place for those."""
        own, promised = file.format, self._promised()
        if not own.has_words or (is_cut and not file.first_batch().takes_tokens):
            return self.format_or(FOR_TAGGED_TEXT)
        # Frog's columns in a file called `.tsv` stay Frog's.
        is_named_alike = not self.is_folder and promised == formats_of_name(Path(file.name).name) != []
        if not self.to and is_named_alike:
            return None
        if not self.to and not any(name in WRITABLE for name in promised):
            self._require_fitting_name(own.name, promised)
            return None
        format_ = self.format_or(FOR_TAGGED_TEXT)
        return None if format_.name == own.name and format_.is_as_written(file.first_batch()) else format_

    def _promised(self) -> list[str]:
        """The formats that the output's name allows; none if it allows any."""
        return [] if self.is_folder else formats_of_name(Path(self.path).name)

    def _require_fitting_name(self, format_: str, promised: list[str]) -> None:
        is_foreign = not self.is_folder and FOREIGN_SUFFIXES.fullmatch(suffix_of(os.fspath(self.path)))
        if is_foreign or (promised and format_ not in promised):
            suffixes = [one.new_suffix for one in WRITABLE.values()]
            raise TagsetcError(
                f"{self.path} would be {format_}, which its name does not say; "
                f"a corpus keeps its format, or is written as {listing(suffixes, 'or')}"
            )

    def require_writable(self, files: Files, inputs: Collection[Identity], *, force: bool) -> None:
        """Refuses, before any work, what is sure to be refused."""
        # Plain text gets another suffix, and what has no corpus's suffix may be passed over.
        sure = (file for file in files.sizes if not self.is_folder or suffix_of(file) in CORPUS_SUFFIXES - {".txt"})
        targets: set[PathLike] = set()
        for file in sure:
            _claim(self.path_for(file, files, self.to), targets, inputs, force=force)

    def path_for(self, file: str, files: Files, format_: str) -> PathLike:
        if not self.is_folder:
            return self.path
        if file == STANDARD_STREAM:
            raise TagsetcError("standard input has no name to give to a file in a folder; name a file with -o")
        target = Path(
            self.path, Path(file).relative_to(files.folders[file]) if file in files.folders else Path(file).name
        )
        return target.with_name(unpacked(target.name)).with_suffix(WRITABLE[format_].new_suffix) if format_ else target


def _claim(target: PathLike, claimed: set[PathLike], inputs: Collection[Identity], *, force: bool) -> Output:
    if target in claimed:
        raise TagsetcError(f"two inputs would both become {target}; give them one at a time")
    claimed.add(target)
    return Output(target, inputs, force)


@contextmanager
def corpus_writer(output: Output, reading: Reading | None = None) -> Iterator[Callable[[Written], None]]:
    """Writes the batches of one file. One that keeps its format keeps the encoding of its `reading` too."""
    encoder, join, is_start = None, None, True
    if reading and reading.encoding:
        encoder = codecs.getincrementalencoder(reading.encoding)(FORMATS[reading.format].encoding_errors)

    def write(written: Written) -> None:
        nonlocal join, is_start
        data = written.data
        if written.format:
            join = join or WRITABLE[written.format].joiner()
            data = join(data)
        elif encoder:
            try:
                data = encoder.encode(data.decode())
            except UnicodeEncodeError as error:
                reason = f"'{error.object[error.start]}' cannot be written in {error.encoding}, the file's encoding"
                raise TagsetcError(f"{output.path}: {reason}") from None
        if is_start:
            stream.write(written.header)
        stream.write(data)
        is_start = False

    with output.open() as stream:
        yield write


def transform(
    files: Files, destination: Destination, job: Job[P, tuple[Written, R]], task: str, executor: Executor | None, *,
    inputs: Collection[Identity], force: bool,
) -> Generator[R, None, None]:  # fmt: skip
    """The work gives what to write for a batch, and a result that is passed on. `inputs` are those besides `files`.

    An output appears only when it is whole, so one that the caller abandons with an exception is never left.
    """
    protected, targets, notices = files.identities | set(inputs), set[PathLike](), dict[str, None]()
    destination.require_writable(files, protected, force=force)
    dropped: dict[str, dict[str, None]] = {}
    for file, results in groupby(scan(files, job, task, executor), itemgetter(0)):
        with ExitStack() as stack:
            write = None
            for _, reading, value in results:
                if isinstance(value, ReadError):
                    raise value
                written, result = value
                if write is None:
                    output = _claim(destination.path_for(file, files, written.format), targets, protected, force=force)
                    write = stack.enter_context(corpus_writer(output, reading))
                yield result
                write(written)
                dropped.setdefault(written.format, {}).update(dict.fromkeys(written.dropped))
                notices |= dict.fromkeys(written.notices)
    files.announce()
    notices |= {f"Left out of the {name} output: {'; '.join(own)}.": None for name, own in dropped.items() if own}
    for notice in notices:
        progress.notify(notice)
