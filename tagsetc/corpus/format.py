"""What a format is: how it is recognised, read, edited and written."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice
from typing import ClassVar, NamedTuple

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.tokens import Tokens

HEAD_BYTES = 1 << 16
_MOST_LINES = 300
_XML_ROOT = re.compile(rb"(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\]\s*)?>)*+<([\w.:-]+)", re.DOTALL)
_NO_CONTENT = re.compile(r"\s*$|# [^\t]*\t*$|<[^\t]+>$")


def mostly(flags: Iterable[object]) -> bool:
    """Whether more than half hold."""
    truths = list(map(bool, flags))
    return sum(truths) * 2 > len(truths)


@dataclass(frozen=True)
class Head:
    """The start of a file, by which its format and layout are recognised.

    `titles` are the columns that the user named, and `is_tag` says whether a text is a tag of the spec.
    At `path` the file can be read again, if it needs no unpacking or decoding. The user may have named the
    `word_column`, the XML `elements` of tokens, and the `sheet` of a workbook.
    """

    file: str
    suffix: str
    data: bytes
    titles: Collection[str] = ()
    is_tag: Callable[[str], bool] = lambda _: False
    path: str = ""
    word_column: str = ""
    elements: Sequence[str] = ()
    sheet: str = ""

    @cached_property
    def whole_lines(self) -> bytes:
        if len(self.data) < HEAD_BYTES:
            return self.data
        return self.data[: self.data.rfind(b"\n") + 1 or None]

    @cached_property
    def lines(self) -> list[str]:
        return [line.rstrip("\r ") for line in self.whole_lines.decode("utf-8-sig", "replace").split("\n")]

    @cached_property
    def content(self) -> list[str]:
        """The first lines that are neither empty, nor comments, nor markup."""
        return list(islice(filterfalse(_NO_CONTENT.match, self.lines), _MOST_LINES))

    @cached_property
    def markup(self) -> bytes:
        """The bytes as ASCII has them, also in UTF-16, if they start with a tag."""
        start = self.data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
        return start.replace(b"\0", b"") if start.startswith(b"<") else b""

    @cached_property
    def root(self) -> str:
        """The local name of the first XML element, if the file starts with one."""
        match = _XML_ROOT.match(self.markup)
        return match[1].decode().rpartition(":")[2] if match else ""


class Part(NamedTuple):
    """`size` bytes of a file. Where they can be parsed by themselves, `batch` is the function that does so.
    `again` reads them anew first, which costs another process less than being sent them."""

    batch: Batch | Callable[[], Batch]
    size: int
    again: Callable[[], Batch] | None = None

    def parsed(self) -> Batch:
        return self.batch if isinstance(self.batch, Batch) else self.batch()


class Wish(NamedTuple):
    """New tags that need a place: the name of their tagset, and whether their notation spans two fields.
    `old` has the tags that they were converted from, if any, and `filled` are the fields that are in use."""

    tagset: str
    is_spanning: bool
    old: TagFields
    filled: Collection[str]


class Format(ABC):
    """A format reads a file as batches, whose handles edit it in place."""

    name: ClassVar[str]
    # A file with one of `suffixes` is in this format whatever it looks like. One with `usual_suffixes` may be.
    suffixes: ClassVar[tuple[str, ...]] = ()
    usual_suffixes: ClassVar[tuple[str, ...]] = ()
    has_words: ClassVar[bool] = True
    has_place_for_each_tagset: ClassVar[bool] = False
    # The notation that files in this format have, if a tagset has one of that name.
    usual_notation: ClassVar[str] = ""
    # What a file without tokens is, if that is no mistake.
    without_tokens: ClassVar[str] = ""
    # What to do with a character that the file's encoding lacks.
    encoding_errors: ClassVar[str] = "strict"

    @abstractmethod
    def recognises(self, head: Head) -> bool: ...

    def is_unmistakable(self, head: Head) -> bool:
        """Whether a file that is recognised must be a corpus, whatever its name."""
        return True

    def encoding(self, head: Head) -> str:
        """The encoding that the format or the file states, or '' for UTF-8."""
        return ""

    def sheets(self, path: str) -> list[str]:
        """The titles of the tables in a file, of which one is read."""
        return []

    @abstractmethod
    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        """`blocks` is the whole file, in UTF-8."""

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        """Where new tags go; nothing if there is no place for them."""
        return wish.old or next(iter(fields.places(is_spanning=wish.is_spanning)), ())


class WritableFormat(Format):
    """A format in which tokens from any other can be written."""

    new_suffix: ClassVar[str]
    # The columns of `Tokens` that it has no place for.
    lacks: ClassVar[tuple[str, ...]] = ()
    is_sheet: ClassVar[bool] = False

    def is_as_written(self, batch: Batch) -> bool:
        """Whether a file in this format is laid out as `write` would do it."""
        return True

    def renamed(self, samples: Mapping[str, Sequence[str]]) -> Mapping[str, str]:
        """This format's own names for some fields of another, given a sample of each."""
        return {}

    def header(self, tokens: Tokens) -> bytes:
        return b""

    def joiner(self) -> Callable[[bytes], bytes]:
        """Takes what `write` gave for each batch of a file in turn, and adds what depends on the batches before."""
        return bytes

    @abstractmethod
    def write(self, tokens: Tokens) -> bytes: ...
