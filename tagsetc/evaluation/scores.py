"""Scores predicted tags and lemmas against gold ones."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import InputError
from tagsetc.common.paths import PathLike
from tagsetc.common.wording import counted, listing, table_lines
from tagsetc.compiler.catalogue import fitting_specs
from tagsetc.compiler.driver import Spec, load
from tagsetc.corpus.alignment import Mismatch, aligned, mismatch_lines
from tagsetc.corpus.columns import Column, Flags, paired
from tagsetc.corpus.places import Place
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, read_sentences, respelt
from tagsetc.model.composites import Annotation
from tagsetc.model.tagset import Tagset

if TYPE_CHECKING:
    from tagsetc.tagging.model import Model

PART_OF_SPEECH = "part of speech"
_VERB_NAMES = ("verb", "auxiliary", "participle", "l-participle", "infinitive", "imperative", "gerund")


class Score(NamedTuple):
    n_right: int
    n_tokens: int

    @staticmethod
    def of(is_right: Flags) -> "Score":
        return Score(int(is_right.sum()), len(is_right))

    @property
    def percentage(self) -> float:
        return 100 * self.n_right / self.n_tokens if self.n_tokens else float("nan")

    def __str__(self) -> str:
        return f"{self.percentage:.2f}%" if self.n_tokens else "-"


class Confusion(NamedTuple):
    """`attribute` is '' for whole tags. A value that a tag lacks is '-'."""

    attribute: str
    gold: str
    predicted: str
    n_tokens: int
    examples: list[Place]


@dataclass(frozen=True)
class Evaluation:
    """`tags` has the score of `all` words, and with a model those of `known` and `unknown` ones. An attribute is
    scored on the tokens whose gold tag has it. Where tags have parts, `parts` has their `recall` and `precision`.
    `illegal` counts the gold tags that the spec does not have. No score includes the tokens of the `mismatches`."""

    tags: dict[str, Score]
    attributes: dict[str, Score] = field(default_factory=dict)
    lemmas: dict[str, Score] = field(default_factory=dict)
    confusions: list[Confusion] = field(default_factory=list)
    parts: dict[str, Score] = field(default_factory=dict)
    illegal: dict[str, int] = field(default_factory=dict)
    mismatches: list[Mismatch] = field(default_factory=list)

    @property
    def accuracy(self) -> float:
        return self.tags["all"].percentage

    def as_json(self) -> dict[str, Any]:
        def scores(own: dict[str, Score]) -> dict[str, Any]:
            return {
                name: {
                    "right": one.n_right,
                    "tokens": one.n_tokens,
                    "accuracy": round(one.percentage, 4) if one.n_tokens else None,
                }
                for name, one in own.items()
            }

        confusions = [
            {
                **one._asdict(),
                "examples": [{"file": at.file, "line": at.line, "context": at.context} for at in one.examples],
            }
            for one in self.confusions
        ]
        return {
            "tags": scores(self.tags),
            **({"parts": scores(self.parts)} if self.parts else {}),
            "attributes": scores(self.attributes),
            "lemmas": scores(self.lemmas),
            "confusions": confusions,
            "illegal": self.illegal,
            "mismatches": [one.as_json() for one in self.mismatches],
        }

    def text(self) -> str:
        lines = [*mismatch_lines(self.mismatches), ""] if self.mismatches else []
        if self.illegal:
            lines += [
                f"The gold tag of {counted(sum(self.illegal.values()), 'token')} is not a tag of the spec, so no model "
                f"gives it: {listing(self.illegal, most=3)}. 'tagsetc validate' says why.",
                "",
            ]
        for title, own in {
            "Tags": self.tags,
            "Parts": self.parts,
            "Lemmas": self.lemmas,
            "Attributes": self.attributes,
        }.items():
            unit = "part" if own is self.parts else "token"
            lines += (
                [
                    title,
                    *table_lines(
                        (f"  {name}", f"{one!s:>7}", f"of {counted(one.n_tokens, unit)}") for name, one in own.items()
                    ),
                    "",
                ]
                if own
                else []
            )
        for title, is_whole in (
            ("Commonest confusions (gold → predicted)", True),
            ("Commonest confusions by attribute", False),
        ):
            rows = [
                (
                    f"  {one.n_tokens:>5,}",
                    f"{one.attribute}: " * (not is_whole) + f"{one.gold} → {one.predicted}",
                    "; ".join(at.context for at in one.examples),
                )
                for one in self.confusions
                if is_whole != bool(one.attribute)
            ]
            lines += [title, *table_lines(rows), ""] if rows else []
        return "\n".join(lines).rstrip()


def attribute_columns(tagset: Tagset, tags: Column[str]) -> dict[str, Column[str]]:
    """Each token's part of speech, and its value for each other attribute, or '-'."""
    notation, annotations = tagset.notation(), list(map(tagset.judge, tags.values))
    values = list(map(notation.values, annotations))
    heads = tagset.head_attributes
    columns = {PART_OF_SPEECH: [notation.heads(annotation) or "-" for annotation in annotations]}
    columns |= {name: [own.get(name, "-") for own in values] for name in tagset.attributes if name not in heads}
    return {name: Column(own, tags.codes).map(str) for name, own in columns.items()}


