"""Writes a file with its tokens or sentences cut anew."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tagsetc.common.errors import ReadError
from tagsetc.common.output import Output
from tagsetc.common.paths import PathLike
from tagsetc.common.wording import listing
from tagsetc.corpus.documents import Document, Opener
from tagsetc.corpus.parsing.xml_edits import Edit, edited
from tagsetc.corpus.recutting.conllu import ConlluCutter
from tagsetc.corpus.recutting.cutter import Cutter, Recut
from tagsetc.corpus.recutting.elan import ElanCutter
from tagsetc.corpus.recutting.elements import FoliaCutter, TeiCutter
from tagsetc.corpus.recutting.tables import TableCutter
from tagsetc.corpus.writing.outputs import corpus_writer
from tagsetc.corpus.writing.retagging import Written

_CUTTERS: dict[str, type[Cutter[Any]]] = {
    "conllu": ConlluCutter,
    "tsv": TableCutter,
    "csv": TableCutter,
    "vertical": TableCutter,
    "tei": TeiCutter,
    "folia": FoliaCutter,
    "elan": ElanCutter,
}


@dataclass(frozen=True)
class Cuts:
    """By the rows of a document: tokens that change, in order; or a row before which a sentence is `split`; or one
    after which two are `joined`."""

    recuts: Sequence[Recut] = ()
    split: int = -1
    joined: int = -1


def cut_file(opener: Opener, name: str, document: Document, cuts: Cuts, target: PathLike) -> None:
    if document.reading.format not in _CUTTERS:
        raise ReadError(name, 0, f"tokens and sentences can be cut anew only in {listing(_CUTTERS, 'and')} files")
    (file, retagging), n_done = opener.open(name, is_whole=True), 0
    with corpus_writer(Output(target, force=True), document.reading) as write:
        for batch in file.batches():
            cutter = _CUTTERS[file.format.name](batch, retagging.roles)
            write(Written(edited(cutter.data, list(_edits(cutter, cuts, n_done)))))
            n_done += len(batch.text_rows())


def _edits(cutter: Cutter[Any], cuts: Cuts, n_done: int) -> Iterator[Edit]:
    """For a batch that comes after so many tokens of the text."""
    rows = cutter.batch.text_rows().tolist()
    own = range(n_done, n_done + len(rows))
    recuts = [recut._replace(row=rows[recut.row - n_done]) for recut in cuts.recuts if recut.row in own]
    for recut in recuts:
        if cutter.batch.is_virtual is not None and cutter.batch.is_virtual[recut.rows].any():
            raise cutter.refusal(recut.row, "a token that is no part of the text stands between these")
    if recuts:
        yield from cutter.recut(recuts)
    if cuts.split in own:
        yield from cutter.split_before(rows[cuts.split - n_done])
    if cuts.joined in own:
        yield from cutter.join_after(rows[cuts.joined - n_done])
