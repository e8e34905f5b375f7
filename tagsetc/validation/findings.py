"""What validation finds: problems, grouped, each with its count and its first places."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tagsetc.common.wording import counted
from tagsetc.compiler.catalogue import specs_with
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.places import Place, first_rows, places_of
from tagsetc.corpus.reading.folders import Reading
from tagsetc.model.additions import additions, lacking_features
from tagsetc.model.breaches import Diagnosis
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.tagset import Tagset
from tagsetc.validation.coverage import Coverage
from tagsetc.validation.repairs import Repair, Repaired


class Finding(NamedTuple):
    """What the tokens of one problem have in common. An illegal tag gets its message only when asked.

    `lacking` has the attributes of a tag in another column that its spec has no `[feature]` statement for.
    """

    code: str
    tag: str = ""
    message: str = ""
    suggestions: tuple[str, ...] = ()
    notation: str = ""
    rule: str = ""
    lacking: tuple[str, ...] = ()


@dataclass
class Tally:
    """What some batches gave. `tags` has the legal ones of each notation. A batch `withholds_repairs` if
    its field may not have tags at all."""

    most_places: int
    n_tokens: int = 0
    tags: dict[str, set[str]] = field(default_factory=dict)
    counts: dict[Finding, int] = field(default_factory=dict)
    places: dict[Finding, list[Place]] = field(default_factory=dict)
    repaired: Repaired | None = None
    withholds_repairs: bool = False

    def note(self, finding: Finding, places: Sequence[Place], count: int = 1) -> None:
        self.counts[finding] = self.counts.get(finding, 0) + count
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
        for notation, tags in other.tags.items():
            self.tags.setdefault(notation, set()).update(tags)
        for finding, count in other.counts.items():
            self.note(finding, other.places[finding], count)


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with `count` tokens, lines or files, the first of which are at `locations`.
    A suspect is one token, with a `doubt` from 0 to 1."""

    tagset: Tagset = field(repr=False)
    finding: Finding
    count: int
    locations: Sequence[Place]
    doubt: float | None = None

    @property
    def code(self) -> str:
        return self.finding.code

    @property
    def tag(self) -> str:
        return self.finding.tag

    @property
    def severity(self) -> str:
        return "warning" if self.code == "suspect" else "error"

    @property
    def stops_the_work(self) -> bool:
        """Whether a file is not there or needs an option, which is no fault of the corpus."""
        return self.code in ("inaccessible", "unclear-column", "unknown-format")

    @cached_property
    def diagnosis(self) -> Diagnosis:
        if self.finding.message:
            return Diagnosis((), self.finding.suggestions)
        return diagnose(self.tagset, self.tag, self.tagset.notation(self.finding.notation))

    @property
    def message(self) -> str:
        return self.finding.message or f"{self.tag} is not a tag of {self.tagset.name}: {self.diagnosis.message}"

    @property
    def suggestions(self) -> tuple[str, ...]:
        return self.diagnosis.suggestions

    @property
    def lacking(self) -> tuple[str, ...]:
        """The attributes that a `[feature]` statement would allow."""
        if self.finding.message:
            return self.finding.lacking
        return lacking_features(self.tagset.notation(self.finding.notation), self.tag)

    @property
    def statements(self) -> list[str]:
        """The labels of the statements that are broken."""
        broken = [rule.name for rule in self.diagnosis.rules]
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
                    "token": at.token,
                    "context": at.context,
                    **({} if self.doubt is None else {"doubt": float(f"{self.doubt:.6g}")}),
                }
                for at in self.locations
            ],
        }


@dataclass(frozen=True)
class Report:
    """The result of `validate`. `problems` has the worst first, `choices` counts the files read each way, and
    `passed_over` has the reason for each file in a folder that is no corpus.

    `repairs` is None unless they were asked for. Then the problems are those that remain after them.
    """

    tagset: Tagset = field(repr=False)
    tokens: int
    problems: Sequence[Problem]
    choices: Counter[Reading]
    passed_over: Mapping[str, str]
    tags: Mapping[str, set[str]] = field(repr=False)
    repairs: Sequence[Repair] | None = None
    are_repairs_made: bool = False

    @property
    def skipped(self) -> list[str]:
        return list(self.passed_over)

    @property
    def n_repaired(self) -> int:
        return sum(repair.n_repaired for repair in self.repairs or ())

    @property
    def is_valid(self) -> bool:
        """Whether the files, as they are now, have no errors."""
        awaits_repairs = self.n_repaired > 0 and not self.are_repairs_made
        return not awaits_repairs and all(problem.severity != "error" for problem in self.problems)

    @property
    def could_not_run(self) -> bool:
        return any(problem.stops_the_work for problem in self.problems)

    @cached_property
    def accepting_specs(self) -> list[str]:
        """The bundled specs that have every tag that was rejected."""
        rejected = [one.tag for one in self.problems if one.code == "illegal-tag" and one.finding.notation]
        return [name for name in specs_with(rejected) if name != self.tagset.name] if rejected else []

    @cached_property
    def additions(self) -> list[str]:
        """The `[feature]` statements for the features of the corpus that the spec lacks."""
        rejected = [one for one in self.problems if one.code == "illegal-tag"]
        return [
            str(addition)
            for name, notation in self.tagset.notations.items()
            for addition in additions(
                notation, {one.tag: one.count for one in rejected if one.finding.notation == name}
            )
        ]

    def summary(self) -> str:
        errors = [problem for problem in self.problems if problem.severity == "error"]
        found = f"{counted(len(errors), 'problem')} in {counted(sum(problem.count for problem in errors), 'place')}"
        warnings = f", and {counted(n, 'suspect')}" if (n := len(self.problems) - len(errors)) else ""
        return (
            f"{counted(self.tokens, 'token')} checked against {self.tagset.name}: "
            f"{found if errors else 'no other problems' if self.n_repaired else 'no problems'}{warnings}."
        )

    @cached_property
    def used(self) -> frozenset[tuple[tuple[str, str], ...]]:
        read = (self.tagset.notation(name).judge(text) for name, texts in self.tags.items() for text in texts)
        return frozenset(tag for annotation in read for tag in annotation.tags)

    @cached_property
    def coverage(self) -> Coverage:
        notation = self.tagset.notation(next((reading.notation for reading in self.choices), None) or None)
        return Coverage(self.tagset, notation, self.used)

    def unused(self) -> list[str] | None:
        """The legal tags that no token has, or None if the tagset is too large to list."""
        return self.coverage.unused_tags()

    def as_json(self) -> dict[str, Any]:
        report = {
            "spec": self.tagset.name,
            "valid": self.is_valid,
            "tokens": self.tokens,
            "read": [{**reading._asdict(), "files": n_files} for reading, n_files in self.choices.items()],
            "skipped": self.skipped,
            "problems": [problem.as_json() for problem in self.problems],
            "accepted_by": self.accepting_specs,
            "additions": self.additions,
            "coverage": self.coverage.as_json(),
        }
        if self.repairs is not None:
            report["repairs"] = [
                {"file": one.file, "count": one.n_repaired, "written": self.are_repairs_made, "diff": one.diff}
                for one in self.repairs
            ]
        return report
