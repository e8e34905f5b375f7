"""The statements of a spec with their names resolved."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from tagsetc.common.diagnostics import Span
from tagsetc.model.attributes import Condition, Glosses, formal, named
from tagsetc.model.sets import Tags
from tagsetc.model.space import Cells
from tagsetc.syntax.quoting import quote


@dataclass(frozen=True, eq=False)
class Rule:
    """`label` is empty for a bare label. `applies` is the set of feature lists that meet the condition."""

    kind: str
    label: str
    span: Span
    doc: str
    condition: Condition
    applies: Tags

    @property
    def name(self) -> str:
        """What messages call the statement."""
        if not self.label:
            return f"[{self.kind}] at line {self.span.line}"
        return self.label if len(self.kind) == 1 else f"{self.kind} {self.label}"

    def right_side(self, glosses: Glosses) -> str:
        return ""

    def text(self, glosses: Glosses) -> str:
        return " ⇒ ".join(filter(None, [formal(self.condition, glosses), self.right_side(glosses)]))

    def __str__(self) -> str:
        return self.text(None)

    @property
    def glossed(self) -> str:
        """The statement as a message shows it."""
        return self.text(self.applies.space.attributes)


@dataclass(frozen=True, eq=False)
class Declaration(Rule):
    attributes: tuple[str, ...]
    optional: frozenset[str]

    def right_side(self, glosses: Glosses) -> str:
        return f"<{', '.join(named(glosses, name) + '?' * (name in self.optional) for name in self.attributes)}>"


@dataclass(frozen=True, eq=False)
class Constraint(Rule):
    """A statement that rules tags out: all but those in `allows`. It narrows the attributes `about`."""

    allows: Tags
    about: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Restriction(Constraint):
    """A partition with a condition."""

    values: tuple[str, ...]

    def right_side(self, glosses: Glosses) -> str:
        return (
            f"{named(glosses, self.about[0])} = {', '.join(named(glosses, self.about[0], one) for one in self.values)}"
        )


@dataclass(frozen=True, eq=False)
class Implication(Constraint):
    consequence: Condition

    def right_side(self, glosses: Glosses) -> str:
        return formal(self.consequence, glosses)


@dataclass(frozen=True, eq=False)
class Succession(Rule):
    """Within a sequence, the part `after` or `before` one that meets the condition meets one of `neighbours`."""

    neighbours: tuple[Condition, ...]
    admits: Tags

    @cached_property
    def bars(self) -> tuple[Tags, Tags]:
        """No tag in the second set may follow one in the first."""
        return (self.applies, ~self.admits) if self.kind == "after" else (~self.admits, self.applies)

    def right_side(self, glosses: Glosses) -> str:
        return " | ".join(formal(condition, glosses) for condition in self.neighbours) or "-"


class Entry(NamedTuple):
    """What a `[T]` statement or a table row says about one tag."""

    id: str = ""
    examples: tuple[str, ...] = ()
    doc: str = ""
    family: str = ""

    @property
    def example_words(self) -> list[str]:
        """An example is a word, or a phrase with the word in square brackets."""
        return [match[1] if (match := re.search(r"\[(.+?)\]", example)) else example for example in self.examples]


class Row(NamedTuple):
    cells: Cells
    entry: Entry
    span: Span


class Family(NamedTuple):
    name: str
    doc: str
    shared: Mapping[str, tuple[str | None, ...]]
    columns: tuple[str, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True, eq=False)
class Table(Constraint):
    families: tuple[Family, ...]


@dataclass(frozen=True, eq=False)
class Exceptions(Rule):
    """Tags that stand outside the rules. `applies` is the set of them."""

    reason: str
    families: tuple[Family, ...]

    def text(self, glosses: Glosses) -> str:
        return self.reason


@dataclass(frozen=True, eq=False)
class ClosedClass(Rule):
    """The words or lemmas that some tags are limited to, whatever their letter case."""

    field: Literal["word", "lemma"]
    members: tuple[str, ...]

    def right_side(self, glosses: Glosses) -> str:
        return ", ".join(map(quote, self.members))

    @cached_property
    def folded(self) -> frozenset[str]:
        return frozenset(map(fold, self.members))

    def admits(self, text: str) -> bool:
        return fold(text) in self.folded


def fold(word: str) -> str:
    """The form in which words from a spec and words from a corpus are compared."""
    return unicodedata.normalize("NFC", word).casefold().replace("’", "'")
