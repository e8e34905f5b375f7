"""The files of a project as they are on the disk, read once and kept between runs."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from tagsetc.common.output import Output
from tagsetc.corpus.addresses import Addresses
from tagsetc.corpus.columns import Column, Indices, constant
from tagsetc.corpus.documents import Document, Opener
from tagsetc.corpus.reading.folders import Reading
from tagsetc.corpus.sentences import Sentences
from tagsetc.tagging.sources.cache import fingerprint

Stamp = Sequence[int]


def stamp_of(path: str | Path) -> Stamp:
    """It changes when the file does. A missing file has none."""
    try:
        status = os.stat(path)  # noqa: PTH116 (called for every file)
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


class Vocabulary:
    """The values of one field in all the files. It only grows, so codes stay valid."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values = list(values)
        self._codes = {value: code for code, value in enumerate(self.values)}

    def code(self, value: str) -> int:
        if (code := self._codes.setdefault(value, len(self.values))) == len(self.values):
            self.values.append(value)
        return code

    def codes(self, column: Column[str]) -> Indices:
        return column.array(self.code, np.int32)


class Volume(NamedTuple):
    """One file. `tokens` has a row of codes for each field and one of lines, and `sentences` starts and keys."""

    stamp: Stamp
    reading: Reading
    takes_lemmas: bool
    tokens: Indices
    sentences: Indices

    @property
    def bounds(self) -> Indices:
        return np.append(self.sentences[0], self.tokens.shape[1])


@dataclass
class Shelf:
    """Its files go by their names in the project."""

    opener: Opener
    cache: Path

    def __post_init__(self) -> None:
        self.volumes: dict[str, Volume] = {}
        self.vocabularies = [Vocabulary() for _ in range(3 + len(self.opener.extras))]
        self._is_stored = True
        with suppress(OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile):
            self._load()

    @property
    def _key(self) -> str:
        opener = self.opener
        texts = [source.text for tagset in (opener.tagset, opener.earlier) if tagset for source in tagset.sources]
        return fingerprint([version("tagsetc"), repr(opener.options), *opener.extras, *texts])

    def _load(self) -> None:
        with np.load(self.cache) as arrays:
            key, values, files = json.loads(arrays["contents"].tobytes())
            if key != self._key:
                return
            tokens, sentences = arrays["tokens"], arrays["sentences"]
        volumes, token, sentence = {}, 0, 0
        for name, stamp, reading, takes_lemmas, n_tokens, n_sentences in files:
            own = tokens[:, token : token + n_tokens], sentences[:, sentence : sentence + n_sentences]
            volumes[name] = Volume(stamp, Reading(*reading)._replace(unread_columns=()), takes_lemmas, *own)
            token, sentence = token + n_tokens, sentence + n_sentences
        self.volumes, self.vocabularies = volumes, list(map(Vocabulary, values))

    def store(self) -> None:
        """A cache that cannot be written only costs time."""
        if self._is_stored or not self.volumes:
            return
        volumes = self.volumes.values()
        files = [[name, *one[:3], one.tokens.shape[1], one.sentences.shape[1]] for name, one in self.volumes.items()]
        contents = json.dumps([self._key, [one.values for one in self.vocabularies], files]).encode()
        tokens, sentences = np.hstack([one.tokens for one in volumes]), np.hstack([one.sentences for one in volumes])
        with suppress(OSError), Output(self.cache, force=True).open() as stream:
            np.savez(stream, contents=np.frombuffer(contents, np.uint8), tokens=tokens, sentences=sentences)
        self._is_stored = True

    def has(self, name: str, stamp: Stamp) -> bool:
        return name in self.volumes and self.volumes[name].stamp == stamp

    def put(self, name: str, stamp: Stamp, document: Document) -> None:
        text = document.text
        columns = [text.words, text.tags, text.lemmas, *map(text.extra, self.opener.extras)]
        codes = [own.codes(column) for own, column in zip(self.vocabularies, columns, strict=True)]
        tokens, sentences = np.stack([*codes, text.lines.astype(np.int32)]), np.stack([text.bounds[:-1], document.keys])
        self.volumes[name] = Volume(stamp, document.reading, document.takes_lemmas, tokens, sentences)
        self._is_stored = False

    def sentences(self, tokens: Indices, bounds: Indices, files: Column[str]) -> Sentences:
        *codes, lines = tokens.astype(np.int64)
        words, tags, lemmas, *extras = map(Column, (one.values for one in self.vocabularies), codes)
        return Sentences(words, tags, lemmas, bounds, files, lines, dict(zip(self.opener.extras, extras, strict=True)))

    def document(self, name: str) -> Document:
        volume = self.volumes[name]
        text = self.sentences(volume.tokens, volume.bounds, constant(name, volume.tokens.shape[1]))
        return Document(text, volume.sentences[1], volume.reading, volume.takes_lemmas)

    def has_tags(self, name: str) -> bool:
        return bool((self.volumes[name].tokens[1] != self.vocabularies[1].code("")).any())

    def addresses(self, name: str) -> Addresses:
        volume = self.volumes[name]
        return Addresses(
            name, Column(self.vocabularies[0].values, volume.tokens[0]), volume.bounds, volume.sentences[1]
        )
