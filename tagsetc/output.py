"""Writes files so that a failure, or Ctrl-C, leaves what was there before."""

import gzip
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from tagsetc.errors import TagsetcError

PathLike = str | os.PathLike[str]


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


def refuse_overwriting(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raises if `output` is one of the inputs, by whatever name."""
    if Path(output).is_file():
        for path in inputs:
            if Path(path).exists() and Path(output).samefile(path):
                raise TagsetcError(f"the output {output} is also an input; write to another file")
