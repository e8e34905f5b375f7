"""The statements of a file as they were written, with their places."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tagsetc.common.diagnostics import Diagnostic, Source, Span


class Name(NamedTuple):
    text: str
    span: Span


class Mark(NamedTuple):
    """A `-` (no such attribute) or a `*` (anything) where a value could stand."""

    text: str
    span: Span


class Together(NamedTuple):
    """Several values at once in a cell of a table: `Acc+Nom`."""

    text: str
    span: Span
    names: tuple[Name, ...]


Choice = Name | Mark | Together


class Label(NamedTuple):
    """`[I02]` has the kind `I` and the name `I02`; `[table verbs]` has `table` and `verbs`."""

    kind: str
    name: str
    span: Span


class Feature(NamedTuple):
    attribute: Name
    negated: bool
    choices: tuple[Choice, ...]


Condition = tuple[Feature, ...]


class Term(NamedTuple):
    """An attribute or a value where a partition introduces it."""

    name: Name
    long_name: Name | None
    gloss: str


class Value(NamedTuple):
    term: Term
    children: tuple["Value", ...]


class Setting(NamedTuple):
    key: Name
    values: tuple[Name, ...]


class Row(NamedTuple):
    cells: tuple[tuple[Choice, ...], ...]
    span: Span


@dataclass
class Block:
    """A family of rows in a table: the features that they share, the header, and the rows."""

    span: Span
    name: Name | None = None
    shared: Condition = ()
    header: Row | None = None
    rows: list[Row] = field(default_factory=list)


class Partition(NamedTuple):
    condition: Condition | None
    attribute: Term
    adds: bool
    values: tuple[Value, ...]


class Declaration(NamedTuple):
    condition: Condition
    attributes: tuple[tuple[Name, bool], ...]  # with whether each is optional


class Implication(NamedTuple):
    condition: Condition
    consequence: Condition


class Succession(NamedTuple):
    condition: Condition
    neighbours: tuple[Condition, ...]


class PartChoice(NamedTuple):
    conditions: tuple[Condition, ...]
    end: Name


class TagAssertion(NamedTuple):
    features: Condition
    spelling: Name | None
    settings: tuple[Setting, ...]


class Table(NamedTuple):
    """A `[table]` has a condition, and an `[exception]` has settings."""

    condition: Condition
    settings: tuple[Setting, ...]
    blocks: list[Block]


class Listing(NamedTuple):
    """A statement that is a list of names, such as `[remove]` or `[words]`."""

    condition: Condition
    names: tuple[Name, ...]


class Notation(NamedTuple):
    pattern: Name
    settings: tuple[Setting, ...]


class Order(NamedTuple):
    condition: Condition
    attributes: tuple[Choice, ...]


class Spelling(NamedTuple):
    condition: Condition
    attribute: Name
    spellings: tuple[tuple[Name, Name], ...]


Body = (
    Partition
    | Declaration
    | Implication
    | Succession
    | PartChoice
    | TagAssertion
    | Table
    | Listing
    | Notation
    | Order
    | Spelling
)


class Statement(NamedTuple):
    label: Label
    body: Body
    span: Span


@dataclass(frozen=True)
class File:
    """A parsed file. `broken` has the statements that could not be read, and `docs` the doc comment
    of each line that has one."""

    source: Source
    statements: tuple[Statement, ...]
    broken: tuple[Span, ...]
    docs: dict[int, str]
    diagnostics: tuple[Diagnostic, ...]
