"""Notices that most tags fail, and looks for the spec or column that was meant."""

from dataclasses import dataclass
from functools import lru_cache

from tagsetc.common.wording import listing
from tagsetc.compiler.catalogue import fitting_specs
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.samples import Fit, first_tokens
from tagsetc.model.additions import lacking_features
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.tagset import Tagset

# A handful of tokens is quicker to read than a guess about them.
_FEWEST_TAGS = 10
_DIAGNOSED = 60
# Short tags of another tagset are all near to some legal one, but no corpus has mostly slips of so many kinds.
_MANY_TAGS = 20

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


def misfit(file: CorpusFile, tagset: Tagset, roles: Roles) -> Misfit | None:
    """None where the tags are mostly legal, or mostly near to legal ones."""
    fit = roles.fit
    if fit is None or fit.holds_tags or sum(fit.counts.values()) < _FEWEST_TAGS:
        return None
    failing = sorted(fit.counts.keys() - fit.legal, key=lambda text: (-fit.counts[text], text))[:_DIAGNOSED]
    diagnoses = {text: _diagnose(tagset, text, fit.layer.notation) for text in failing}
    n_diagnosed = sum(fit.counts[text] for text in failing)
    n_repairable = sum(fit.counts[text] for text, diagnosis in diagnoses.items() if diagnosis.repair)
    n_foreign = sum(fit.counts[text] for text, diagnosis in diagnoses.items() if not diagnosis.suggestions)
    n_extensible = sum(fit.counts[text] for text in failing if lacking_features(fit.layer.notation, text))
    if (n_repairable + n_extensible) * 2 > n_diagnosed:
        return None
    specs = fitting_specs(fit.counts)
    if not specs and n_foreign * 4 <= n_diagnosed and len(failing) < _MANY_TAGS:
        return None
    return Misfit(tagset.name, roles.tag, specs, better_column(file, tagset, fit))


def better_column(file: CorpusFile, tagset: Tagset, fit: Fit) -> str:
    sample, batch = first_tokens(file), file.first_batch()
    places = [*(batch.fields.spanning_tags or ()), *((name,) for name in batch.filled_fields())]
    layers = (
        Layer(place, tagset, notation.name)
        for place in places
        for notation in tagset.corpus_notations
        if place != fit.layer.fields and (len(place) == 1 or notation.spans_fields)
    )
    return next((str(layer) for layer in layers if sample.fit(layer).holds_tags), "")