def are_equal(one: Column[str], other: Column[str]) -> Flags:
    return paired(one, other).array(lambda pair: pair[0] == pair[1], bool)


def evaluate(
    gold: PathLike, predicted: PathLike, options: ReadOptions | None = None, *,
    model: "PathLike | Model | None" = None, spec: Spec | None = None, n_confusions: int = 8,
) -> Evaluation:  # fmt: skip
    """Compare two files or folders with the same text. Raises `InputError` where more differs than its cuts.

    Attributes and verbs take a spec: `spec`, the model's, or else the bundled one that fits.
    """
    trained = None
    if model is not None:
        from tagsetc.common.storage import restore
        from tagsetc.tagging.model import Model

        trained = model if isinstance(model, Model) else restore(model, Model)
    tagset = load(spec) if spec is not None else trained.tagset if trained else _fitting_spec(gold, options)
    truth, guess = (read_sentences([path], tagset, options) for path in (gold, predicted))
    (ours, theirs), mismatches = aligned([truth, guess])
    truth, guess = truth.take(ours), guess.take(theirs)
    rows = np.flatnonzero(truth.is_tagged)
    if not len(rows):
        raise InputError(f"{gold} has no tags")
    truth, guess = truth.take(rows), guess.take(rows)
    illegal = _illegal_tags(tagset, truth) if tagset else {}
    guessed = (
        guess.tags.map(partial(respelt, tagset, guess.roles.notation or None, truth.roles.notation or None))
        if tagset
        else guess.tags
    )
    is_right = are_equal(truth.tags, guessed)
    scores = {"all": Score.of(is_right)}
    if trained:
        from tagsetc.tagging.text import Text

        is_unknown = trained.is_unknown(Text.of(truth))
        scores |= {"known": Score.of(is_right[~is_unknown]), "unknown": Score.of(is_right[is_unknown])}
    parts = {}
    if tagset:
        judged = paired(truth.tags, guessed).map(lambda pair: (tagset.judge(pair[0]), tagset.judge(pair[1])))
        scores |= _composite_scores(judged, is_right)
        parts = _part_scores(judged)
    pairs = (
        {
            name: (own, other)
            for (name, own), other in zip(
                attribute_columns(tagset, truth.tags).items(),
                attribute_columns(tagset, guessed).values(),
                strict=True,
            )
        }
        if tagset
        else {}
    )
    attributes = {
        name: Score.of(are_equal(own, other)[own.array("-".__ne__, bool)]) for name, (own, other) in pairs.items()
    }
    confusions = _confusions(truth, {"": (truth.tags, guessed)}, n_confusions) + _confusions(
        truth, pairs, n_confusions + n_confusions // 2
    )
    return Evaluation(
        scores,
        {name: one for name, one in attributes.items() if one.n_tokens},
        _lemma_scores(tagset, truth, guess),
        confusions,
        parts,
        illegal,
        mismatches,
    )


def _fitting_spec(gold: PathLike, options: ReadOptions | None) -> Tagset | None:
    """A spec that was only guessed must not change which field is read."""
    with progress.listening(lambda _: None):
        text = read_sentences([gold], None, options)
        tagset = next(map(load, fitting_specs({tag: n for tag, n in text.tags.counts().items() if tag})), None)
        if tagset and text.roles.layer:
            layer = choose_roles(
                CorpusFile(text.files[0], options or ReadOptions(), tagset), tagset, options or ReadOptions()
            ).layer
            return tagset if layer and layer.fields[0] == text.roles.layer.fields[0] else None
    return tagset


