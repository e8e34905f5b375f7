"""What people decide, as steps that can be written into a corpus and taken back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagsetc.common.wording import counted
from tagsetc.corpus.addresses import Address

TAG, LEMMA, CHECKED, FLAG = "tag", "lemma", "checked", "flag"
WORDS, SPLIT, JOIN = CUTS = "words", "split", "join"
KINDS = (TAG, LEMMA, CHECKED, FLAG, *CUTS)
# What stands between the words of a step.
BETWEEN = "\t"
MIGRATION = "migration"
_SUMMARIES = {
    TAG: "the tag of",
    LEMMA: "the lemma of",
    CHECKED: "the confirming of the sentence that starts with",
    FLAG: "the flag on",
    WORDS: "the new cutting of",
    SPLIT: "the new sentence at",
    JOIN: "the joining of sentences at",
}


class Step(NamedTuple):
    """A token's tag, lemma or flag goes from `old` to `new`, or a sentence is checked, or some words are cut anew.

    A sentence is split at the address, or joined there with the next. Then `new` is the sentence that starts where it
    did.
    """

    kind: str
    address: Address
    old: str = ""
    new: str = ""

    @property
    def changes_file(self) -> bool:
        return self.kind in CUTS or (self.kind in (TAG, LEMMA) and self.old != self.new)

    def moved(self, old: str, new: str) -> "Step":
        """After the file `old` is called `new`."""
        return self._replace(address=self.address._replace(file=new)) if self.address.file == old else self

    def inverse(self) -> "Step":
        if self.kind in (SPLIT, JOIN):
            address = Address(self.address.file, self.new, self.address.offset)
            return Step(JOIN if self.kind == SPLIT else SPLIT, address, new=self.address.sentence)
        return self._replace(old=self.new, new=self.old)


@dataclass(frozen=True, eq=False)
class Decision:
    """Its steps hold all or none. `origin` says in which sheet or round it was made, and `score` how many of the
    tagger's proposals stood, of how many. It may be one that `undoes` another, or that `redoes` one that was undone."""

    id: str
    time: str
    annotator: str
    steps: Sequence[Step]
    origin: str = ""
    score: Sequence[int] = ()
    undoes: str = ""
    redoes: str = ""

    @property
    def files(self) -> list[str]:
        """Those that it changes."""
        return list(dict.fromkeys(step.address.file for step in self.steps if step.changes_file))

    @property
    def summary(self) -> str:
        """What it is, such as 'the tag of “huis” in a.conllu'."""
        step = self.steps[-1] if self.steps[-1].kind == CHECKED else self.steps[0]
        n_tokens, word, file = len({one.address for one in self.steps}), step.address.word, step.address.file
        if self.origin == MIGRATION:
            return f"the migration of {counted(n_tokens, 'token')}"
        if n_tokens > 1 and step.kind != CHECKED and not self.cuts:
            return f"a change of {n_tokens:,} tokens, the first “{word}” in {file}"
        return f"{_SUMMARIES[step.kind]} “{word}” in {file}"

    @property
    def cuts(self) -> bool:
        return any(step.kind in CUTS for step in self.steps)
