"""What the elements of TEI mean for the reading text."""

# Outside an `s`, these start and end sentences.
BLOCKS = frozenset(["p", "u", "head", "l", "ab", "item", "cell", "speaker", "stage", "div", "body", "text"])
# Of the children of a `choice` or an `app`, the first of `READINGS` is the text, or else the first child.
ALTERNATIONS = frozenset(["choice", "app", "rdgGrp"])
READINGS = ("corr", "reg", "expan", "lem", "norm", "dipl")
# Menota has these in a word, with or without a `choice` around them.
LAYERS = frozenset(["norm", "dipl", "facs", "pal"])
NOT_TEXT = frozenset(["del", "surplus", "fw"])
NOT_IN_WORD = NOT_TEXT | {"note", "desc", "am", "metamark", "fs", "figure"}
LINE_BREAKS = frozenset(["lb", "pb", "cb"])
# A `w` may hold these. At the edge of any other, a word is cut into parts.
WITHIN_WORDS = frozenset(
    "hi g seg choice sic corr orig reg abbr expan ex supplied unclear add subst damage restore".split()  # noqa: SIM905
)
