"""Trains a model on a validated sample."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tagsetc.common import progress
from tagsetc.common.errors import InputError
from tagsetc.common.paths import PathLike, Paths, several
from tagsetc.compiler.driver import Spec, load
from tagsetc.corpus.columns import Column
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, concatenated
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.analyses import analysis
from tagsetc.tagging.combiners import Combination
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.evidence import Testimony
from tagsetc.tagging.labels import Labels, labels_of
from tagsetc.tagging.lemmas.stacking import train_lemmas
from tagsetc.tagging.methods import Method
from tagsetc.tagging.model import Model, stored_spec
from tagsetc.tagging.samples import Sample, read_sample
from tagsetc.tagging.sources.assembly import assemble
from tagsetc.tagging.sources.requests import Sources
from tagsetc.tagging.stacker import Stacker
from tagsetc.tagging.text import Text
from tagsetc.tagging.tokenising.tokeniser import Tokeniser
from tagsetc.tagging.untokenised import read_text


def train(
    spec: Spec,
    samples: Iterable[Sample] | PathLike,
    sources: Sources | None = None,
    method: Method | str = "crf",
    options: ReadOptions | None = None,
    *,
    skip_illegal: bool = False,
    distil: Paths = (),
) -> Model:
    """Train a tagger on a sample, and a lemmatiser if the sample has lemmas. Raises `InputError` if it is not valid.

    `samples` are files and folders, or sentences: lists of (word, tag) or (word, tag, lemma).

    With `distil`, the model labels that untagged text, and the result is a second model, trained on the sample and
    that text, which needs no encoder, command or column.
    """
    tagset, sources = load(spec), sources or Sources()
    sample, whole = read_sample(tagset, samples, options, sources.column_names, skip_illegal=skip_illegal)
    return train_on(tagset, sample, whole, sources, method, distil)


def train_on(
    tagset: Tagset,
    sample: Sentences,
    whole: Sentences,
    sources: Sources,
    method: Method | str = "crf",
    distil: Paths = (),
) -> Model:
    """`sample` has the tokens of the `whole` that have a legal tag, in the main notation."""
    if not len(sample):
        raise InputError("the sample has no token with a legal tag")
    method, distil = Method(method) if isinstance(method, str) else method, several(distil)
    method.require_fitting(sources.kinds)
    sample = replace(sample, tags=sample.tags.compacted())
    text = Text.of(sample)
    assembly = assemble(tagset, sources, method.recipe, text)
    testimony, listed = assembly.testimony, list(assembly.listed_labels())
    labels, decider = fit(tagset, text, sample.tags, testimony, method, listed)
    model = Model(
        spec=stored_spec(tagset),
        notation=sample.roles.notation or tagset.notation().name,
        method=method.name,
        n_tokens=len(sample),
        n_skipped=len(whole) - len(sample),
        known=Table.of(text.keys),
        sentences=Table.of(text.sentence_keys),
        labels=labels,
        panel=assembly.panel,
        decider=decider,
        lemmatiser=None,
        chooser=None,
        tokeniser=Tokeniser.train(whole),
    )
    if distil:
        model = _distilled(
            model, sample, read_text(distil, tagset, model.tokeniser, sources.column_names), method, listed
        )
        testimony = model.panel.testimony(text)
    if any(sample.lemmas.counts()):
        progress.report("Training the lemmatiser")
        lemmatiser, chooser = train_lemmas(tagset, sample, model.labels.names, assembly.references(), testimony.lemmas)
        model = replace(model, lemmatiser=lemmatiser, chooser=chooser)
    return model


def fit(
    tagset: Tagset, text: Text, tags: Column[str], testimony: Testimony, method: Method, listed: Sequence[str] = ()
) -> tuple[Labels, Stacker | Combination]:
    """`tags` has only values that occur, in the main notation. `listed` has the tags that sources can give."""
    if not method.recipe.is_crf:
        combination = Combination.train(method, text, tags.codes, len(tags.values), testimony)
        return labels_of(tagset, text, tags, with_unseen=False), combination
    return train_stacker(tagset, text, tags, testimony, method.seed, listed)


def train_stacker(
    tagset: Tagset, text: Text, tags: Column[str], testimony: Testimony, seed: int, listed: Sequence[str]
) -> tuple[Labels, Stacker]:
    labels = labels_of(tagset, text, tags, with_unseen=True, listed=listed)
    analyses = [analysis(tagset, tagset.judge(name)) for name in labels.names]
    return labels, Stacker.train(text, tags, labels, analyses, testimony, seed)


def _distilled(teacher: Model, sample: Sentences, raw: Sentences, method: Method, listed: Sequence[str]) -> Model:
    if not len(raw):
        raise InputError("the text to distil from has no words")
    labelled = replace(raw, tags=Column(teacher.labels.names, teacher.decide(Text.of(raw)).labels[:, 0]))
    both, panel = concatenated([sample, labelled]), teacher.panel.standalone()
    text = Text.of(both)
    labels, decider = fit(teacher.tagset, text, both.tags.compacted(), panel.testimony(text), method, listed)
    return replace(teacher, labels=labels, panel=panel, decider=decider)
