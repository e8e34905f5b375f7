"""Writes files so that a failure, or Ctrl-C, leaves what was there before."""

import gzip
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from tagsetc.errors import TagsetcError

PathLike = str | os.PathLike[str]

_RECORD = ".tagsetc-files"


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A stream whose bytes become the file only once the block ends well. A `.gz` name is compressed."""
    if Path(path).exists() and not Path(path).is_file():
        with Path(path).open("wb") as device:
            yield device
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as stream:
            if target.suffix == ".gz":
                with gzip.GzipFile("", "wb", 6, stream, mtime=0) as compressed:
                    yield cast(IO[bytes], compressed)
            else:
                yield stream
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def write_new(path: PathLike, text: str, suffix: str, *, force: bool) -> None:
    """Writes the draft of a file that people go on to edit, so never over an earlier one without `force`."""
    if not os.fspath(path).endswith(suffix):
        raise TagsetcError(f"the name of {path} must end in {suffix}")
    refuse_replacing(path, force=force)
    write_text(path, text)


def refuse_replacing(path: PathLike, *, force: bool) -> None:
    if Path(path).is_file() and not force:
        raise TagsetcError(f"{path} is there already; replace it with --force")


def refuse_overwriting(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raises if `output` is one of the inputs, by whatever name."""
    if Path(output).is_file():
        for path in inputs:
            if Path(path).exists() and Path(output).samefile(path):
                raise TagsetcError(f"the output {output} is also an input; write to another file")


def write_folder(folder: PathLike, files: Mapping[str, bytes], *, force: bool = False) -> None:
    """Makes `files` the generated part of a folder, and leaves the rest of it alone.

    A list in the folder says which files were written before: only those are replaced, or deleted when
    they are no longer wanted. To replace any other file takes `force`.
    """
    root = Path(folder)
    record = root / _RECORD
    earlier = set(record.read_text(encoding="utf-8").splitlines()) if record.is_file() else set()
    for name, content in files.items():
        if not force and name not in earlier and (root / name).exists() and (root / name).read_bytes() != content:
            raise TagsetcError(f"{root / name} is there already, and tagsetc did not write it; replace it with --force")
    write_text(record, "".join(f"{name}\n" for name in sorted({*earlier, *files})))
    for name, content in files.items():
        with replacing(root / name) as stream:
            stream.write(content)
    for name in earlier - files.keys():
        if (root / name).resolve().is_relative_to(root.resolve()) and (root / name).is_file():
            (root / name).unlink()
    write_text(record, "".join(f"{name}\n" for name in sorted(files)))
