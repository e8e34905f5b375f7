"""A pretrained language model as a source: its hidden states for each word. The model itself is not changed."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagsetc import progress
from tagsetc.errors import TagsetcError
from tagsetc.extras import require_extra
from tagsetc.tagging.evidence import Vectors
from tagsetc.tagging.hashing import Floats
from tagsetc.tagging.sources.cache import cache_folder, fingerprint
from tagsetc.tagging.sources.context import Context
from tagsetc.tagging.storage import stored
from tagsetc.tagging.text import Text

States = NDArray[np.float16]

_LONGEST_WINDOW = 512
_LONGEST_WORD = 24
_BATCH_PIECES = 1500
_CACHE_BYTES = 4_000_000_000
# Where the layers that are read lie, as shares of the encoder's depth.
_DEPTHS = (1 / 4, 1 / 2, 2 / 3, 5 / 6)
_PROBE = ["a", "test", "."]
_in_use = threading.Lock()


@stored("encoder")
@dataclass(frozen=True)
class Encoder:
    """`place` is a name on the Hugging Face hub, or a folder. `mean` and `scale` standardise each dimension.
    `probe` has the states of a fixed sentence, by which other weights under the same name are noticed."""

    name: str
    place: str
    mean: Floats
    scale: Floats
    probe: Floats

    @staticmethod
    def fitted(name: str, place: str, text: Text) -> "Encoder":
        place = str(Path(place).resolve()) if Path(place).is_dir() else place
        states = hidden_states(place, text.take(text.chunks(20_000)[0])).astype(np.float32)
        return Encoder(name, place, states.mean(0), 1 / (states.std(0) + np.float32(0.01)), _probe(place))

    def evidence(self, text: Text, context: Context) -> list[Vectors]:
        probe = _probe(self.place)
        if probe.shape != self.probe.shape or np.abs(probe - self.probe).mean() > 0.05 * np.abs(self.probe).mean():
            raise TagsetcError(f"{self.place} is not the encoder that the model was trained with")
        values = hidden_states(self.place, text).astype(np.float32)
        values -= self.mean
        values *= self.scale
        return [Vectors(self.name, values)]


@cache
def _loaded(place: str) -> tuple[Any, Any]:
    require_extra("encoder", "--from-encoder")
    import torch
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call,unused-ignore]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call,unused-ignore]
    progress.report(f"Loading {place}")
    try:
        tokeniser = transformers.AutoTokenizer.from_pretrained(place, add_prefix_space=True, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(place, trust_remote_code=False, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise TagsetcError(f"cannot load the encoder {place}: {str(error).splitlines()[0]}") from None
    return tokeniser, model.eval().to("cuda" if torch.cuda.is_available() else "cpu")


@cache
def _probe(place: str) -> Floats:
    return next(_encoded(place, [_PROBE]))[1].astype(np.float32)


def hidden_states(place: str, text: Text) -> States:
    """A row for each word. Sentences that were encoded before come from the cache."""
    words, probe = text.words.tolist(), _probe(place)
    sentences = [words[start:end] for start, end in pairwise(text.bounds.tolist())]
    stamp = fingerprint([place, np.round(probe[:, :8], 1).tobytes(), str(probe.shape)])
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
        for done, (number, own) in enumerate(_encoded(place, [sentences[index] for index in missing])):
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


def _windows(lengths: Sequence[int], size: int) -> Iterator[tuple[int, int, int, int]]:
    """Overlapping runs of words that fit the encoder: where each starts and ends, and which words it is for."""
    ends, done = np.cumsum([0, *lengths]), 0
    while done < len(lengths):
        start = min(done, int(np.searchsorted(ends, ends[done] - size // 4)))
        end = max(done + 1, int(np.searchsorted(ends, ends[start] + size, "right")) - 1)
        last = end if end == len(lengths) else max(done + 1, int(np.searchsorted(ends, ends[end] - size // 4)))
        yield start, end, done, last
        done = last


def _encoded(place: str, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, States]]:
    """Each sentence's number with its states, short sentences first, so that a batch needs little padding."""
    if not sentences:
        return
    tokeniser, model = _loaded(place)
    types = list(dict.fromkeys(word for sentence in sentences for word in sentence))
    found = tokeniser([[word] for word in types], is_split_into_words=True, add_special_tokens=False)["input_ids"]
    pieces = {
        word: (ids[: _LONGEST_WORD - 1] + ids[_LONGEST_WORD - 1 :][-1:]) or [tokeniser.unk_token_id]
        for word, ids in zip(types, found, strict=True)
    }
    size = (
        min(
            _LONGEST_WINDOW,
            tokeniser.model_max_length,
            getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW),
        )
        - 4
    )
    spelt = [[pieces[word] for word in sentence] for sentence in sentences]
    order = sorted(range(len(spelt)), key=lambda number: sum(map(len, spelt[number])))
    windows = [(number, *window) for number in order for window in _windows(list(map(len, spelt[number])), size)]
    parts: list[States] = []
    while windows:
        width = sum(map(len, spelt[windows[0][0]])) + 8
        batch, windows = windows[: max(1, _BATCH_PIECES // width)], windows[max(1, _BATCH_PIECES // width) :]
        for (number, start, _, first, last), states in zip(
            batch,
            _run(tokeniser, model, [spelt[number][start:end] for number, start, end, _, _ in batch]),
            strict=True,
        ):
            parts.append(states[first - start : last - start])
            if last == len(spelt[number]):
                yield number, np.concatenate(parts)
                parts = []


def _run(tokeniser: Any, model: Any, windows: Sequence[Sequence[list[int]]]) -> Iterator[States]:
    """For each word, its first and its last piece in some layers."""
    import torch

    opening, closing_ = (
        [token] if token is not None else [] for token in (tokeniser.cls_token_id, tokeniser.sep_token_id)
    )
    rows = [[*opening, *(piece for word in window for piece in word), *closing_] for window in windows]
    longest = max(map(len, rows))
    ids = torch.tensor(
        [row + [tokeniser.pad_token_id or 0] * (longest - len(row)) for row in rows], device=model.device
    )
    mask = torch.tensor([[1] * len(row) + [0] * (longest - len(row)) for row in rows], device=model.device)
    with torch.inference_mode():
        layers = model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        chosen = [layers[round(depth * (len(layers) - 1))] for depth in _DEPTHS]
        states = torch.cat(chosen, -1).clamp(-6e4, 6e4).half().cpu().numpy()
    for window, own in zip(windows, states, strict=True):
        ends = np.cumsum([len(opening), *map(len, window)])
        yield np.hstack([own[ends[:-1]], own[ends[1:] - 1]])
