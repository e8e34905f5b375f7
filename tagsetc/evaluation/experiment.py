"""The tables of Zavrel and Daelemans (2000), for a user's own sample and sources."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import InputError
from tagsetc.common.paths import PathLike, Paths, several
from tagsetc.compiler.driver import Spec, load
from tagsetc.corpus.columns import Column, Flags, Indices, constant
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, concatenated
from tagsetc.evaluation.results import ALL, ALL_LEMMAS, ALL_SOURCES, DEFAULT, NATIVE, NO_SOURCE, Results, Size
from tagsetc.evaluation.scores import are_equal
from tagsetc.model.tagset import Tagset
from tagsetc.tagging import combiners
from tagsetc.tagging.crf.hashing import Keys
from tagsetc.tagging.evidence import Testimony
from tagsetc.tagging.lemmas.references import References
from tagsetc.tagging.lemmas.stacking import stacked_lemmas, train_lemmas
from tagsetc.tagging.methods import CRF, METHODS, PAPER, Method
from tagsetc.tagging.samples import read_sample
from tagsetc.tagging.sources.assembly import Assembly, assemble
from tagsetc.tagging.sources.requests import Sources
from tagsetc.tagging.taggers.memory import Ib1
from tagsetc.tagging.text import Text
from tagsetc.tagging.training import fit

_FEWEST_TOKENS = 100


@dataclass(frozen=True)
class _Split:
    """All that one worker needs for one fold: a sample, and which of its tokens to train on and to test on.

    `blocks` has what each source gives the paper's method, and `testimonies` what it gives the default one.
    `references` has those for each row of the table of lemmas.
    """

    tagset: Tagset
    sample: Sentences
    blocks: dict[str, list[Keys]]
    testimonies: dict[str, Testimony]
    listed: Sequence[str]
    references: dict[str, References]
    training: Indices
    testing: Indices
    method: Method

    @cached_property
    def text(self) -> Text:
        return Text.of(self.sample)


def experiment(
    spec: Spec, samples: Paths, sources: Sources | None = None,
    options: ReadOptions | None = None, *,
    test: PathLike | None = None, sizes: Sequence[int] = (), n_folds: int = 10, method: Method | None = None,
    skip_illegal: bool = False, executor: Executor | None = None,
) -> Results:  # fmt: skip
    """Measure every method, and what each source is worth, by cross-validation or on `test`.

    Each sample is one column of the tables. A single sample is cut to `sizes`, by default a quarter, a half and all.
    """
    tagset, sources, method = load(spec), sources or Sources(), method or Method(PAPER)
    samples = several(samples)

    def read(path: PathLike) -> Sentences:
        return read_sample(tagset, [path], options, sources.column_names, skip_illegal=skip_illegal)[0]

    parts = [*map(read, samples), *([read(test)] if test is not None else [])]
    whole, ends = concatenated(parts), np.cumsum([0, *map(len, parts)])
    base = _consulted(tagset, whole, sources, method)
    text = base.text
    columns = [np.arange(ends[index], ends[index + 1]) for index in range(len(samples))]
    if len(samples) == 1:
        cuts = text.bounds[
            np.searchsorted(text.bounds, np.minimum(sizes or [ends[1] // 4, ends[1] // 2, ends[1]], ends[1]))
        ]
        columns = [np.arange(cut) for cut in np.unique(cuts) if cut >= _FEWEST_TOKENS]
    if not columns or min(map(len, columns)) < _FEWEST_TOKENS:
        raise InputError(f"an experiment takes samples of at least {_FEWEST_TOKENS} tokens")
    held = None if test is None else np.arange(ends[-2], ends[-1])
    plans = [
        [(rows, held)]
        if held is not None
        else [(rows[rest], rows[own]) for rest, own in text.take(rows).folds(n_folds)]
        for rows in columns
    ]
    splits = [_narrowed(base, training, testing) for plan in plans for training, testing in plan]
    outcomes = _with_progress((executor.map if executor else map)(_run, splits), len(splits))
    measured = [
        _pooled(len(rows), [(text.sentence_numbers[testing], next(outcomes)) for _, testing in plan])
        for rows, plan in zip(columns, plans, strict=True)
    ]
    how = f"{n_folds}-fold cross-validation" if test is None else f"testing on {Path(test).name}"
    return Results(tagset.name, how, list(base.blocks), measured)


def _consulted(tagset: Tagset, sample: Sentences, sources: Sources, method: Method) -> _Split:
    """The sources do not depend on the sample, so each sees each token once, for all sizes, folds and rows."""
    text, stored = Text.of(sample), replace(sources, texts=(), encoders=(), commands=(), columns=())
    default = assemble(tagset, sources, METHODS[CRF], text)
    with progress.listening(lambda _: None):
        said = assemble(tagset, stored, METHODS[PAPER], text).testimonies
    said |= {one.name: default.testimonies[one.name] for one in sources.requests if not one.kind.is_path}
    blocks = {name: combiners.source_features(own) for name, own in said.items() if own.columns}
    references = _references(default) if any(sample.lemmas.counts()) else {}
    none = np.zeros(0, np.int64)
    return _Split(
        tagset, sample, blocks, default.testimonies, list(default.listed_labels()), references, none, none, method
    )


def _references(assembly: Assembly) -> dict[str, References]:
    each = {name: assembly.references([name]) for name in assembly.testimonies}
    each = {name: own for name, own in each.items() if own or assembly.testimonies[name].lemmas}
    return {NO_SOURCE: References(), **each, **({ALL_LEMMAS: assembly.references()} if len(each) > 1 else {})}


class _Outcome(NamedTuple):
    """For each test token, as `Size` has them."""

    is_unknown: Flags
    is_right: dict[str, Flags]
    has_lemma: Flags
    is_lemma_right: dict[str, Flags]


def _with_progress(outcomes: Iterator[_Outcome], total: int) -> Iterator[_Outcome]:
    for done in range(total):
        progress.report("Running the experiment", done, total)
        with progress.watching(progress.only_compiling()):
            outcome = next(outcomes)
        yield outcome


def _narrowed(base: _Split, training: Indices, testing: Indices) -> _Split:
    rows = np.append(training, testing)
    blocks = {name: [feature[rows] for feature in own] for name, own in base.blocks.items()}
    return replace(
        base,
        sample=base.sample.take(rows),
        blocks=blocks,
        testimonies={name: own.take(rows) for name, own in base.testimonies.items()},
        training=np.arange(len(training)),
        testing=np.arange(len(training), len(rows)),
    )


def _pooled(n_tokens: int, folds: Sequence[tuple[Indices, _Outcome]]) -> Size:
    def pooled(parts: Sequence[Any]) -> Any:
        if isinstance(parts[0], dict):
            return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return np.concatenate(parts)

    return Size(n_tokens, *map(pooled, zip(*((numbers, *outcome) for numbers, outcome in folds), strict=True)))


def _combinations(sources: Sequence[str]) -> list[tuple[str, ...]]:
    """The blocks that the combiner gets, for each row of the tables."""
    others = ["word", *sources]
    alone = [(NATIVE,), *((NATIVE, name) for name in others), *((name,) for name in others), tuple(others)]
    return list(
        dict.fromkeys(
            [
                *alone,
                (NATIVE, *others),
                *(tuple(one for one in (NATIVE, *others) if one != name) for name in others),
            ]
        )
    )


def _run(split: _Split) -> _Outcome:
    gold, is_right = split.sample.take(split.testing), _paper_systems(split)
    tags = _default_tags(split, list(split.testimonies))
    is_right[DEFAULT] = are_equal(tags, gold.tags)
    # The paper's method cannot use vectors, so its tables do not show what those are worth.
    for left_out in (name for name, own in split.testimonies.items() if own.vectors):
        others = [name for name in split.testimonies if name != left_out]
        is_right[f"{DEFAULT}, without {left_out}"] = are_equal(_default_tags(split, others), gold.tags)
    is_lemma_right = {name: are_equal(_lemmas(split, name, tags), gold.lemmas) for name in split.references}
    is_unknown = split.text.take(split.training).frequencies[split.text.codes[split.testing]] == 0
    return _Outcome(is_unknown, is_right, gold.lemmas.array(bool, bool), is_lemma_right)


def _default_tags(split: _Split, names: Sequence[str]) -> Column[str]:
    """With the sources of those names. The values are all the labels."""
    testimony, text = Testimony.of_all(map(split.testimonies.__getitem__, names)), split.text
    tags, method = split.sample.tags.take(split.training).compacted(), Method(seed=split.method.seed)
    labels, decider = fit(
        split.tagset, text.take(split.training), tags, testimony.take(split.training), method, split.listed
    )
    best = decider.decide(text.take(split.testing), testimony.take(split.testing), labels, 1, None)[0]
    return Column(labels.names, best[:, 0])


def _lemmas(split: _Split, row: str, tags: Column[str]) -> Column[str]:
    sample = split.sample.take(split.training)
    if not any(sample.lemmas.counts()):
        return constant("", len(tags))
    said = Testimony.of_all(own for name, own in split.testimonies.items() if row in (name, ALL_LEMMAS))
    trained = train_lemmas(split.tagset, sample, tags.values, split.references[row], said.take(split.training).lemmas)
    return stacked_lemmas(*trained, split.text.take(split.testing), tags.codes, said.take(split.testing).lemmas)


def _paper_systems(split: _Split) -> dict[str, Flags]:
    """For each, which test tokens it gets right."""
    training, testing, method = split.text.take(split.training), split.text.take(split.testing), split.method
    tags = split.sample.tags.take(split.training).compacted()
    n_labels, numbers = len(tags.values), {name: number for number, name in enumerate(tags.values)}
    truth = split.sample.tags.take(split.testing).array(lambda name: numbers.get(name, -1))
    held_out = combiners.held_out_predictions(training, tags.codes, n_labels)
    predicted = {
        name: kind.train(training, tags.codes, n_labels).predict(testing) for name, kind in combiners.TAGGERS.items()
    }
    native = list(predicted.values())
    blocks = {
        NATIVE: combiners.native_features([np.append(*pair) for pair in zip(held_out, native, strict=True)]),
        "word": [split.text.keys],
        **split.blocks,
    }
    predicted |= {
        "vote": combiners.vote(native),
        "weighted-vote": combiners.vote(native, combiners.vote_weights(held_out, tags.codes, n_labels)),
    }
    for names in _combinations(list(split.blocks)):
        features = np.stack([feature for name in names for feature in blocks[name]])
        memory = Ib1.train(features[:, split.training], tags.codes, n_labels, method.k, method.weighting)
        predicted[" + ".join(names)] = memory.classify(features[:, split.testing])
    is_right = {name: labels == truth for name, labels in predicted.items()}
    return is_right | {ALL: is_right[" + ".join(blocks)], ALL_SOURCES: is_right[" + ".join(list(blocks)[1:])]}
