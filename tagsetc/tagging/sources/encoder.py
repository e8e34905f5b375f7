"""A pretrained language model as a source: its hidden states for each word. The model itself is not changed."""

import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import TagsetcError
from tagsetc.common.storage import Fields, stored, upgrade
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.crf.model import Embedding
from tagsetc.tagging.evidence import Testimony
from tagsetc.tagging.sources.cache import cache_folder, fingerprint
from tagsetc.tagging.sources.source import Connections, Context, Source
from tagsetc.tagging.sources.transformer import Reading, States, transformer
from tagsetc.tagging.text import Text

_CACHE_BYTES = 4_000_000_000
# Stopping at two thirds would save a fifth of the time, and cost up to half a point.
_DEPTHS = (1 / 4, 1 / 2, 2 / 3, 5 / 6)
_PROBE = ["a", "test", "."]
_in_use = threading.Lock()


@upgrade("encoder", 1)
def _with_all_layers_run(fields: Fields) -> Fields:
    return {**fields, "depths": [1 / 4, 1 / 2, 2 / 3, 5 / 6], "reach": 1}


@stored("encoder", 2)
@dataclass(frozen=True)
class Encoder(Source):
    """It has the fields of a `Reading`. `mean` and `scale` standardise each dimension.
    `probe` has the states of a fixed sentence, by which other weights under the same name are noticed."""

    name: str
    place: str
    depths: Sequence[float]
    reach: float
    mean: Floats
    scale: Floats
    probe: Floats

    # Its vectors take much memory.
    tokens_at_once = 5000

    @staticmethod
    def fitted(name: str, place: str, text: Text) -> "Encoder":
        reading = Reading(str(Path(place).resolve()) if Path(place).is_dir() else place, _DEPTHS, max(_DEPTHS))
        states = hidden_states(reading, text.take(next(text.windows(20_000))[0])).astype(np.float32)
        return Encoder(name, *reading, states.mean(0), 1 / (states.std(0) + np.float32(0.01)), _probe(reading))

    def connected(self, connections: Connections) -> Self:
        return replace(self, place=connections.encoders.pop(0)) if connections.encoders else self

    def testimony(self, text: Text, context: Context) -> Testimony:
        reading = Reading(self.place, tuple(self.depths), self.reach)
        probe = _probe(reading)
        if probe.shape != self.probe.shape or np.abs(probe - self.probe).mean() > 0.05 * np.abs(self.probe).mean():
            raise TagsetcError(f"{self.place} is not the encoder that the model was trained with")
        values = hidden_states(reading, text).astype(np.float32)
        values -= self.mean
        values *= self.scale
        return Testimony(vectors=[Embedding(values, np.arange(len(values)))])


@cache
def _probe(reading: Reading) -> Floats:
    return next(transformer(reading).states([_PROBE]))[1].astype(np.float32)


def hidden_states(reading: Reading, text: Text) -> States:
    """A row for each word. Sentences that were encoded before come from the cache."""
    words, probe = text.words.tolist(), _probe(reading)
    sentences = [words[start:end] for start, end in pairwise(text.bounds.tolist())]
    stamp = fingerprint([str(reading), np.round(probe[:, :8], 1).tobytes(), str(probe.shape)])
    keys = [fingerprint([stamp, *sentence]) for sentence in sentences]
    states, missing = np.empty((len(text), probe.shape[1]), np.float16), []
    with _in_use, closing(_database()) as database:
        for index, key in enumerate(keys):
            if row := database.execute("SELECT states FROM sentences WHERE key = ?", (key,)).fetchone():
                states[text.bounds[index] : text.bounds[index + 1]] = np.frombuffer(row[0], np.float16).reshape(
                    -1, probe.shape[1]
                )
            else:
                missing.append(index)
        for done, (number, own) in enumerate(
            transformer(reading).states([sentences[index] for index in missing]) if missing else ()
        ):
            progress.report("Encoding", done, len(missing))
            states[text.bounds[missing[number]] : text.bounds[missing[number] + 1]] = own
            with suppress(sqlite3.Error):
                database.execute(
                    "INSERT OR IGNORE INTO sentences VALUES (?, ?)", (keys[missing[number]], own.tobytes())
                )
    return states


def _database() -> sqlite3.Connection:
    """Once it is full it takes no more. Where no folder can be written, it lasts for this call only."""
    table = "CREATE TABLE IF NOT EXISTS sentences (key TEXT PRIMARY KEY, states BLOB);"
    with suppress(OSError, sqlite3.Error):
        cache_folder().mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(cache_folder() / "encoded.sqlite", timeout=60, isolation_level=None)
        database.executescript(f"PRAGMA synchronous = OFF; PRAGMA max_page_count = {_CACHE_BYTES // 4096}; {table}")
        return database
    database = sqlite3.connect(":memory:")
    database.executescript(table)
    return database
