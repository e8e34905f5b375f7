"""Reads and trains the sources that a user names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from tagsetc import progress
from tagsetc.compiler.driver import load
from tagsetc.compiler.layers import SUFFIX, bundled_specs
from tagsetc.corpus.columns import Column
from tagsetc.corpus.sentences import Sentences, read_sentences
from tagsetc.errors import InputError
from tagsetc.model.tagset import Tagset
from tagsetc.paths import PathLike
from tagsetc.tagging.evidence import MEMBER
from tagsetc.tagging.sources.cache import cached, fingerprint
from tagsetc.tagging.sources.context import Context, Source
from tagsetc.tagging.sources.corpus import Corpus, preceding_words
from tagsetc.tagging.sources.encoder import Encoder
from tagsetc.tagging.sources.external import Command, InputColumn
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.sources.panel import Panel, Translation
from tagsetc.tagging.text import Text

_MOST_TAGS = 5000


@dataclass(frozen=True)
class Sources:
    """Existing resources, in any tagset. All but an encoder may end in `@SPEC`, to name their own spec.

    `corpus_taggers` are the methods to train on each corpus, by default those that suit the model's method.
    `mappings` are `.mapping` files from a source's spec, and `timeout` is how many seconds a command may take.
    """

    corpora: Sequence[PathLike] = ()
    lexicons: Sequence[PathLike] = ()
    commands: Sequence[str] = ()
    columns: Sequence[str] = ()
    encoders: Sequence[str] = ()
    corpus_taggers: Sequence[str] = ()
    mappings: Sequence[PathLike] = ()
    timeout: float = 0

    def __bool__(self) -> bool:
        return any((self.corpora, self.lexicons, self.commands, self.columns, self.encoders))

    @property
    def column_names(self) -> list[str]:
        return [split_spec(column)[0] for column in self.columns]

    @property
    def paths(self) -> list[str]:
        """The files and folders that are read."""
        named = [split_spec(request) for request in (*self.corpora, *self.lexicons)]
        return [*(path for path, _ in named), *(spec for _, spec in named if spec), *map(str, self.mappings)]


def split_spec(request: PathLike) -> tuple[str, str]:
    """`wotan.tsv@wotan` is the resource `wotan.tsv` with the spec `wotan`."""
    match = re.fullmatch(r"(.+?) *@([^@\s]+)", text := str(request), re.DOTALL)
    is_spec = match and (match[2].endswith(SUFFIX) or match[2] in bundled_specs())
    return (match[1], match[2]) if match and is_spec else (text, "")


@dataclass(frozen=True)
class Resources:
    """The lexicons and corpora, read once for the tagger and the lemmatiser."""

    lexicons: list[Sentences]
    corpora: list[Sentences]

    @staticmethod
    def read(sources: Sources) -> "Resources":
        return Resources(
            [_read(path, is_lexicon=True) for path in sources.lexicons],
            [_read(path, is_lexicon=False) for path in sources.corpora],
        )


def _read(request: PathLike, *, is_lexicon: bool) -> Sentences:
    path, spec = split_spec(request)
    # A corpus with a spec shows its column by what fits. In a lexicon a stray category must not decide that.
    text = read_sentences([path], load(spec) if spec and not is_lexicon else None, needs_tags=not is_lexicon)
    if is_lexicon and text.roles.layer is None:
        text = replace(text, tags=Column(["listed"], 0 * text.words.codes))
    rows = np.flatnonzero(text.is_tagged)
    if not len(rows):
        raise InputError(f"{path} has no tagged words, so it cannot be a source")
    text = text if len(rows) == len(text) else text.take(rows)
    text = replace(text, tags=text.tags.compacted())
    if not is_lexicon and len(text.tags.values) > _MOST_TAGS:
        raise InputError(
            f"the column {text.roles.tag} of {path} has more than the limit of {_MOST_TAGS:,} different tags"
        )
    return text


def _digest(text: Sentences) -> str:
    columns = (text.words, text.tags)
    return fingerprint(
        [
            *("\n".join(one.values) for one in columns),
            *(one.codes.tobytes() for one in columns),
            text.bounds.tobytes(),
        ]
    )


def assemble(sources: Sources, resources: Resources, tagset: Tagset, sample: Text, *, is_paper: bool) -> Panel:
    """The paper has three taggers for each corpus and nothing else; the default method takes all it can get."""
    requests = {
        "lexicon": sources.lexicons,
        "corpus": sources.corpora,
        "command": sources.commands,
        "column": sources.columns,
        "encoder": sources.encoders,
    }
    named = [(kind, *split_spec(request)) for kind, own in requests.items() for request in own]
    shown = [
        f"{kind} {Path(value).name if kind in ('lexicon', 'corpus') else value.split()[0] if value.split() else ''}"
        for kind, value, _ in named
    ]
    names = [
        name + f" ({shown[: index + 1].count(name)})" * (shown.count(name) > 1) for index, name in enumerate(shown)
    ]
    free = iter(names)
    lexicons = [
        Lexicon.of(next(free), Text.of(one).keys, one.tags, has_hints=not is_paper) for one in resources.lexicons
    ]
    methods = sources.corpus_taggers or (["tnt", "mbt", "maxent"] if is_paper else ["crf"])
    texts, digests = (
        list(map(Text.of, resources.corpora)),
        [*names[: len(lexicons)], *map(_digest, resources.lexicons)],
    )
    others: list[Source] = []
    for text, corpus in zip(texts, resources.corpora, strict=True):
        progress.report(f"Learning from {(name := next(free))}")
        make = partial(_trained, name, text, corpus.tags, methods, lexicons, is_paper)
        others.append(cached(Corpus, [name, _digest(corpus), str(methods), str(is_paper), *digests], make))
    others += [Command(next(free), line, line, sources.timeout) for line, _ in map(split_spec, sources.commands)]
    others += [InputColumn(next(free), column) for column in sources.column_names]
    others += [Encoder.fitted(next(free), place, sample) for place in sources.encoders]
    translations = [
        _translation(name, spec, tagset, sources.mappings)
        for name, (_, _, spec) in zip(names, named, strict=True)
        if spec
    ]
    return Panel(lexicons, others, [preceding_words(texts)] if texts and not is_paper else [], translations)


def _trained(
    name: str,
    text: Text,
    tags: Column[str],
    methods: Sequence[str],
    lexicons: Sequence[Lexicon],
    is_paper: bool,
) -> Corpus:
    lexical = Context(text, lexicons).all_lexical if "crf" in methods else []
    return Corpus.train(name, text, tags, methods, lexical, with_lexicon=not is_paper)


def _translation(name: str, spec: str, target: Tagset, mappings: Sequence[PathLike]) -> Translation:
    from tagsetc.mapping.declared import load_mapping
    from tagsetc.mapping.routes import find_route

    source = load(spec)
    route = find_route(
        source, target, [one for one in map(load_mapping, mappings) if one.source.sources == source.sources]
    )
    table = {
        notation.write(tag): MEMBER.join(map(target.spell, route.all_candidates(tag)))
        for tag in source.tags()
        for notation in source.corpus_notations
    }
    return Translation(name, list(table), list(table.values()))
