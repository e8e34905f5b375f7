"""Finds the bundled specs that some tags belong to, without compiling them all.

`catalogue.json` has the pieces that each bundled notation spells tags with, and each spec's title and parent. Run this
module to write it anew.
"""

import json
import re
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tagsetc.compiler.driver import load
from tagsetc.compiler.layers import bundled_folder, bundled_specs
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset

_WORD = re.compile(r"\w+")
_DITTO = re.compile(r"(?<=\w{3})[2-9][1-9]\b")
# A corpus with a few stray tags, or a project's own additions, still fits its spec.
_FITTING_SHARE = 0.8

_bundled = cache(load)


def _pieces(tag: str, filler: str) -> list[str]:
    if filler:
        return [f"{position}{code}" for position, code in enumerate(tag) if code != filler]
    return _WORD.findall(_DITTO.sub("", tag))


def _outline(notation: Notation) -> dict[str, str]:
    entries = [entry for layout in notation.legal_layouts for entry in layout.entries.values() if entry.spelling]
    if notation.form.filler:
        pieces = {f"{entry.name}{entry.spelling}" for entry in entries}
    else:
        texts = [
            *notation.by_id,
            *(f"{entry.spelling} {entry.name if notation.form.equals else ''}" for entry in entries),
        ]
        pieces = {piece for text in texts for piece in _pieces(text, "")}
    return {"filler": notation.form.filler, "pieces": " ".join(sorted(pieces))}


def catalogue_text() -> str:
    outlines = {
        tagset.name: {
            "title": tagset.title,
            "extends": "".join(Path(source.path).stem for source in tagset.sources[-2:-1]),
            "notations": list(map(_outline, tagset.corpus_notations)),
        }
        for tagset in map(load, bundled_specs())
    }
    return json.dumps(outlines, ensure_ascii=False, indent=1) + "\n"


@cache
def _outlines() -> dict[str, Any]:
    return json.loads((bundled_folder() / "catalogue.json").read_bytes())


def bundled_title(name: str) -> str:
    return _outlines()[name]["title"]


def bundled_parent(name: str) -> str:
    """The spec that a bundled one extends, or ''."""
    return _outlines()[name]["extends"]


@cache
def _catalogue() -> dict[str, list[tuple[str, set[str]]]]:
    return {
        name: [(one["filler"], set(one["pieces"].split())) for one in own["notations"]]
        for name, own in _outlines().items()
    }


def n_legal(counts: Mapping[str, int], tagset: Tagset) -> int:
    """How many are legal in the notation that fits them best."""
    return max(sum(n for tag, n in counts.items() if notation.judge(tag)) for notation in tagset.corpus_notations)


def specs_with(tags: Collection[str]) -> list[str]:
    """The bundled specs that have all of some tags, the smallest first."""
    hopeful = [
        name
        for name, notations in _catalogue().items()
        if any(all(pieces.issuperset(_pieces(tag, filler)) for tag in tags) for filler, pieces in notations)
    ]
    found = [name for name in hopeful if n_legal(dict.fromkeys(tags, 1), _bundled(name)) == len(tags)]
    return sorted(found, key=lambda name: _bundled(name).size)


def fitting_specs(counts: Mapping[str, int], share: float = _FITTING_SHARE) -> tuple[str, ...]:
    """The bundled specs that a `share` of some tags are legal in, and no other has more of; the largest first."""
    enough = max(1, share * sum(counts.values()))
    fits = {
        name: n_legal(counts, _bundled(name))
        for name, notations in _catalogue().items()
        if any(
            sum(n for tag, n in counts.items() if pieces.issuperset(_pieces(tag, filler))) >= enough
            for filler, pieces in notations
        )
    }
    best = max([enough, *fits.values()])
    return tuple(sorted((name for name, fit in fits.items() if fit == best), key=lambda name: -_bundled(name).size))


if __name__ == "__main__":
    (bundled_folder() / "catalogue.json").write_text(catalogue_text(), encoding="utf-8")
