"""What a user says about how files are read."""

import os
from dataclasses import dataclass
from pathlib import Path

from tagsetc.corpus.formats.registry import format_named
from tagsetc.corpus.parsing.streams import codec_of


@dataclass(frozen=True)
class ReadOptions:
    """What overrides a file's own names. `column` has the tag. A column is a name, or a number from 1.
    `element` is that of a token in XML, or several with commas between them. `sheet` is that of a workbook.

    `by_path` has the options of some files and folders, which hold where these say nothing."""

    format: str = ""
    column: str = ""
    notation: str = ""
    encoding: str = ""
    word_column: str = ""
    lemma_column: str = ""
    element: str = ""
    sheet: str = ""
    by_path: tuple[tuple[Path, "ReadOptions"], ...] = ()

    def __post_init__(self) -> None:
        if self.format:
            format_named(self.format)
        if self.encoding:
            codec_of(self.encoding)

    def given(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if value and isinstance(value, str)}

    def for_file(self, name: str) -> "ReadOptions":
        """With those of the nearest path."""
        if not self.by_path:
            return self
        path, known = Path(os.path.abspath(name)), dict(self.by_path)  # noqa: PTH100 (links are not followed)
        own = next((known[place] for place in (path, *path.parents) if place in known), ReadOptions())
        return ReadOptions(**own.given() | self.given())  # type: ignore[arg-type]

    @property
    def titles(self) -> list[str]:
        """The names among the columns."""
        columns = (self.column, *self.column.split("+"), self.word_column, self.lemma_column)
        return [name for name in columns if name and not name.isdecimal()]
