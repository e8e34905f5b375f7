"""ELAN, where the words are a symbolic subdivision of their utterance."""

from collections.abc import Iterator, Sequence

from tagsetc.corpus.formats.elan import ElanBatch
from tagsetc.corpus.parsing.elan_document import SUBDIVISION
from tagsetc.corpus.parsing.xml_edits import Edit
from tagsetc.corpus.recutting.cutter import Cutter, Recut

_OWN_TIMES = "its sentences are annotations with times of their own; change those in ELAN"


class ElanCutter(Cutter[ElanBatch]):
    def recut(self, recuts: Sequence[Recut]) -> Iterator[Edit]:
        tokens = self.batch.own_tokens()
        document, layer = tokens.document, self.roles.layer
        own = {self.roles.lemma, *(layer.fields if layer else ())}
        for recut in recuts:
            tier, words = tokens.rows[recut.row][0], [tokens.rows[row][1] for row in recut.rows]
            if document.types.get(tier.type) != SUBDIVISION:
                raise self.refusal(recut.row, "it has times of its own; change it in ELAN")
            for row in recut.rows:
                for name, below in tokens.fields[tier].items():
                    found, _ = tokens.annotations(row, name)
                    if any(one.value for one in found) and (row > recut.row or name not in own):
                        raise self.refusal(row, f"it has an annotation on the tier {below.id}, which would not fit")
                    for one in found if row > recut.row else ():
                        document.remove(below, one)
            document.subdivide(tier, words, recut.words)
        return document.edits()

    def split_before(self, row: int) -> list[Edit]:
        raise self.refusal(row, _OWN_TIMES)

    def join_after(self, row: int) -> list[Edit]:
        raise self.refusal(row, _OWN_TIMES)
