"""The methods of tagging, by name. The command line reads this, so it imports none of them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from tagsetc.common.errors import TagsetcError
from tagsetc.common.wording import did_you_mean, listing
from tagsetc.tagging.sources.requests import COLUMN, COMMAND, CORPUS, KINDS, LEXICON, Kind

Weighting = Literal["none", "information-gain", "gain-ratio"]

# The taggers of Zavrel and Daelemans (2000).
SINGLE = ("tnt", "mbt", "maxent", "brill")
CRF, PAPER = "crf", "paper"


@dataclass(frozen=True)
class Recipe:
    """A method is a CRF if it has no `taggers`. Those vote, perhaps by weight, unless a memory combines them.

    `sources` are the kinds of source that it takes, and `corpus_taggers` what it trains on a corpus.
    """

    taggers: tuple[str, ...] = ()
    is_weighted: bool = False
    has_memory: bool = False
    sources: tuple[Kind, ...] = ()
    corpus_taggers: tuple[str, ...] = ()

    @property
    def is_crf(self) -> bool:
        return not self.taggers


_CATEGORICAL = (LEXICON, CORPUS, COMMAND, COLUMN)
METHODS = {
    CRF: Recipe(sources=KINDS, corpus_taggers=(CRF,)),
    PAPER: Recipe(SINGLE, has_memory=True, sources=_CATEGORICAL, corpus_taggers=SINGLE[:3]),
    **{name: Recipe((name,)) for name in SINGLE},
    "vote": Recipe(SINGLE),
    "weighted-vote": Recipe(SINGLE, is_weighted=True),
}


@dataclass(frozen=True)
class Method:
    """`name` is one of `METHODS`. `k` and `weighting` set the combiner of `paper`, and `seed` the order of training
    in `crf`."""

    name: str = CRF
    k: int = 1
    weighting: Weighting = "none"
    seed: int = 0

    @property
    def recipe(self) -> Recipe:
        if self.name not in METHODS:
            raise TagsetcError(f"there is no method '{self.name}'; {did_you_mean(self.name, METHODS)}")
        return METHODS[self.name]

    def require_fitting(self, kinds: Collection[Kind]) -> None:
        """`kinds` are those of the sources that it is given."""
        for kind in kinds:
            if kind not in self.recipe.sources:
                able = listing((repr(name) for name, recipe in METHODS.items() if kind in recipe.sources), "or")
                raise TagsetcError(f"the method '{self.name}' cannot use --from-{kind.name}; use {able}")
        if not self.recipe.has_memory and (self.k, self.weighting) != (1, "none"):
            raise TagsetcError("--k and --weighting go with --method paper")
