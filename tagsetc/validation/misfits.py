"""Notices that most tags fail, and looks for the spec or column that was meant."""

from dataclasses import dataclass
from functools import cache, lru_cache

from tagsetc.compiler.driver import load
from tagsetc.compiler.layers import bundled_specs
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.roles import Roles, n_legal, sample_of
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.tagset import Tagset
from tagsetc.wording import listing

# A handful of tokens is quicker to read than a guess about them.
_FEWEST_TAGS = 10
_MANY_TAGS = 300
_DIAGNOSED = 60

_bundled = cache(load)
_diagnose = lru_cache(maxsize=10_000)(diagnose)


@dataclass(frozen=True)
class Misfit:
    spec: str
    column: str
    better_specs: tuple[str, ...]
    better_column: str

    def message(self) -> str:
        start = (
            f"most tags in the column {self.column} are not tags of {self.spec}: "
            "this looks like the wrong spec or column."
        )
        if self.better_column:
            return f"{start} The column {self.better_column} fits; name it with --column"
        if self.better_specs:
            return f"{start} They fit the bundled spec {listing(self.better_specs, 'or')}"
        return f"{start} No bundled spec fits; choose a column with --column, or draft a spec with 'tagsetc infer'"

    def suggestions(self) -> tuple[str, ...]:
        return self.better_specs


def misfit(batch: Batch, tagset: Tagset, roles: Roles) -> Misfit | None:
    if roles.fit >= 0.5 or (total := sum((sample := sample_of(batch, roles.tag)).values())) < _FEWEST_TAGS:
        return None
    notation = tagset.notation(roles.notation)
    failing = sorted((text for text in sample if not notation.read_set(text)), key=lambda text: -sample[text])[
        :_DIAGNOSED
    ]
    diagnoses = {text: _diagnose(tagset, text, notation) for text in failing}
    n_diagnosed = sum(sample[text] for text in failing)
    n_repairable = sum(sample[text] for text, diagnosis in diagnoses.items() if diagnosis.repair)
    n_foreign = sum(sample[text] for text, diagnosis in diagnoses.items() if not diagnosis.suggestions)
    if n_repairable * 2 > n_diagnosed:
        return None
    others = [name for name in batch.fields.tags if name != roles.tag]
    column = next((name for name in others if _fit(sample_of(batch, name), tagset) > 0.8), "")
    specs = fitting_specs(sample)
    is_plain = specs or column or n_foreign * 4 > n_diagnosed or total >= _MANY_TAGS
    return Misfit(tagset.name, roles.tag, specs, column) if is_plain else None


def fitting_specs(sample: dict[str, int]) -> tuple[str, ...]:
    """The bundled specs that most of some tags are legal in, and no other has more of; the largest first."""
    fits = {name: _fit(sample, _bundled(name)) for name in bundled_specs()}
    best = max(0.8, *fits.values())
    return tuple(sorted((name for name, fit in fits.items() if fit == best), key=lambda name: -_bundled(name).size))


def _fit(sample: dict[str, int], tagset: Tagset) -> float:
    return max(n_legal(sample, notation) for notation in tagset.corpus_notations) / max(1, sum(sample.values()))
