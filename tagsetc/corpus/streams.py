"""Finds corpus files, and gives their bytes in pieces that end between sentences."""

import codecs
import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, NamedTuple, cast

import numpy as np

from tagsetc import limits
from tagsetc.corpus.columns import PADDING
from tagsetc.errors import ReadError, TagsetcError
from tagsetc.output import PathLike

BLOCK = 1 << 21
STANDARD_INPUT = "-"

_SUFFIXES = {
    ".conllu",
    ".conllup",
    ".conll",
    ".conllx",
    ".xml",
    ".folia",
    ".tei",
    ".tsv",
    ".csv",
    ".tab",
    ".txt",
}
_SUFFIXES |= {".vrt", ".vert", ".tt", ".mbt", ".plk", ".tag", ".pos", ".out", ".frog"}
_NO_CORPUS = re.compile(r"(readme|licen[cs]e|copying|changelog|stats)\b", re.IGNORECASE)


class AccessError(ReadError):
    """The file is not there, or may not be read."""


class Piece(NamedTuple):
    """`data` is whole lines of UTF-8, and then `PADDING`."""

    file: str
    data: bytes
    first_line: int


def suffix_of(file: str) -> str:
    return os.path.splitext(file.lower().removesuffix(".gz"))[1]  # noqa: PTH122 (called for every file)


def find_files(paths: Iterable[PathLike]) -> tuple[list[str], list[str]]:
    """The files to read, and the files in the given folders that do not have a corpus's name."""
    found, skipped = list[str](), list[str]()
    for path in [os.fspath(path) for path in paths]:
        if not Path(path).is_dir():
            found.append(path)
            continue
        n_before = len(found)
        for folder, folders, names in os.walk(
            path, onerror=lambda error: found.append(error.filename), followlinks=True
        ):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(name for name in names if not name.startswith(".")):
                is_corpus = suffix_of(name) in _SUFFIXES and not _NO_CORPUS.match(name)
                (found if is_corpus else skipped).append(f"{folder.rstrip(os.sep)}{os.sep}{name}")
        if len(found) == n_before:
            found.append(path)
    return list(dict.fromkeys(found)), skipped


def size_of(file: str) -> int:
    """The size on disk, or 0 if there is none."""
    try:
        return os.stat(file).st_size  # noqa: PTH116 (called for every file)
    except OSError:
        return 0


def _open(file: str) -> AbstractContextManager[IO[bytes]]:
    if file == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    return cast(IO[bytes], gzip.open(file)) if file.lower().endswith(".gz") else open(file, "rb")  # noqa: PTH123


def blocks(file: str) -> Iterator[bytes]:
    """The bytes of a file, uncompressed. The first block is small, since most files are."""
    try:
        with _open(file) as stream:
            size = BLOCK >> 4
            while block := stream.read(size):
                yield block
                size = BLOCK if len(block) == size else 1
    except IsADirectoryError:
        raise ReadError(file, 0, "this folder has no corpus files") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ReadError(file, 0, f"the gzip file is damaged or cut short ({error})") from None
    except OSError as error:
        raise AccessError(file, 0, (error.strerror or str(error)).lower()) from None


def codec_of(encoding: str) -> codecs.CodecInfo:
    try:
        "".encode(encoding) or "a".encode(encoding)
    except LookupError:
        raise TagsetcError(f"there is no encoding '{encoding}'; try utf-8, latin-1, cp1252 or utf-16") from None
    return codecs.lookup(encoding)


def as_utf8(file: str, source: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder, line = codec_of(encoding).incrementaldecoder(), 1
    try:
        for block in source:
            text = decoder.decode(block)
            line += text.count("\n")
            yield text.encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        raise undecodable(file, line, error, encoding) from None


def undecodable(file: str, first_line: int, error: UnicodeError, encoding: str) -> ReadError:
    line = first_line + (error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0)
    reason = f"these bytes are not {encoding}; name the file's encoding with --encoding (Excel uses cp1252 or utf-16)"
    return ReadError(file, line, reason)


def pieces(file: str, source: Iterable[bytes], endings: Sequence[bytes]) -> Iterator[Piece]:
    """Cuts after the last of `endings` in each block, or after a line where a sentence goes on and on."""
    rest, line = b"", 1
    for block in source:
        cut = next((at + len(ending) for ending in endings if (at := block.rfind(ending)) >= 0), 0)
        if not cut and len(rest) > limits.SENTENCE_BYTES and not (cut := block.rfind(b"\n") + 1):
            reason = f"this line is longer than the limit of {limits.SENTENCE_BYTES:,} bytes"
            raise ReadError(file, line + rest.count(b"\n"), reason)
        if not cut or (line == 1 and not rest and len(block) < BLOCK >> 4):
            rest += block
            continue
        data = b"".join([rest, memoryview(block)[:cut], PADDING])
        yield Piece(file, data, line)
        rest, line = block[cut:], line + int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))
    if rest:
        yield Piece(file, rest + PADDING, line)


def check_utf8(piece: Piece) -> None:
    """Decodes only the neighbourhoods of bytes outside ASCII, which is enough to find any that are wrong."""
    words = np.frombuffer(piece.data, np.uint64, len(piece.data) // 8)
    is_high = (words & np.uint64(0x8080808080808080)) != 0
    is_high[1:] |= is_high[:-1].copy()
    try:
        words[is_high].tobytes().decode()
    except UnicodeDecodeError:
        try:
            piece.data.decode()
        except UnicodeDecodeError as error:
            raise undecodable(piece.file, piece.first_line, error, "UTF-8") from None
