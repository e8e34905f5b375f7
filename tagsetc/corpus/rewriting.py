"""Writes the batches of a file back, in the encoding that the file came in."""

import codecs
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from tagsetc.corpus.batch import Repeats
from tagsetc.corpus.streams import STANDARD_INPUT
from tagsetc.errors import TagsetcError
from tagsetc.model.attributes import feature_values
from tagsetc.model.notation import Notation
from tagsetc.output import PathLike, replacing

# Takes UTF-8, and the encoding to write it in, which is '' for UTF-8 itself.
Writer = Callable[[bytes, str], object]


@contextmanager
def corpus_writer(path: PathLike) -> Iterator[Writer]:
    """Writes to a file that appears only when it is whole, or to standard output for `-`."""
    encoders: dict[str, codecs.IncrementalEncoder] = {}
    with nullcontext(sys.stdout.buffer) if path == STANDARD_INPUT else replacing(path) as stream:

        def write(data: bytes, encoding: str) -> None:
            if encoding and encoding not in encoders:
                encoders[encoding] = codecs.getincrementalencoder(encoding)()
            try:
                stream.write(encoders[encoding].encode(data.decode()) if encoding else data)
            except UnicodeEncodeError as error:
                character = error.object[error.start]
                raise TagsetcError(
                    f"{path}: '{character}' cannot be written in {encoding}, the file's encoding"
                ) from None

        yield write


def repeat_keys(notation: Notation) -> list[str]:
    return [name.lower() for name in notation.space.attributes]


def repeats_in(notation: Notation, *earlier: Notation) -> Repeats:
    """How the fields that repeat a tag follow from it. Those of the `earlier` tagsets are dropped."""

    def of(text: str) -> tuple[str, dict[str, str]]:
        if not notation.read_set(text):
            return text, {}
        tag = notation.ordered(notation.read_set(text)[0])
        head, entries = notation.head(tag), notation.layout(tag).entries
        shown = tuple(feature for feature in tag if feature != head and entries[feature].spelling)
        return entries[head].spelling, {
            name.lower(): ",".join(values) for name, values in feature_values(shown).items()
        }

    return Repeats(list(dict.fromkeys(key for one in (notation, *earlier) for key in repeat_keys(one))), of)
