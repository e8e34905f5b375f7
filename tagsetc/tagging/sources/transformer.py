"""Runs a pretrained language model, for the hidden states of words."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsetc.common import progress
from tagsetc.common.errors import TagsetcError
from tagsetc.common.extras import require_extra

States = NDArray[np.float16]

_LONGEST_WINDOW = 512
_LONGEST_WORD = 24
# Small batches need little padding, and keep a processor as busy as large ones do.
_BATCH_PIECES = {"cpu": 700, "cuda": 8000}
_TOKENISER_PACKAGES = re.compile("sentencepiece|tiktoken|protobuf|sacremoses|fugashi|unidic.lite", re.IGNORECASE)


class Reading(NamedTuple):
    """`place` is a name on the Hugging Face hub, or a folder. The layers at `depths` are read, and those up to `reach`
    are run; both are shares of the model's depth."""

    place: str
    depths: tuple[float, ...]
    reach: float


class Transformer:
    def __init__(self, reading: Reading) -> None:
        self.tokeniser, self.model = _opened(reading.place)
        import torch

        n_layers = self.model.config.num_hidden_layers
        self.layers = [round(depth * n_layers) for depth in reading.depths]
        stacks = [one for one in self.model.modules() if isinstance(one, torch.nn.ModuleList) and len(one) == n_layers]
        if stacks:
            del stacks[0][max(1, round(reading.reach * n_layers)) :]
        self.model.eval().to("cuda" if torch.cuda.is_available() else "cpu")

    def states(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, States]]:
        """Each sentence's number with its states, short sentences first, so that a batch needs little padding."""
        spelt = self._pieces(sentences)
        positions = getattr(self.model.config, "max_position_embeddings", _LONGEST_WINDOW)
        size = min(_LONGEST_WINDOW, self.tokeniser.model_max_length, positions) - 4
        order = sorted(range(len(spelt)), key=lambda number: sum(map(len, spelt[number])))
        windows = [(number, *window) for number in order for window in _windows(list(map(len, spelt[number])), size)]
        parts: list[States] = []
        while windows:
            width = min(size, sum(map(len, spelt[windows[0][0]]))) + 4
            n_rows = max(1, _BATCH_PIECES[self.model.device.type] // width)
            batch, windows = windows[:n_rows], windows[n_rows:]
            found = self._run([spelt[number][start:end] for number, start, end, _, _ in batch])
            for (number, start, _, first, last), states in zip(batch, found, strict=True):
                parts.append(states[first - start : last - start])
                if last == len(spelt[number]):
                    yield number, np.concatenate(parts)
                    parts = []

    def _pieces(self, sentences: Sequence[Sequence[str]]) -> list[list[list[int]]]:
        types = list(dict.fromkeys(word for sentence in sentences for word in sentence))
        found = self.tokeniser([[word] for word in types], is_split_into_words=True, add_special_tokens=False)
        pieces = {
            word: (ids[: _LONGEST_WORD - 1] + ids[_LONGEST_WORD - 1 :][-1:]) or [self.tokeniser.unk_token_id]
            for word, ids in zip(types, found["input_ids"], strict=True)
        }
        return [[pieces[word] for word in sentence] for sentence in sentences]

    def _run(self, windows: Sequence[Sequence[list[int]]]) -> Iterator[States]:
        """For each word, its first and its last piece in the layers that are read."""
        import torch

        tokeniser, device = self.tokeniser, self.model.device
        opening, closing = (
            [] if token is None else [token] for token in (tokeniser.cls_token_id, tokeniser.sep_token_id)
        )
        rows = [[*opening, *(piece for word in window for piece in word), *closing] for window in windows]
        longest = max(map(len, rows))
        ids = torch.tensor([row + [tokeniser.pad_token_id or 0] * (longest - len(row)) for row in rows], device=device)
        mask = torch.tensor([[1] * len(row) + [0] * (longest - len(row)) for row in rows], device=device)
        with torch.inference_mode():
            layers = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
            states = torch.cat([layers[number] for number in self.layers], -1).clamp(-6e4, 6e4).half().cpu().numpy()
        for window, own in zip(windows, states, strict=True):
            ends = np.cumsum([len(opening), *map(len, window)])
            yield np.hstack([own[ends[:-1]], own[ends[1:] - 1]])


transformer = cache(Transformer)


def _opened(place: str) -> tuple[Any, Any]:
    require_extra("encoder", "--from-encoder")
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call,unused-ignore]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call,unused-ignore]
    progress.report(f"Loading {place}")
    try:
        tokeniser = transformers.AutoTokenizer.from_pretrained(place, add_prefix_space=True, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(place, trust_remote_code=False, use_safetensors=True)
    except (OSError, ValueError, ImportError) as error:
        raise TagsetcError(f"cannot load the encoder {place}: {_cause(str(error))}") from None
    if not set(tokeniser.get_vocab()) - set(tokeniser.all_special_tokens):
        raise TagsetcError(f"cannot load the encoder {place}: the files of its tokeniser are missing")
    return tokeniser, model


def _cause(message: str) -> str:
    if package := _TOKENISER_PACKAGES.search(message):
        # transformers falls back on tiktoken where sentencepiece is missing, and then names only that.
        names = "sentencepiece protobuf tiktoken" if package[0].lower() in ("sentencepiece", "tiktoken") else package[0]
        return f"its tokeniser needs a package that is not installed; run: pip install {names.lower()}"
    if "safetensors" in message:
        return "it has no weights in safetensors, and tagsetc opens no others, since those can run code"
    return message.strip().partition("\n")[0]


def _windows(lengths: Sequence[int], size: int) -> Iterator[tuple[int, int, int, int]]:
    """Overlapping runs of words that fit the encoder: where each starts and ends, and which words it is for."""
    ends, done = np.cumsum([0, *lengths]), 0
    while done < len(lengths):
        start = min(done, int(np.searchsorted(ends, ends[done] - size // 4)))
        end = max(done + 1, int(np.searchsorted(ends, ends[start] + size, "right")) - 1)
        last = end if end == len(lengths) else max(done + 1, int(np.searchsorted(ends, ends[end] - size // 4)))
        yield start, end, done, last
        done = last
