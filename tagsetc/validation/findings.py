"""What validation finds: problems, grouped, each with its count and its first places."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tagsetc import limits
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.places import Place, first_rows, places_of
from tagsetc.model.diagnosis import Diagnosis, diagnose
from tagsetc.model.tagset import Tagset
from tagsetc.wording import counted


class Finding(NamedTuple):
    """What the tokens of one problem have in common. An illegal tag gets its message only when asked."""

    code: str
    tag: str = ""
    message: str = ""
    suggestions: tuple[str, ...] = ()
    notation: str = ""
    rule: str = ""


class Choice(NamedTuple):
    """How a file was read. Only a table has a `word_column`, and `unread_columns` that have tags too."""

    format: str
    column: str
    notation: str
    word_column: str = ""
    unread_columns: tuple[str, ...] = ()


@dataclass
class Tally:
    """What some batches gave. `tags` counts the legal ones by notation and spelling."""

    most_places: int
    n_tokens: int = 0
    tags: Counter[tuple[str, str]] = field(default_factory=Counter)
    counts: Counter[Finding] = field(default_factory=Counter)
    places: dict[Finding, list[Place]] = field(default_factory=dict)
    choice: Choice | None = None

    def note(self, finding: Finding, places: Sequence[Place], count: int = 1) -> None:
        self.counts[finding] += count
        known = self.places.setdefault(finding, [])
        known += places[: self.most_places - len(known)]

    def note_rows(self, batch: Batch, word_field: str, rows: Indices, findings: Column[Finding | None]) -> None:
        """`findings` has one for each of `rows`, or None where nothing is wrong."""
        found = findings.where(bool)
        if not len(found):
            return
        rows, findings = rows[found], findings.take(found)
        shown = first_rows(findings.codes, self.most_places)
        counts = np.bincount(findings.codes).tolist()
        for code, place in zip(findings.codes[shown].tolist(), places_of(batch, word_field, rows[shown]), strict=True):
            self.note(findings.values[code], [place], counts[code])
            counts[code] = 0

    def absorb(self, other: "Tally") -> None:
        self.n_tokens += other.n_tokens
        self.tags.update(other.tags)
        for finding, count in other.counts.items():
            self.note(finding, other.places[finding], count)


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with `count` tokens, lines or files, the first of which are at `locations`."""

    tagset: Tagset = field(repr=False)
    finding: Finding
    count: int
    locations: Sequence[Place]

    @property
    def code(self) -> str:
        return self.finding.code

    @property
    def tag(self) -> str:
        return self.finding.tag

    @property
    def severity(self) -> str:
        return "warning" if self.code == "suspect" else "error"

    @cached_property
    def diagnosis(self) -> Diagnosis:
        if self.code != "illegal-tag":
            return Diagnosis((), self.finding.suggestions)
        return diagnose(self.tagset, self.tag, self.tagset.notation(self.finding.notation))

    @property
    def message(self) -> str:
        return self.finding.message or f"{self.tag} is not a tag of {self.tagset.name}: {self.diagnosis.message}"

    @property
    def suggestions(self) -> tuple[str, ...]:
        return self.diagnosis.suggestions

    @property
    def statements(self) -> list[str]:
        """The labels of the statements that are broken."""
        broken = [breach.rule.name for breach in self.diagnosis.breaches if breach.rule]
        return list(dict.fromkeys(filter(None, [*broken, self.finding.rule])))

    def as_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "tag": self.tag or None,
            "count": self.count,
            "message": self.message,
            "causes": list(dict.fromkeys(breach.code for breach in self.diagnosis.breaches)),
            "statements": self.statements,
            "suggestions": list(self.suggestions),
            "fix": self.diagnosis.repair,
            "locations": [
                {
                    "file": at.file,
                    "line": at.line,
                    "word": at.word,
                    "sentence": at.sentence,
                    "context": at.context,
                }
                for at in self.locations
            ],
        }


@dataclass(frozen=True)
class Report:
    """The result of `validate`. `problems` has the worst first, and `choices` counts the files read each way."""

    tagset: Tagset = field(repr=False)
    tokens: int
    problems: Sequence[Problem]
    choices: Counter[Choice]
    skipped: Sequence[str]
    tags: Counter[tuple[str, str]] = field(repr=False)

    @property
    def is_valid(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    @property
    def could_not_run(self) -> bool:
        """Whether a file is not there or needs an option, which is no fault of the corpus."""
        return any(problem.code in ("inaccessible", "unclear-column") for problem in self.problems)

    def summary(self) -> str:
        errors = [problem for problem in self.problems if problem.severity == "error"]
        found = f"{counted(len(errors), 'problem')} in {counted(sum(problem.count for problem in errors), 'place')}"
        warnings = f", and {counted(n, 'suspect')}" if (n := len(self.problems) - len(errors)) else ""
        return (
            f"{counted(self.tokens, 'token')} checked against {self.tagset.name}: "
            f"{found if errors else 'no problems'}{warnings}."
        )

    @cached_property
    def used(self) -> frozenset[tuple[tuple[str, str], ...]]:
        return frozenset(tag for notation, text in self.tags for tag in self.tagset.notation(notation).read_set(text))

    def unused(self) -> list[str] | None:
        """The legal tags that no token has, or None if the tagset is too large to list."""
        if self.tagset.size > limits.BUILT_TAGS:
            return None
        notation = self.tagset.notation(next((choice.notation for choice in self.choices), None) or None)
        return [notation.write(tag) for tag in self.tagset.tags() if tag not in self.used]

    def as_json(self) -> dict[str, Any]:
        return {
            "spec": self.tagset.name,
            "valid": self.is_valid,
            "tokens": self.tokens,
            "read": [{**choice._asdict(), "files": n_files} for choice, n_files in self.choices.items()],
            "skipped": list(self.skipped),
            "problems": [problem.as_json() for problem in self.problems],
            "coverage": {"legal": self.tagset.size, "used": len(self.used), "unused": self.unused()},
        }
