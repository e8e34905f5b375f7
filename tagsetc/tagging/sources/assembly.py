"""Reads and trains the sources that a user names, and asks them about the sample."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from tagsetc.common import progress
from tagsetc.common.paths import several
from tagsetc.compiler.driver import load
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.evidence import MEMBER, Testimony
from tagsetc.tagging.lemmas.references import NO_FREQUENCIES, References
from tagsetc.tagging.methods import Recipe
from tagsetc.tagging.sources.cache import cached
from tagsetc.tagging.sources.corpus import Corpus, preceding_words
from tagsetc.tagging.sources.encoder import Encoder
from tagsetc.tagging.sources.external import Command, InputColumn
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.sources.own_tags import own_notation
from tagsetc.tagging.sources.panel import Panel
from tagsetc.tagging.sources.reading import without_options
from tagsetc.tagging.sources.requests import (
    COLUMN,
    COMMAND,
    CORPUS,
    ENCODER,
    KINDS,
    LEXICON,
    TEXT,
    Kind,
    Request,
    Sources,
)
from tagsetc.tagging.sources.resources import Resource, read_corpus, read_lexicon
from tagsetc.tagging.sources.source import Source
from tagsetc.tagging.sources.translation import Translation
from tagsetc.tagging.sources.vocabulary import Vocabulary, read_vocabulary
from tagsetc.tagging.text import Text

# Less text than this shows too little about its words to be worth the time.
_FEWEST_WORDS = 50_000
# A source with fewer of the sample's words is probably not what was meant.
_LEAST_SHARE = 0.05


@dataclass
class Assembly:
    """The paper's method has three taggers for each corpus and nothing else; the default takes all it can get."""

    tagset: Tagset
    sources: Sources
    recipe: Recipe
    sample: Text
    lexicons: list[Resource] = field(default_factory=list)
    corpora: list[Resource] = field(default_factory=list)
    vocabulary: Vocabulary | None = None
    panel: Panel = field(default_factory=Panel)
    # What each source says about the sample.
    testimonies: dict[str, Testimony] = field(default_factory=dict)

    @property
    def resources(self) -> list[Resource]:
        return [*self.lexicons, *self.corpora]

    @property
    def testimony(self) -> Testimony:
        return Testimony.of_all(self.testimonies.values())

    def references(self, names: Collection[str] | None = None) -> References:
        """What a lemmatiser can look up in the sources, or in those with some `names`."""
        resources = [*self.lexicons, *(corpus for corpus in self.corpora if corpus.has_lemmas)]
        resources = [one for one in resources if names is None or one.name in names]
        vocabulary = self.vocabulary
        return References(
            [one.entries for one in resources],
            [one.entries for one in resources if one.has_labels],
            vocabulary.frequencies if vocabulary and (names is None or vocabulary.name in names) else NO_FREQUENCIES,
        )

    def listed_labels(self) -> Iterator[str]:
        """The tags that the sources can give in the model's own tagset. Some may not be legal."""
        for resource in self.resources:
            yield from resource.entries.tags.values if resource.has_labels else ()
        for translation in self.panel.translations:
            for value in self.testimonies[translation.name].columns[-1].column.values:
                yield from value.split(MEMBER)
            if translation.name not in (resource.name for resource in self.resources):
                yield from (label for value in translation.candidates for label in value.split(MEMBER))


def assemble(tagset: Tagset, sources: Sources, recipe: Recipe, sample: Text) -> Assembly:
    assembly = Assembly(tagset, sources, recipe, sample)
    with without_options():
        for kind in KINDS:
            _ADDERS[kind](assembly, [request for request in sources.requests if request.kind == kind])
    _notify_of_strangers(assembly)
    said = assembly.panel.by_source(sample)
    adapted = [source.adapted(sample, said[source.name]) for source in assembly.panel.sources]
    said |= {source.name: testimony for source, testimony in adapted}
    translations = [one for request in sources.requests for one in _translations(assembly, request, said)]
    assembly.panel = replace(assembly.panel, sources=[source for source, _ in adapted], translations=translations)
    assembly.testimonies = assembly.panel.by_source(sample, said)
    return assembly


