"""What a format must do to be cut anew."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from tagsetc.common.errors import ReadError
from tagsetc.common.wording import listing
from tagsetc.corpus.addresses import letters
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.parsing.xml_edits import Edit
from tagsetc.corpus.reading.roles import Roles

B = TypeVar("B", bound=Batch)


class Recut(NamedTuple):
    """The `size` tokens from `row` on become the `words`, which have the same letters. The first keeps what it has,
    and the others must have nothing."""

    row: int
    size: int
    words: Sequence[str]

    @property
    def rows(self) -> range:
        return range(self.row, self.row + self.size)


class Cutter(ABC, Generic[B]):
    """Its edits are to the content of the batch."""

    def __init__(self, batch: B, roles: Roles) -> None:
        self.batch, self.roles, self.data = batch, roles, batch.handle.content
        self.words = batch.column(roles.word)

    @abstractmethod
    def recut(self, recuts: Sequence[Recut]) -> Iterable[Edit]: ...

    @abstractmethod
    def split_before(self, row: int) -> Iterable[Edit]: ...

    @abstractmethod
    def join_after(self, row: int) -> Iterable[Edit]:
        """`row` is the last of its sentence."""

    def refusal(self, row: int, why: str) -> ReadError:
        reason = f"the text cannot be cut anew at '{self.words[row]}': {why}"
        return ReadError(self.batch.file, int(self.batch.lines[row]), reason)

    def require_nothing_lost(self, row: int, layers: Iterable[str]) -> None:
        if names := list(layers):
            raise self.refusal(row, f"this token's {listing(names)} would be lost")


def pieces(text: str, words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word as `text` has it, with the spaces that follow it there."""
    places = [at for at, character in enumerate(text) if not character.isspace()]
    start = 0
    for end in accumulate(len(letters(word)) for word in words):
        stop = places[end - 1] + 1
        yield text[places[start] : stop], text[stop : places[end]] if end < len(places) else ""
        start = end
