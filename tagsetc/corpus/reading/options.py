"""What a user says about how files are read."""

from dataclasses import dataclass

from tagsetc.corpus.formats.registry import format_named
from tagsetc.corpus.parsing.streams import codec_of


@dataclass(frozen=True)
class ReadOptions:
    """What overrides a file's own names. `column` has the tag. A column is a name, or a number from 1.
    `element` is that of a token in XML, or several with commas between them."""

    format: str = ""
    column: str = ""
    notation: str = ""
    encoding: str = ""
    word_column: str = ""
    lemma_column: str = ""
    element: str = ""

    def __post_init__(self) -> None:
        if self.format:
            format_named(self.format)
        if self.encoding:
            codec_of(self.encoding)

    @property
    def titles(self) -> list[str]:
        """The names among the columns."""
        columns = (self.column, *self.column.split("+"), self.word_column, self.lemma_column)
        return [name for name in columns if name and not name.isdecimal()]
