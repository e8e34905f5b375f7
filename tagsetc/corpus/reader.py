"""Opens a corpus file in whatever format it has."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from tagsetc.corpus import formats, streams
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.markup import read_markup
from tagsetc.corpus.running import RunningText
from tagsetc.corpus.tabular import Dialect
from tagsetc.errors import TagsetcError
from tagsetc.wording import did_you_mean


@dataclass(frozen=True)
class ReadOptions:
    """What overrides the reader's own findings. `column` has the tag, by name or by number from 1."""

    format: str = ""
    column: str = ""
    notation: str = ""
    encoding: str = ""
    word_column: str = ""

    def __post_init__(self) -> None:
        if self.format and self.format not in formats.FORMATS:
            raise TagsetcError(f"there is no format '{self.format}'; {did_you_mean(self.format, formats.FORMATS)}")
        if self.encoding:
            streams.codec_of(self.encoding)


class CorpusFile:
    """One file, to be read once. Whatever its `encoding`, its batches have it as UTF-8."""

    def __init__(self, file: str, options: ReadOptions) -> None:
        self.file = file
        source = streams.blocks(file)
        head = next(source, b"")
        self.encoding = options.encoding or "latin-1" * (options.format == "plk" or formats.is_plk(file, head))
        self._is_utf8 = bool(self.encoding)
        if self.encoding and streams.codec_of(self.encoding).name.startswith("utf-8"):
            self.encoding = ""
        if self.encoding:
            source = streams.as_utf8(file, chain([head], source), self.encoding)
            head = next(source)
        self._source = chain([head], source)
        self.layout = formats.recognise(file, head, options.format, options.column or options.word_column)

    def pieces(self) -> Iterator[streams.Piece]:
        """For a text format: the parts that `layout.parse` reads, each without the others."""
        assert isinstance(self.layout, Dialect | RunningText)
        return streams.pieces(self.file, self._source, self.layout.endings)

    def batches(self) -> Iterator[Batch]:
        if isinstance(self.layout, Dialect | RunningText):
            return map(self.layout.parse, self.pieces())
        return read_markup(self.file, self._source, self.layout, is_utf8=self._is_utf8)
