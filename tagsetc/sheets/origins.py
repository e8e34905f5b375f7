"""What each row of a sheet records about its token, so that the rows may come back in any order."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from tagsetc.corpus.addresses import Address, letters

# The sheets of version 1 had no origins.
_VERSION = 2


class Origin(NamedTuple):
    """`file` and `spec` start from the folder `home`, which starts from the sheet's. The token is the `word` at the
    `offset` of a `sentence` with `size` letters. `tag` and `lemma` were proposed for it, and its file had those in
    `was`, which is empty for running text."""

    home: str
    spec: str
    file: str
    options: Mapping[str, str]
    sentence: str
    size: int
    offset: int
    word: str
    tag: str
    lemma: str
    was: tuple[str, ...]

    @property
    def address(self) -> Address:
        return Address(self.file, self.sentence, self.offset, self.word)

    @property
    def span(self) -> range:
        return range(self.offset, self.offset + len(letters(self.word)))

    def cell(self) -> str:
        return json.dumps([_VERSION, *self], ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    def of(cell: str) -> "Origin":
        """Raises `ValueError` if the cell is not as it was written."""
        match json.loads(cell):
            case [
                version, str(), str(), str(), dict(options), str(), int(size), int(offset), str(), str(), str(),
                [] | [str(), str()],
            ] as fields if version == _VERSION and 0 <= offset < size and all(map(str, options.values())):  # fmt: skip
                return Origin(*fields[1:])
        raise ValueError(cell)
