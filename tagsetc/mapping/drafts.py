"""What the mappings that tagsetc drafts have in common."""

from collections.abc import Iterable
from pathlib import Path

from tagsetc.common.paths import PathLike, relative
from tagsetc.mapping.routes import spec_key
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.quoting import quote, written


def header(source: Tagset, target: Tagset, path: PathLike) -> str:
    """The `[mapping]` statement of a file at `path`."""

    def reference(tagset: Tagset) -> str:
        key = spec_key(tagset)
        return key if key == tagset.name else relative(key, Path(path).resolve().parent)

    return f"[mapping] {written(reference(source))} ⇒ {written(reference(target))}"


def whole_tags(tagset: Tagset, tags: Iterable[Tag]) -> str:
    return f"<tag = {' | '.join(quote(tagset.spell(tag)) for tag in tags)}>"
