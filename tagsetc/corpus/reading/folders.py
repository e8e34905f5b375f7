"""The files that some paths stand for, and what became of each."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from tagsetc.common import progress
from tagsetc.common.output import Identity, identity
from tagsetc.common.paths import STANDARD_STREAM, Paths, several
from tagsetc.common.wording import counted

_ABOUT_A_CORPUS = re.compile(r"(readme|licen[cs]e|copying|changelog|changes|authors)(\.txt|\.md|\.rst)?", re.IGNORECASE)
_BACKUP = re.compile(r".*(~|\.bak|\.orig)|#.*#|~\$.*")


class Reading(NamedTuple):
    """How a file was read. `column` has the tag, and `unread_columns` have tags of the spec too."""

    format: str
    column: str
    notation: str
    word_column: str
    lemma_column: str
    unread_columns: tuple[str, ...] = ()
    encoding: str = ""

    def sentence(self, files: str) -> str:
        notation = f" (notation {self.notation})" if self.notation else ""
        roles = {"word": self.word_column, "tag": self.column and self.column + notation, "lemma": self.lemma_column}
        fields = ", ".join(f"{role} = {name}" if name else f"no {role}" for role, name in roles.items())
        encoding = f" in {self.encoding}" if self.encoding else ""
        unread = "".join(f" The column {name} has such tags too: see --column {name}." for name in self.unread_columns)
        return f"Read {files} as {self.format}{encoding}: {fields}.{unread}"


@dataclass
class Files:
    """`sizes` has the files to read. `folders` has, for each that was found in a folder, the folder that was named.
    `passed_over` has the reason for each file that is no corpus."""

    sizes: dict[str, int] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    named_folders: list[str] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)
    readings: dict[str, Reading] = field(default_factory=dict)
    identities: set[Identity] = field(default_factory=set)

    def _is_new(self, path: str, status: os.stat_result) -> bool:
        n_known = len(self.identities)
        self.identities.add(identity(path, status))
        return len(self.identities) > n_known

    def add(self, path: str) -> None:
        try:
            status = os.stat(path)  # noqa: PTH116 (called for every file)
        except OSError:
            self.sizes[path] = 0
            if path == STANDARD_STREAM:
                # It may come from a file, which is then an input too.
                with suppress(OSError):
                    self._is_new(path, os.fstat(0))
            return
        if not os.path.isdir(path):  # noqa: PTH112
            if self._is_new(path, status):
                self.sizes[path] = status.st_size
        elif self._is_new(path, status):
            self.named_folders.append(path)
            self._add_folder(path, path)

    def _add_folder(self, folder: str, root: str) -> None:
        try:
            with os.scandir(folder) as listing:
                # A link comes last, so that a file is called by its own name.
                entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.is_dir(), entry.name))
        except OSError:
            self.sizes[folder], self.folders[folder] = 0, root
            return
        for entry in entries:
            if reason := _reason_to_pass(entry, root):
                self.passed_over[entry.path] = reason
            elif not entry.is_dir() and not entry.is_file():
                self.sizes[entry.path], self.folders[entry.path] = 0, root
            elif not self._is_new(entry.path, entry.stat()):
                continue
            elif entry.is_dir():
                self._add_folder(entry.path, root)
            else:
                self.sizes[entry.path], self.folders[entry.path] = entry.stat().st_size, root

    def notices(self) -> list[str]:
        """What was read, in a line for each way of reading, and every file that was passed over."""
        read, passed = defaultdict(list), defaultdict(list)
        for file, reading in self.readings.items():
            read[reading].append(file)
        for file, reason in self.passed_over.items():
            passed[reason.partition(";")[0]].append(file)
        return [
            *(way.sentence(counted(len(files), "file") if files[1:] else files[0]) for way, files in read.items()),
            *(f"Passed over {', '.join(files)}: {reason}." for reason, files in passed.items()),
        ]

    def announce(self) -> None:
        for notice in self.notices():
            progress.notify(notice)


def _reason_to_pass(entry: os.DirEntry[str], root: str) -> str:
    if entry.name.startswith("."):
        return "hidden"
    if entry.is_symlink() and entry.is_dir():
        target, inside = os.path.realpath(entry.path), os.path.realpath(root)
        return "a link to a folder above" if inside.startswith(target.rstrip(os.sep) + os.sep) else ""
    if _BACKUP.fullmatch(entry.name):
        return "a backup copy"
    if _ABOUT_A_CORPUS.fullmatch(entry.name) and entry.is_file():
        return "about the corpus, not part of it"
    return "" if entry.is_file() or entry.is_dir() or entry.is_symlink() else "not a plain file"


def find_files(paths: Paths) -> Files:
    """Each file once, whatever links lead to it."""
    files = Files()
    for path in several(paths):
        files.add(os.fspath(path))
    return files
