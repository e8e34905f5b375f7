"""Drafts a spec from files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tagsetc.corpus.counting import count_corpus
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.inference.draft import draft_spec
from tagsetc.paths import PathLike
from tagsetc.wording import listing, printable


@dataclass(frozen=True)
class Draft:
    """The text of a spec, how many tags it has, and which columns they were taken from."""

    text: str
    n_tags: int
    columns: tuple[str, ...]


def infer(paths: Iterable[PathLike], options: ReadOptions | None = None) -> Draft:
    """Draft a spec that has exactly the tags in some corpora, or in some lists with a tag on each line."""
    paths = list(paths)
    found = count_corpus(paths, None, options)
    origin = printable(listing((Path(path).name for path in paths), most=3))
    return Draft(draft_spec(found.counts, found.examples, origin), len(found.counts), tuple(found.columns))
