"""TreeTagger's lexicon: a line has a word, a tab, and then each of its tags followed by the lemma."""

from dataclasses import replace

from tagsetc.common.errors import ReadError
from tagsetc.corpus.columns import intern
from tagsetc.corpus.format import Head, mostly
from tagsetc.corpus.parsing import streams
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.samples import starts_like
from tagsetc.corpus.sentences import Sentences, composed, from_words

_NO_LEMMA = "-"


def is_treetagger_lexicon(head: Head) -> bool:
    """With one tag for each word and only tabs, it is a table like any other."""
    lines = [(word, rest, rest.split()) for word, _, rest in (line.partition("\t") for line in head.content)]
    if not mostly(items and len(items) % 2 == 0 for *_, items in lines):
        return False
    pairs = [(lemma, word) for word, _, items in lines for lemma in items[1::2]]
    lemmas, words = [word if lemma == _NO_LEMMA else lemma for lemma, word in pairs], [word for _, word in pairs]
    is_ragged = len({len(items) for *_, items in lines if len(items) % 2 == 0}) > 1
    return (is_ragged or mostly(" " in rest for _, rest, _ in lines)) and starts_like(lemmas, words)


def read_treetagger_lexicon(name: str) -> Sentences:
    words, tags, lemmas = list[str](), list[str](), list[str]()
    for piece in streams.pieces(name, streams.blocks(name), lambda piece: piece.size):
        streams.check_utf8(piece)
        lines = composed(piece.data[piece.start : piece.size].decode()).split("\n")
        for number, line in enumerate(lines, piece.first_line):
            word, _, rest = line.partition("\t")
            # Where tabs separate the analyses, a lemma may have a space.
            analyses = [one.split(maxsplit=1) for one in rest.split("\t")]
            has_long_lemma = " " in word and all(len(one) == 2 for one in analyses)
            items = [item.strip() for one in analyses for item in one] if has_long_lemma else rest.split()
            if len(items) % 2 and not line.startswith("# "):
                raise ReadError(name, number, "in a lexicon of TreeTagger's, each tag is followed by one lemma")
            for tag, lemma in zip(items[::2], items[1::2], strict=False):
                words.append(word)
                tags.append(tag)
                lemmas.append("" if lemma == _NO_LEMMA else lemma)
    return replace(from_words([words]), tags=intern(tags), lemmas=intern(lemmas), roles=Roles(layer=Layer(("tag",))))
