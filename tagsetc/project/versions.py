"""Keeps the version of the spec that the corpora follow, so that they can be migrated after a revision."""

import os
import shutil
from pathlib import Path

from tagsetc.common.errors import TagsetcError
from tagsetc.common.output import Output
from tagsetc.common.paths import relative
from tagsetc.compiler.driver import load
from tagsetc.compiler.layers import MAPPING_SUFFIX, SUFFIX, is_bundled
from tagsetc.corpus.columns import Column
from tagsetc.model.tagset import Tagset
from tagsetc.project.journal import FOLDER
from tagsetc.project.settings import Settings

# The mapping in which the open cases of a migration are decided.
DRAFT = f"migration{MAPPING_SUFFIX}"


def is_same_spec(one: Tagset, other: Tagset) -> bool:
    return [source.text for source in one.sources] == [source.text for source in other.sources]


class KeptSpec:
    """Its `folder` has a copy of the project's own files of the spec, and a file that names the spec."""

    def __init__(self, home: Path, settings: Settings) -> None:
        self.folder, self.settings = home / FOLDER / "spec", settings
        self._before = self.folder.with_name("spec-before-migration")
        self._pointer = self.folder / "name.txt"

    def earlier(self, tagset: Tagset) -> Tagset | None:
        """The kept version, if that is another."""
        if not self._pointer.exists():
            return None
        name = self._pointer.read_text(encoding="utf-8").strip()
        try:
            kept = load(relative(self.folder / name) if name.endswith(SUFFIX) else name)
        except TagsetcError:
            return None
        return None if is_same_spec(kept, tagset) else kept

    def follow(self, tagset: Tagset, tags: Column[str]) -> None:
        """Keeps the new version, unless some of the corpora's tags need the old."""
        earlier = self.earlier(tagset)
        needs_earlier = earlier and any(earlier.judge(tag) and not tagset.judge(tag) for tag in tags.counts())
        if not self._pointer.exists() or (earlier and not needs_earlier):
            self.keep(tagset)

    def keep(self, tagset: Tagset) -> None:
        own = {Path(source.path).resolve(): source.text for source in tagset.sources if not is_bundled(source)}
        shutil.rmtree(self.folder, ignore_errors=True)
        name = tagset.name
        for path, text in own.items():
            name = relative(path, os.path.commonpath([one.parent for one in own]))
            Output(self.folder / name, force=True).write_text(text)
        Output(self._pointer, force=True).write_text(f"{name}\n")

    def keep_after_migration(self, tagset: Tagset) -> None:
        """The old version is set aside with its mapping, which must not be taken for the next revision's."""
        shutil.rmtree(self._before, ignore_errors=True)
        self.folder.replace(self._before)
        if (draft := self.settings.root / DRAFT).exists():
            draft.replace(self._before / DRAFT)
        self.keep(tagset)

    def undo_migration(self) -> None:
        if self._before.exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            self._before.replace(self.folder)
            if (self.folder / DRAFT).exists() and not (draft := self.settings.root / DRAFT).exists():
                (self.folder / DRAFT).replace(draft)
