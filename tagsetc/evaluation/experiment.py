"""The tables of Zavrel and Daelemans (2000), for a user's own sample and sources."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tagsetc import progress
from tagsetc.compiler.driver import load
from tagsetc.corpus.columns import Column, Flags, Indices
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, concatenated
from tagsetc.errors import InputError
from tagsetc.evaluation.results import ALL, ALL_SOURCES, DEFAULT, NATIVE, Results, Size
from tagsetc.model.tagset import Tagset
from tagsetc.paths import PathLike
from tagsetc.tagging import combiners
from tagsetc.tagging.evidence import Evidence, Vectors, taken
from tagsetc.tagging.hashing import Keys
from tagsetc.tagging.sources.requests import Resources, Sources, assemble
from tagsetc.tagging.taggers.memory import Ib1
from tagsetc.tagging.text import Text
from tagsetc.tagging.training import Method, fit, read_sample

_FEWEST_TOKENS = 100


@dataclass(frozen=True)
class _Split:
    """All that one worker needs for one fold: a text, and which of its tokens to train on and to test on."""

    tagset: Tagset
    text: Text
    tags: Column[str]
    blocks: dict[str, list[Keys]]
    evidence: list[Evidence | Vectors]
    training: Indices
    testing: Indices
    method: Method


def experiment(
    spec: PathLike | Tagset, samples: Sequence[PathLike], sources: Sources | None = None,
    options: ReadOptions | None = None, *,
    test: PathLike | None = None, sizes: Sequence[int] = (), n_folds: int = 10, method: Method | None = None,
    skip_illegal: bool = False, executor: Executor | None = None,
) -> Results:  # fmt: skip
    """Measure every method, and what each source is worth, by cross-validation or on `test`.

    Each sample is one column of the tables. A single sample is cut to `sizes`, by default a quarter, a half and all.
    """
    tagset, sources, method = load(spec), sources or Sources(), method or Method("paper")

    def read(path: PathLike) -> Sentences:
        return read_sample(tagset, [path], options, sources.column_names, skip_illegal=skip_illegal)[0]

    parts = [*map(read, samples), *([read(test)] if test is not None else [])]
    whole, ends = concatenated(parts), np.cumsum([0, *map(len, parts)])
    text, resources = Text.of(whole), Resources.read(sources)
    # The sources do not depend on the sample, so each sees each token once, for all sizes, folds and rows.
    default = assemble(sources, resources, tagset, text, is_paper=False)
    paper = assemble(replace(sources, encoders=(), commands=(), columns=()), resources, tagset, text, is_paper=True)
    evidence = default.by_source(text)
    outside = {name: own for name, own in evidence.items() if name.startswith(("command", "column"))}
    blocks = {name: combiners.source_features(own) for name, own in (paper.by_source(text) | outside).items()}
    base = _Split(
        tagset,
        text,
        whole.tags,
        blocks,
        [one for own in evidence.values() for one in own],
        ends[:0],
        ends[:0],
        method,
    )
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
    return Results(tagset.name, how, list(blocks), measured)


_Outcome = tuple[Flags, dict[str, Flags]]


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
        text=base.text.take(rows),
        tags=base.tags.take(rows),
        blocks=blocks,
        evidence=taken(base.evidence, rows),
        training=np.arange(len(training)),
        testing=np.arange(len(training), len(rows)),
    )


def _pooled(n_tokens: int, folds: Sequence[tuple[Indices, _Outcome]]) -> Size:
    rows = {name: np.concatenate([outcome[1][name] for _, outcome in folds]) for name in folds[0][1][1]}
    return Size(
        n_tokens,
        np.concatenate([numbers for numbers, _ in folds]),
        np.concatenate([outcome[0] for _, outcome in folds]),
        rows,
    )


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
    """Which test tokens are unknown, and for each system which it gets right."""
    training, testing, method = split.text.take(split.training), split.text.take(split.testing), split.method
    tags = split.tags.take(split.training).compacted()
    n_labels, numbers = len(tags.values), {name: number for number, name in enumerate(tags.values)}
    truth = split.tags.take(split.testing).array(lambda name: numbers.get(name, -1))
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
    is_right |= {ALL: is_right[" + ".join(blocks)], ALL_SOURCES: is_right[" + ".join(list(blocks)[1:])]}
    labels, decider = fit(split.tagset, training, tags, taken(split.evidence, split.training), Method(seed=method.seed))
    best = decider.decide(testing, taken(split.evidence, split.testing), labels, 1, None)[0][:, 0]
    is_right[DEFAULT] = best == split.tags.take(split.testing).array(lambda name: labels.numbers.get(name, -1))
    return training.frequencies[testing.codes] == 0, is_right
