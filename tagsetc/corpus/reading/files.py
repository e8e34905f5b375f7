"""Opens a corpus file in whatever format it has."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from tagsetc.common.paths import STANDARD_STREAM, packer_of, suffix_of
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.errors import EmptyError, NoCorpusError
from tagsetc.corpus.format import HEAD_BYTES, Head, Part
from tagsetc.corpus.formats.foreign import ZIP
from tagsetc.corpus.formats.registry import recognise
from tagsetc.corpus.parsing import streams
from tagsetc.corpus.parsing.xml_tree import whole_file
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.model.tagset import Tagset

# How far into a file its fields and its notation are looked for.
_PREVIEWED_TOKENS = 200_000


def _lasting_path(name: str) -> str:
    """Where any process finds the same bytes, which it does not at a name such as /dev/stdin; or ''."""
    path = Path(name).resolve()
    return str(path) if name != STANDARD_STREAM and not packer_of(name) and path.is_file() else ""


class CorpusFile:
    """One file, to be read once. Whatever its `encoding`, its batches have it as UTF-8.

    `tagset` only helps to tell a table with spaces from prose. A file that `is_whole` is parsed at once.
    """

    def __init__(
        self, name: str, options: ReadOptions, tagset: Tagset | None = None, *, is_whole: bool = False
    ) -> None:
        options = options.for_file(name)
        self.name, self.options = name, options
        self._blocks = streams.blocks(name)
        data = self._peek()
        path = _lasting_path(name) if len(data) == HEAD_BYTES else ""
        elements = options.element.replace(",", " ").split()
        self.head = Head(
            name,
            suffix_of(name),
            data,
            options.titles,
            (tagset or ()).__contains__,
            path,
            options.word_column,
            elements,
            options.sheet,
        )
        self.encoding = ""
        self._decode("" if data.startswith(ZIP) else options.encoding)
        self.format = recognise(self.head, options.format)
        if not options.encoding:
            self._decode(self.format.encoding(self.head))
        if is_whole:
            self._blocks = iter([whole_file(name, self._blocks)])
        self._parts = self.format.read(self.head, self._blocks)
        self._previewed: list[Part] = []
        self.is_previewed_whole = False

    def _peek(self) -> bytes:
        start = b""
        while len(start) < HEAD_BYTES and (block := next(self._blocks, None)) is not None:
            start += block
        again = (start[at : at + streams.BLOCK] for at in range(0, len(start), streams.BLOCK))
        self._blocks = chain(again, self._blocks)
        return start[:HEAD_BYTES]

    def _decode(self, encoding: str) -> None:
        if encoding and not streams.codec_of(encoding).name.startswith("utf-8"):
            self.encoding = encoding
            self._blocks = streams.as_utf8(self.name, self._blocks, encoding)
            self.head = replace(self.head, data=self._peek(), path="")

    def preview(self) -> Iterator[Batch]:
        """The first batches, as often as they are wanted."""
        index = n_lines = 0
        while n_lines < _PREVIEWED_TOKENS:
            if index == len(self._previewed):
                if (part := next(self._parts, None)) is None:
                    self.is_previewed_whole = True
                    return
                self._previewed.append(Part(part.parsed(), part.size))
            batch = self._previewed[index].parsed()
            yield batch
            index, n_lines = index + 1, n_lines + len(batch) + len(batch.malformed)

    def is_one_batch(self) -> bool:
        return len(list(islice(self.preview(), 2))) == 1 and self.is_previewed_whole

    def first_batch(self) -> Batch:
        """The first with tokens, or with lines that should have been."""
        malformed = None
        for batch in self.preview():
            if len(batch):
                return batch
            malformed = batch if malformed is None and batch.malformed else malformed
        if malformed is not None:
            return malformed
        if self.format.without_tokens:
            raise NoCorpusError(self.name, 0, self.format.without_tokens)
        raise EmptyError(self.name, 0, "the file has no tokens")

    def parts(self) -> Iterator[Part]:
        """The whole file. After this there is no preview."""
        while self._previewed:
            yield self._previewed.pop(0)
        yield from self._parts

    def batches(self) -> Iterator[Batch]:
        return (part.parsed() for part in self.parts())
