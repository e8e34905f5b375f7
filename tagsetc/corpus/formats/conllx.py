"""CoNLL-X, the format of the shared tasks of 2006 and 2007."""

from collections import Counter

from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.format import Head, Wish, mostly
from tagsetc.corpus.parsing.numbered_lines import NumberedBatch, numbered_rows
from tagsetc.corpus.parsing.token_lines import Layout, LineFormat

_COLUMNS = ("ID", "FORM", "LEMMA", "CPOSTAG", "POSTAG", "FEATS", "HEAD", "DEPREL", "PHEAD", "PDEPREL")
# Test files stop before the syntax, and many others before the projective heads.
_WIDTHS = (6, 8, 10)


class Conllx(LineFormat):
    name = "conllx"
    suffixes = (".conllx",)
    usual_suffixes = (".conll", ".conll06", ".conll07")

    def recognises(self, head: Head) -> bool:
        return mostly(len(row) == len(_COLUMNS) for row in numbered_rows(head))

    def layout(self, head: Head) -> Layout:
        widths = Counter(len(row) for row in numbered_rows(head) if len(row) in _WIDTHS)
        width = max(widths, key=widths.__getitem__, default=len(_COLUMNS))
        fields = Fields(_COLUMNS[:width], "FORM", "LEMMA", (("POSTAG",),), (("POSTAG", "FEATS"),), features="FEATS")
        return Layout(NumberedBatch, fields, width=width, is_exact=True)

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        if wish.is_spanning and wish.old in fields.tags:
            return ("POSTAG", "FEATS")
        return super().place_for(fields, wish)
