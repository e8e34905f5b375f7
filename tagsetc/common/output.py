"""The one way in which files are written: what may be replaced, and that a failure leaves what was there before."""

import os
import shutil
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from tagsetc.common.errors import TagsetcError
from tagsetc.common.paths import STANDARD_STREAM, PathLike, is_folder, packer_of

# A file that exists is known by its device and its number, whatever links lead to it, and any other by its path.
Identity = tuple[int, int] | str

RECORD = ".tagsetc-files"


def identity(path: PathLike, status: os.stat_result | None = None) -> Identity:
    """Some file systems give every file the number 0."""
    with suppress(OSError):
        status = status or os.stat(path)  # noqa: PTH116 (called for every file)
    return (status.st_dev, status.st_ino) if status and status.st_ino else os.path.realpath(path)


def identities(paths: Iterable[PathLike]) -> frozenset[Identity]:
    return frozenset(identity(path) for path in paths if path != STANDARD_STREAM)


@dataclass(frozen=True)
class Output:
    """A file that may be written, or `-`; making one raises if it may not.

    One of the `inputs` is never replaced, nor is a read-only file. Any other file with something in it takes `force`,
    unless it `is_earlier`: plainly an earlier output of the same kind, which nobody edits.
    """

    path: PathLike
    inputs: Collection[Identity] = ()
    force: bool = False
    is_earlier: Callable[[Path], bool] = lambda _: False

    def __post_init__(self) -> None:
        if self.path == STANDARD_STREAM:
            return
        path = Path(self.path)
        if is_folder(self.path):
            raise TagsetcError(f"{self.path} is a folder; name the file to write")
        if path.exists() and not path.is_file():
            return
        if identity(path) in self.inputs:
            raise TagsetcError(f"the output {self.path} is also an input, or another output; write to another file")
        if not path.exists():
            return
        if not path.stat().st_mode & stat.S_IWUSR:
            raise TagsetcError(f"{self.path} is read-only, so it is not replaced")
        if not self.force and path.stat().st_size and not self.is_earlier(path):
            raise TagsetcError(f"{self.path} is there already; replace it with --force")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A stream whose bytes become the file only once the block ends well. It is packed if its name says so."""
        if self.path == STANDARD_STREAM:
            sys.stdout.flush()
            yield sys.stdout.buffer
        elif Path(self.path).exists() and not Path(self.path).is_file():
            with Path(self.path).open("wb") as device:
                yield device
        else:
            with _drafted(self.path) as stream, _packed(stream, Path(self.path).name) as packed:
                yield packed

    def write_text(self, text: str) -> None:
        with self.open() as stream:
            stream.write(text.encode(errors="backslashreplace"))


@contextmanager
def _drafted(path: PathLike) -> Iterator[IO[bytes]]:
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as stream:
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


@contextmanager
def _packed(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    packer = packer_of(name)
    if packer and hasattr(packer, "GzipFile"):
        # Without a name and a time in it, the same text gives the same file.
        context = packer.GzipFile("", "wb", 6, stream, mtime=0)
    else:
        context = packer.open(stream, "wb") if packer else nullcontext(stream)
    with context as packed:
        yield cast(IO[bytes], packed)


def draft_output(path: PathLike, suffix: str, inputs: Collection[Identity], *, force: bool) -> Output:
    """For a spec or a mapping, which is found by its suffix."""
    output = Output(path, inputs, force)
    if path != STANDARD_STREAM and not os.fspath(path).endswith(suffix):
        raise TagsetcError(f"the name of {path} must end in {suffix}")
    return output


def write_folder(
    folder: PathLike, files: Mapping[str, bytes], landmark: str, inputs: Collection[Identity], *, force: bool
) -> None:
    """Makes `files` the generated part of a folder, and leaves the rest of it alone.

    A list in the folder says which files were written before: those are replaced, or deleted when they are no longer
    wanted. `landmark` is a file that this command always writes, and no other does.
    """
    root = Path(folder)
    earlier = _recorded(root)
    if earlier and landmark not in earlier:
        raise TagsetcError(f"{folder} has what another command wrote; name another folder")
    # `build` writes a site within its folder, and `site` may renew that.
    ours = earlier | {
        name.removeprefix(f"{root.name}/") for name in _recorded(root.parent) if name.startswith(f"{root.name}/")
    }
    ours |= {f"site/{name}" for name in _recorded(root / "site")}

    def is_earlier(path: Path) -> bool:
        name = path.relative_to(root).as_posix()
        return name in ours or path.read_bytes() == files[name]

    outputs = {name: Output(root / name, inputs, force, is_earlier) for name in files}
    record = Output(root / RECORD, force=True)
    record.write_text("".join(f"{name}\n" for name in sorted({*earlier, *files})))
    for name, output in outputs.items():
        with _drafted(output.path) as stream:
            stream.write(files[name])
    for path in (root / name for name in earlier - files.keys()):
        if path.resolve().is_relative_to(root.resolve()) and path.is_file() and identity(path) not in inputs:
            path.unlink()
    record.write_text("".join(f"{name}\n" for name in sorted(files)))


def _recorded(folder: Path) -> set[str]:
    record = folder / RECORD
    return set(record.read_text(encoding="utf-8").splitlines()) if record.is_file() else set()
