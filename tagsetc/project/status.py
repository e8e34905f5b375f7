"""Where a project stands."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagsetc.common.wording import counted, table_lines
from tagsetc.project.project import Project


class FileStatus(NamedTuple):
    """`n_illegal` counts the tokens whose tag the spec does not have."""

    path: str
    n_tokens: int
    n_checked: int
    n_untagged: int
    n_illegal: int


class Round(NamedTuple):
    """Of the tagger's proposals in a sheet, or with one model in the workbench, so many stood."""

    name: str
    n_right: int
    n_tokens: int


@dataclass(frozen=True)
class Status:
    """`flags` has each flagged token's place and note. `needs_migration` if the corpora follow an earlier spec.
    `n_reverted` tokens have again the tag that someone had corrected."""

    files: list[FileStatus]
    rounds: list[Round]
    flags: list[str]
    needs_migration: bool
    n_reverted: int

    @property
    def total(self) -> FileStatus:
        return FileStatus("all", *(sum(one[at] for one in self.files) for at in (1, 2, 3, 4)))  # type: ignore[misc]

    def text(self) -> str:
        files = [*self.files, self.total] if self.files[1:] else self.files
        rows = [(one.path, *(f"{count:,}" for count in one[1:])) for one in files]
        lines = table_lines([("", "tokens", "checked", "untagged", "illegal"), *rows])
        if self.rounds:
            scores = [
                (f"  {name}", f"{n_right / n:.1%}", f"of {counted(n, 'token')}") for name, n_right, n in self.rounds
            ]
            lines += ["", "The tagger was right", *table_lines(scores)]
        if self.flags:
            lines += ["", "Flagged", *(f"  {flag}" for flag in self.flags)]
        if self.n_reverted:
            lacking = counted(self.n_reverted, "correction")
            lines += ["", f"The files lack {lacking} of the journal, so those sentences do not count as checked."]
        if self.needs_migration:
            lines += ["", "The spec has been revised; 'tagsetc migrate' brings the corpora up to date."]
        return "\n".join(lines)


def project_status(project: Project) -> Status:
    """How much of each file is checked, how often the tagger was right, and what is flagged."""
    with project.store.held() as corpora:
        text, marks = corpora.text, corpora.marks
        is_illegal = text.tags.array(lambda tag: bool(tag) and not project.tagset.judge(tag), bool)
        columns = (np.ones(len(text), bool), corpora.checked_tokens, ~text.is_tagged, is_illegal)
        counts = [np.bincount(text.files.codes[flags], minlength=len(corpora.files)).tolist() for flags in columns]
        rounds: dict[str, Round] = {}
        for decision in (one for one in project.store.journal.standing() if one.score and one.score[1]):
            name, n_right, n_tokens = rounds.get(decision.origin, Round(decision.origin, 0, 0))
            rounds[name] = Round(name, n_right + decision.score[0], n_tokens + decision.score[1])
        places = {row: text.place(row) for row in sorted(filter(marks.note, marks.flags))}
        flags = [f"{place}: {place.context}: {marks.note(row)}" for row, place in places.items()]
        return Status(
            list(map(FileStatus, corpora.files.values(), *counts)),
            list(rounds.values()),
            flags,
            project.needs_migration,
            len(marks.reverted),
        )
