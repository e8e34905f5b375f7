"""Which field of a file has the word, the tag and the lemma, and how a user names one."""

from dataclasses import dataclass
from typing import NoReturn

from tagsetc.common.wording import did_you_mean, table_lines
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column
from tagsetc.corpus.errors import ColumnError
from tagsetc.corpus.fields import UNTAGGED, TagFields
from tagsetc.corpus.parsing.headers import plain
from tagsetc.corpus.parsing.xml_edits import NAME
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.samples import (
    Fit,
    first_tokens,
)

_SHOWN_ROWS = 4


@dataclass(frozen=True)
class Roles:
    """`word` and `lemma` are '' if the file has no such field, and `layer` is None if it has none for tags.

    `fit` is what the layer has for some tokens. It `is_named` if an option or a name chose it, and not its content.
    `twins` have the same tags in other notations, and `rivals` are fields with tags of the tagset that are not read.
    The `empty` fields would have been read if they had anything. With `has_passages`, `word` has running text.
    """

    word: str = ""
    lemma: str = ""
    layer: Layer | None = None
    fit: Fit | None = None
    is_named: bool = False
    twins: tuple[Layer, ...] = ()
    rivals: tuple[str, ...] = ()
    empty: tuple[str, ...] = ()
    has_passages: bool = False

    def tags(self, batch: Batch) -> Column[str]:
        for name in self.empty:
            for row in batch.column(name).where(lambda text: text not in UNTAGGED)[:1].tolist():
                reason = (
                    f"the column {name} has tags here, and none where the file starts; say which to read with --column"
                )
                raise ColumnError(batch.file, int(batch.lines[row]), reason)
        return self.layer.read(batch) if self.layer else batch.column("")

    @property
    def tag(self) -> str:
        return str(self.layer or "")

    @property
    def notation(self) -> str:
        return self.layer.notation_name if self.layer else ""

    @property
    def holds_tags(self) -> bool:
        return self.fit is not None and self.fit.holds_tags


def field_named(batch: Batch, wanted: str) -> str:
    """The field that a user means by a name in any letter case, or by a number."""
    fields = batch.fields
    if not wanted or wanted in fields.names:
        return wanted
    if wanted.isdecimal() and int(wanted) > 0 and batch.has_columns:
        if int(wanted) <= len(fields.names):
            return fields.names[int(wanted) - 1]
        if fields.named_by == "position" or wanted in batch.filled_fields():
            return wanted
    known = {plain(name): name for name in reversed(fields.names)}
    if found := fields.aliases.get(wanted) or (plain(wanted) and known.get(plain(wanted))):
        return found
    if batch.has_columns or not NAME.match(wanted.lstrip("@")):
        raise ColumnError(batch.file, 0, f"there is no column '{wanted}'; {did_you_mean(wanted, fields.names)}")
    return wanted.lstrip("@")


def fields_named(batch: Batch, wanted: str) -> TagFields:
    """`A+B` is two fields that are read as one."""
    return (wanted,) if wanted in batch.fields.names else tuple(field_named(batch, name) for name in wanted.split("+"))


def ask_for_column(file: CorpusFile, doubt: str, example: str, option: str = "--column") -> NoReturn:
    """Stops, with the first rows and the option that settles the doubt."""
    sample, batch = first_tokens(file), file.first_batch()
    names = [name for name in batch.fields.names if batch.has_columns or sample.is_filled(name)]
    columns = [[name, *(text[:40] for text in sample.texts(name)[:_SHOWN_ROWS])] for name in names]
    if batch.has_columns and batch.fields.named_by != "position":
        columns = [[str(number), *column] for number, column in enumerate(columns, 1)]
    rows = "".join(f"\n  {line}" for line in table_lines(zip(*columns, strict=True)))
    raise ColumnError(file.name, 0, f"{doubt}; say which, as in {option} {example}{rows}")
