"""From spans of a file's bytes to columns and back, without a loop over tokens."""

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import WIDEST_ROW, Column, Indices, distinct_rows, intern

# A field is compared as up to this many machine words; the rare longer one goes through a dict.
_WORDS = WIDEST_ROW
PADDING = b"\0" * 8 * _WORDS
_MASKS = ((np.arange(8 * _WORDS) < np.arange(8 * _WORDS + 1)[:, None]) * 255).astype(np.uint8).view(np.uint64)
_MASKS_BY_WIDTH = [np.ascontiguousarray(_MASKS[:, :width]) for width in range(_WORDS + 1)]
_RUNS_AT_ONCE = 1 << 16


def texts_at(data: bytes, starts: Indices, ends: Indices) -> list[str]:
    return [data[start:end].decode() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def intern_spans(data: bytes, starts: Indices, ends: Indices) -> Column[str]:
    """The texts between each start and end. `data` is UTF-8 without zero bytes, followed by `PADDING`."""
    if len(starts) < 200:
        return intern(texts_at(data, starts, ends))
    lengths = ends - starts
    longest = int(lengths.max())
    width = min(_WORDS, max(1, -(-longest // 8)))
    words = _windows(data, 8 * width)[starts].view(np.uint64).reshape(-1, width)
    words &= _MASKS_BY_WIDTH[width].take(lengths, axis=0, mode="clip")
    if longest > 8 * _WORDS:
        long = np.flatnonzero(lengths > 8 * _WORDS)
        words[long] = 0
        words[long, 1] = intern(texts_at(data, starts[long], ends[long])).codes + 1
    examples, codes = distinct_rows(words)
    return Column(texts_at(data, starts[examples], ends[examples]), codes)


def splice(data: bytes | memoryview, starts: Indices, ends: Indices, texts: Column[bytes]) -> bytes:
    """`data` with each span replaced by its text. Spans must not overlap; equal ones keep their order."""
    order = np.argsort(starts, kind="stable")
    starts, ends, codes = starts[order], ends[order], texts.codes[order]
    sizes = np.fromiter(map(len, texts.values), np.int64, len(texts.values))
    origins, lengths = np.empty((2, 2 * len(starts) + 1), np.int64)
    origins[::2], origins[1::2] = np.append(0, ends), (len(data) + np.cumsum(sizes) - sizes).take(codes)
    lengths[::2], lengths[1::2] = np.append(starts, len(data)) - origins[::2], sizes.take(codes)
    return _gathered(b"".join([data, *texts.values, PADDING]), origins, lengths)


def concatenate(texts: Column[bytes]) -> bytes:
    sizes = np.fromiter(map(len, texts.values), np.int64, len(texts.values))
    return _gathered(
        b"".join([*texts.values, PADDING]), (np.cumsum(sizes) - sizes).take(texts.codes), sizes.take(texts.codes)
    )


def _gathered(source: bytes, origins: Indices, lengths: Indices) -> bytes:
    """The runs of `source` one after the other. They are copied in windows of one size, from left to right,
    so that what one window writes too much, the next writes over."""
    width, targets = len(PADDING), np.cumsum(lengths) - lengths
    total = int(lengths.sum())
    result = bytearray(total + width)
    # Windows take far more memory than short runs do, so only some are copied at a time.
    for first in range(0, len(lengths), _RUNS_AT_ONCE):
        runs = slice(first, first + _RUNS_AT_ONCE)
        n_windows = (lengths[runs] + width - 1) // width
        offsets = (np.arange(n_windows.sum()) - (np.cumsum(n_windows) - n_windows).repeat(n_windows)) * width
        windows = _windows(source, width)[origins[runs].repeat(n_windows) + offsets]
        _windows(result, width)[targets[runs].repeat(n_windows) + offsets] = windows
    return bytes(memoryview(result)[:total])


def _windows(data: bytes | bytearray, width: int) -> NDArray[np.void]:
    """Item `i` is the `width` bytes from `i` on."""
    return np.ndarray((len(data) - width + 1,), f"V{width}", data, strides=(1,))