def _notify_of_strangers(assembly: Assembly) -> None:
    tables = {one.name: Table.of(one.text.types.lower.keys) for one in assembly.resources}
    if assembly.vocabulary:
        tables[assembly.vocabulary.name] = assembly.vocabulary.frequencies.words
    types = assembly.sample.types
    words = types.lower.keys[types.has("x")]
    for name, table in tables.items():
        if (n_known := int((table.find(words) >= 0).sum())) < _LEAST_SHARE * len(words):
            progress.notify(
                f"The {name} has only {n_known:,} of the sample's {len(words):,} different words, so it will help "
                "little. Check its language, its spelling and how it was read."
            )


def _add(assembly: Assembly, sources: Sequence[Source]) -> None:
    assembly.panel = replace(assembly.panel, sources=[*assembly.panel.sources, *sources])


def _add_lexicons(assembly: Assembly, requests: Sequence[Request]) -> None:
    assembly.lexicons = [
        read_lexicon(*request[1:], assembly.tagset, assembly.sample.types.words) for request in requests
    ]
    lexicons = [
        Lexicon.of(
            one.name, one.text.keys, one.entries.tags, has_hints=assembly.recipe.is_crf, has_labels=one.has_labels
        )
        for one in assembly.lexicons
    ]
    assembly.panel = replace(assembly.panel, lexicons=lexicons)


def _add_corpora(assembly: Assembly, requests: Sequence[Request]) -> None:
    recipe = assembly.recipe
    methods = list(assembly.sources.corpus_taggers or recipe.corpus_taggers)
    assembly.corpora = [read_corpus(*request[1:], assembly.tagset, assembly.sample.types.words) for request in requests]
    for corpus in assembly.corpora:
        progress.report(f"Learning from {corpus.name}")
        train = partial(Corpus.train, corpus, methods, assembly.panel.lexicons, with_lexicon=recipe.is_crf)
        inputs = [corpus.digest, str(methods), str(recipe.is_crf), *(one.digest for one in assembly.lexicons)]
        _add(assembly, [cached(Corpus, inputs, train)])
    if assembly.corpora and recipe.is_crf:
        assembly.panel = replace(assembly.panel, derived=[preceding_words([one.text for one in assembly.corpora])])


def _add_texts(assembly: Assembly, requests: Sequence[Request]) -> None:
    """They make one source together, and the words of the corpora count too."""
    corpora = assembly.corpora if assembly.recipe.is_crf else []
    if requests or sum(len(corpus.text) for corpus in corpora) >= _FEWEST_WORDS:
        assembly.vocabulary = read_vocabulary([request.value for request in requests], corpora, assembly.tagset)
        _add(assembly, [assembly.vocabulary])


def _add_commands(assembly: Assembly, requests: Sequence[Request]) -> None:
    _add(assembly, [Command(one.name, one.value, one.value, assembly.sources.timeout) for one in requests])


def _add_columns(assembly: Assembly, requests: Sequence[Request]) -> None:
    _add(assembly, [InputColumn(one.name, one.value) for one in requests])


def _add_encoders(assembly: Assembly, requests: Sequence[Request]) -> None:
    _add(assembly, [Encoder.fitted(one.name, one.value, assembly.sample) for one in requests])


_ADDERS: dict[Kind, Callable[[Assembly, Sequence[Request]], None]] = {
    LEXICON: _add_lexicons,
    CORPUS: _add_corpora,
    TEXT: _add_texts,
    COMMAND: _add_commands,
    COLUMN: _add_columns,
    ENCODER: _add_encoders,
}


def _translations(assembly: Assembly, request: Request, said: dict[str, Testimony]) -> Iterator[Translation]:
    """The tags of a lexicon or a corpus in the model's own tagset need none."""
    tagset, columns = assembly.tagset, said.get(request.name, Testimony()).columns
    if not columns or columns[0].has_labels:
        return
    if request.spec and load(request.spec).sources != tagset.sources:
        yield Translation.mapped(request.name, request.spec, tagset, several(assembly.sources.mappings))
    elif not request.kind.is_path and (notation := own_notation(tagset, request.name, columns[0].column.counts())):
        yield Translation.respelling(request.name, tagset, notation, columns[0].column.values)
