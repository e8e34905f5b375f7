"""The bytes of a file, in pieces that end between sentences."""

import codecs
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from tagsetc.common import limits
from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.common.paths import STANDARD_STREAM, packer_of
from tagsetc.corpus.errors import AccessError
from tagsetc.corpus.spans import PADDING

BLOCK = 1 << 21
# Naming a size saves asking the system for one, for each of many small files.
_BUFFER = 4096


class Piece(NamedTuple):
    """The first `size` bytes of `data` are whole lines of UTF-8. At least `PADDING` follows them."""

    file: str
    data: bytes
    size: int
    first_line: int

    @property
    def start(self) -> int:
        """Where the text starts, after the byte order mark of a file."""
        return len(codecs.BOM_UTF8) if self.first_line == 1 and self.data.startswith(codecs.BOM_UTF8) else 0


def piece_on_disk(file: str, path: str, offset: int, size: int, first_line: int) -> Piece:
    """A piece read again, from the `path` at which any process finds `file`."""
    with Path(path).open("rb") as stream:
        stream.seek(offset)
        data = stream.read(size + len(PADDING))
    return Piece(file, data.ljust(size + len(PADDING), b"\0"), size, first_line)


def whole_piece(file: str, data: bytes, first_line: int = 1) -> Piece:
    return Piece(file, data + PADDING, len(data), first_line)


def _open(file: str) -> AbstractContextManager[IO[bytes]]:
    if file == STANDARD_STREAM:
        return nullcontext(sys.stdin.buffer)
    return packer.open(file) if (packer := packer_of(file)) else open(file, "rb", _BUFFER)  # noqa: PTH123


def blocks(file: str) -> Iterator[bytes]:
    """The bytes of a file, unpacked. The first block is small, since most files are."""
    try:
        with _open(file) as stream:
            size = BLOCK >> 4
            while block := stream.read(size):
                yield block
                size = BLOCK if len(block) == size else 1
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise AccessError(file, 0, error.strerror.lower()) from None
        raise ReadError(file, 0, f"the packed file is damaged or cut short ({error})") from None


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


def pieces(file: str, source: Iterable[bytes], cut: Callable[[Piece], int]) -> Iterator[Piece]:
    """`cut` says where the last whole sentence of some lines ends, or 0 if it cannot tell yet."""
    rest, line = b"", 1
    for block, following in pairwise(chain(filter(None, source), [b""])):
        data = b"".join([rest, block, PADDING])
        end = len(rest) + len(block)
        size = cut(Piece(file, data, data.rfind(b"\n") + 1, line)) if following else end
        if size:
            yield Piece(file, data, size, line)
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8, size) == 10))
        rest = data[size:end]
        if len(rest) - rest.rfind(b"\n") > limits.SENTENCE_BYTES:
            reason = f"this line is longer than the limit of {limits.SENTENCE_BYTES:,} bytes"
            raise ReadError(file, line + rest.count(b"\n"), reason)


def halved(source: Iterable[bytes]) -> Iterator[bytes]:
    """For a file with little but words. It has several times more tokens in a block, and memory goes by tokens."""
    return (block[at : at + BLOCK // 2] for block in source for at in range(0, len(block), BLOCK // 2))


def check_utf8(piece: Piece) -> None:
    """Decodes only the neighbourhoods of bytes outside ASCII, which is enough to find any that are wrong."""
    words = np.frombuffer(piece.data, np.uint64, piece.size // 8 + 1)
    is_high = (words & np.uint64(0x8080808080808080)).astype(bool)
    is_high[1:] |= is_high[:-1].copy()
    try:
        words.compress(is_high).tobytes().decode()
    except UnicodeDecodeError:
        try:
            piece.data[: piece.size].decode()
        except UnicodeDecodeError as error:
            raise undecodable(piece.file, piece.first_line, error, "UTF-8") from None