def _illegal_tags(tagset: Tagset, truth: Sentences) -> dict[str, int]:
    notation = tagset.notation(truth.roles.notation or None)
    return {tag: count for tag, count in Counter(truth.tags.counts()).most_common() if not notation.judge(tag)}


def _composite_scores(pairs: Column[tuple[Annotation, Annotation]], is_right: Flags) -> dict[str, Score]:
    """`pairs` has the gold and the predicted annotation of each token."""
    scores = {}
    is_composite = pairs.array(lambda pair: bool(pair[0]) and not pair[0].simple, bool)
    if is_composite.any():
        scores = {"simple": Score.of(is_right[~is_composite]), "composite": Score.of(is_right[is_composite])}
    if any(len(annotation.alternatives) > 1 for pair in pairs.values for annotation in pair):
        overlaps = pairs.array(lambda pair: not set(pair[0].alternatives).isdisjoint(pair[1].alternatives), bool)
        scores["sharing an alternative"] = Score.of(is_right | overlaps)
    return scores


def _part_scores(pairs: Column[tuple[Annotation, Annotation]]) -> dict[str, Score]:
    """A token has as many parts right as the longest run, with gaps, that its two tags share. Of alternatives, the
    first counts. An illegal tag is one part."""
    from rapidfuzz.distance import LCSseq

    if not any(annotation.has_sequence for pair in pairs.values for annotation in pair):
        return {}
    n_shared = n_gold = n_predicted = 0
    for pair, count in pairs.counts().items():
        gold, predicted = (next(iter(annotation.alternatives), ()) for annotation in pair)
        n_shared += count * LCSseq.similarity(gold, predicted)
        n_gold += count * max(1, len(gold))
        n_predicted += count * max(1, len(predicted))
    return {"recall": Score(n_shared, n_gold), "precision": Score(n_shared, n_predicted)}


def _confusions(text: Sentences, columns: dict[str, tuple[Column[str], Column[str]]], most: int) -> list[Confusion]:
    """An attribute that only one of the two tags has follows from a confusion of another, so it is not counted."""
    pairs = {name: paired(*both) for name, both in columns.items()}
    counts = Counter(
        {
            (name, *pair): n
            for name, own in pairs.items()
            for pair, n in own.counts().items()
            if pair[0] != pair[1] and not (name and "-" in pair)
        }
    )
    found = []
    for (name, *pair), count in counts.most_common(most):
        rows = pairs[name].where(tuple(pair).__eq__)
        found.append(
            Confusion(
                name,
                pair[0],
                pair[1] or "no tag",
                count,
                [text.place(row, 1) for row in rows[:: max(1, len(rows) // 2)][:2].tolist()],
            )
        )
    return found


def _lemma_scores(tagset: Tagset | None, truth: Sentences, guess: Sentences) -> dict[str, Score]:
    has_lemma = truth.lemmas.array(bool, bool)
    if not has_lemma.any() or not any(guess.lemmas.counts()):
        return {}
    is_verb = truth.tags.array(partial(_is_verb, tagset), bool) if tagset else ~has_lemma
    ways = {"": are_equal(truth.lemmas, guess.lemmas)}
    if any("_" in lemma for lemma in truth.lemmas.values):
        ways[", ignoring _"] = are_equal(
            *(text.lemmas.map(lambda lemma: lemma.replace("_", "")) for text in (truth, guess))
        )
    groups = {"all": has_lemma} | ({"without verbs": has_lemma & ~is_verb} if is_verb.any() else {})
    return {group + way: Score.of(is_right[rows]) for way, is_right in ways.items() for group, rows in groups.items()}


def _is_verb(tagset: Tagset, text: str) -> bool:
    """Whether the spec calls the part of speech of the tag, or of any part of it, a verb by one of its names."""
    heads = map(tagset.notation().head, tagset.judge(text).tags)
    values = (tagset.attributes[name].values[value] for name, value in heads)
    names = (own for value in values for own in (value.name, value.long_name, value.gloss))
    return any(word in _VERB_NAMES for own in names for word in own.lower().split())
