"""The text of the mappings that tagsetc drafts for a linguist to edit."""

import os
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from tagsetc.inquiry.revision import Revision
from tagsetc.mapping.routes import spec_key
from tagsetc.mapping.rules import UNDECIDED
from tagsetc.model.nearest import nearest
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset
from tagsetc.paths import PathLike
from tagsetc.syntax.builder import quote, written
from tagsetc.wording import counted

_MOST_UNDECIDED = 5000


def header(source: Tagset, target: Tagset, path: PathLike) -> str:
    """The `[mapping]` statement of a file at `path`."""

    def reference(tagset: Tagset) -> str:
        key = spec_key(tagset)
        return key if key == tagset.name else Path(os.path.relpath(key, Path(path).resolve().parent)).as_posix()

    return f"[mapping] {written(reference(source))} ⇒ {written(reference(target))}"


def whole_tags(tagset: Tagset, tags: Iterable[Tag]) -> str:
    return f"<tag = {' | '.join(quote(tagset.spell(tag)) for tag in tags)}>"


def migration(revision: Revision, path: PathLike) -> str:
    """A mapping from the old spec to the new. Each removed tag gets a rule with the nearest tags, to be decided."""
    old, new = revision.old, revision.new
    kept = [written(name) for name in old.attributes if name in new.attributes]
    lines = [f"## Migrates a corpus from {old.name} to {new.name}.", header(old, new, path), ""]
    lines += (
        textwrap.wrap(f"[keep] {', '.join(kept)}", 100, subsequent_indent="    ", break_on_hyphens=False)
        if kept
        else []
    )
    removed = [old.parse(change.old) for change in revision.removed[:_MOST_UNDECIDED]]
    return "\n".join([*lines, *_carried_over(revision, removed), *_undecided(revision, removed)]) + "\n"


def _carried_over(revision: Revision, removed: list[Tag]) -> Iterator[str]:
    """Whole tags, since a rule about a renamed value would also hold of the values below it."""
    old, new, gone = revision.old, revision.new, set(removed)
    renamed = [feature for feature, to in revision.renamed.items() if feature != to]
    touched = old.space.any_of(old.space.one_of(name, [value]) for name, value in renamed)
    for index, tag in enumerate(tag for tag in old.tags(touched) if tag not in gone):
        successor = new.space.in_order(map(revision.renamed.__getitem__, tag))
        yield (
            "\n# These tags have a new name.\n" * (not index)
            + f"[M] {whole_tags(old, [tag])} ⇒ {whole_tags(new, [successor])}"
        )


def _undecided(revision: Revision, removed: list[Tag]) -> Iterator[str]:
    old, new = revision.old, revision.new
    if removed:
        yield "\n# The new spec lacks these tags. Each rule has the nearest ones as candidates: keep the right one,"
        yield "# and remove DECIDE. Until then the mapping does not compile."
    for tag, change in zip(removed, revision.removed, strict=False):
        known = new.space.in_order(to for feature in tag if (to := revision.renamed[feature]) in new.space.codes)
        head = revision.renamed[old.notation().head(tag)]
        near = nearest(dict(new.parts_of_speech).get(head, new.inventory), known)
        yield f"\n# {change.cause}" + f" ({counted(change.n_tokens, 'token')})" * (revision.n_tokens is not None)
        candidates = " | ".join(quote(new.spell(found)) for _, found in near)
        yield f"[M] {whole_tags(old, [tag])} ⇒ <tag = {UNDECIDED} | {candidates}>"
