"""How to get a file's earlier bytes back, so that undoing a decision leaves no trace in it.

Taking a step back restores a tag, but not the attribute, the tier or the declaration that writing it needed.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tagsetc.corpus.differences import changed_lines
from tagsetc.tagging.sources.cache import fingerprint

# Any bytes are text in this encoding.
_AS_TEXT = "latin-1"


class _Patch(NamedTuple):
    """Turns the content `after` into the content `before`, which had the decisions that `state` stands for.
    Each hunk is a range of lines, and those that stood in their place."""

    state: int
    before: str
    after: str
    hunks: Sequence[tuple[int, int, Sequence[str]]]


class History:
    """That of the file with this `name`."""

    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / f"{fingerprint([name])}.jsonl"

    def note(self, state: int, before: bytes, after: bytes) -> None:
        old, new = before.split(b"\n"), after.split(b"\n")
        hunks = [
            (first, last, [line.decode(_AS_TEXT) for line in old[start:end]])
            for start, end, first, last in changed_lines(old, new)
        ]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="ascii") as stream:
            stream.write("\n" + json.dumps(_Patch(state, fingerprint([before]), fingerprint([after]), hunks)))

    def restored(self, state: int, content: bytes) -> bytes | None:
        """The file as it was in that state, if nobody else has changed it since."""
        digest, chain = fingerprint([content]), []
        for patch in reversed(self._patches()):
            if patch.after == digest:
                chain.append(patch)
                digest = patch.before
                if patch.state == state:
                    earlier = _patched(content, chain)
                    return earlier if fingerprint([earlier]) == digest else None
        return None

    def _patches(self) -> list[_Patch]:
        patches = []
        for line in self.path.read_bytes().split(b"\n") if self.path.exists() else ():
            # A crash may have cut a line short.
            with suppress(ValueError, TypeError):
                patches.append(_Patch(*json.loads(line)))
        return patches


def _patched(content: bytes, patches: Sequence[_Patch]) -> bytes:
    lines = content.split(b"\n")
    for patch in patches:
        for first, last, old in reversed(patch.hunks):
            lines[first:last] = [line.encode(_AS_TEXT) for line in old]
    return b"\n".join(lines)
