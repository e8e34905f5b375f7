"""Compiles tables of allowed combinations, and the exceptions that are written like them."""

from collections.abc import Iterator, Sequence
from typing import Any

from tagsetc.common.diagnostics import Diagnostic
from tagsetc.common.wording import counted
from tagsetc.compiler.names import Resolver
from tagsetc.compiler.partitions import DocFinder
from tagsetc.model import rules
from tagsetc.model.attributes import Attribute
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.syntax import nodes

DETAILS = ("id", "examples")


def compile_table(
    statement: nodes.Statement, resolver: Resolver, doc_at: DocFinder, common: dict[str, Any]
) -> rules.Table:
    families = tuple(_families(statement, resolver, doc_at))
    allows = common["applies"].implies(_listed(resolver.space, families))
    about = dict.fromkeys(name for family in families for name in (*family.shared, *family.columns))
    return rules.Table(**common, allows=allows, about=tuple(about), families=families)


def compile_exceptions(
    statement: nodes.Statement, resolver: Resolver, doc_at: DocFinder, common: dict[str, Any]
) -> rules.Exceptions:
    assert isinstance(statement.body, nodes.Table)
    reason = "".join(resolver.settings(statement.body.settings, ["because"]).get("because", ()))
    if not reason and not statement.body.settings:
        hint = 'give it after the label: because: "..."'
        resolver.report("missing-reason", "an exception needs a reason", statement.label.span, hint)
    # A row of an exception is a whole tag, so it lacks every attribute that it does not name.
    lacking = dict.fromkeys(resolver.space.attributes, (None,))
    families = tuple(
        family._replace(rows=tuple(row._replace(cells={**lacking, **row.cells}) for row in family.rows))
        for family in _families(statement, resolver, doc_at)
    )
    root = resolver.space.root.name
    for row in (row for family in families for row in family.rows if None in row.cells[root]):
        hint = f"an exception lists whole tags; give {root} a column, or a line '{root} = ...' above the header"
        resolver.report("missing-attribute", f"this tag lacks {root}, which every tag has", row.span, hint)
    common["applies"] = _listed(resolver.space, families)
    return rules.Exceptions(**common, reason=reason, families=families)


def _listed(space: Space, families: Sequence[rules.Family]) -> Tags:
    return space.union([cube for family in families for row in family.rows for cube in space.cubes(row.cells)])


def _families(statement: nodes.Statement, resolver: Resolver, doc_at: DocFinder) -> Iterator[rules.Family]:
    assert isinstance(statement.body, nodes.Table)
    hint = "under it go a line of attributes, and then a line of values for each combination"
    if not statement.body.blocks:
        resolver.report("empty-table", "this table has no rows", statement.label.span, hint)
    for block in statement.body.blocks:
        if block.header is None:
            resolver.report("empty-table", "no rows follow this line", block.span, hint)
            continue
        if not block.rows:
            message = "no rows follow this line, so it lists no tag"
            resolver.diagnostics.append(Diagnostic("empty-table", message, block.header.span, hint, "warning"))
        shared = _shared(block.shared, resolver)
        columns = _columns(block.header, shared, resolver)
        name = block.name.text if block.name else ""
        rows = [
            _row(row, columns, shared, resolver, rules.Entry(doc=doc_at(row.span), family=name)) for row in block.rows
        ]
        attributes = tuple(column.name for column in columns if isinstance(column, Attribute))
        yield rules.Family(name, doc_at(block.span), shared, attributes, tuple(filter(None, rows)))


def _shared(features: nodes.Condition, resolver: Resolver) -> dict[str, tuple[str | None, ...]]:
    shared = {}
    for feature in features:
        attribute = resolver.attribute(feature.attribute)
        if feature.negated or (attribute and attribute.name in shared):
            message = "the features that rows share give each attribute once, with '='"
            resolver.report("misplaced", message, feature.attribute.span, "list the values, separated by '|'")
        elif attribute:
            shared[attribute.name] = resolver.choices(attribute, feature.choices)
    return shared


def _columns(header: nodes.Row, shared: dict[str, Any], resolver: Resolver) -> list[Attribute | str | None]:
    columns: list[Attribute | str | None] = []
    for name, *others in header.cells:
        is_detail = name.text in DETAILS and name.text not in resolver.space.attribute_names
        column = name.text if is_detail else resolver.attribute(name)
        if others:
            resolver.report("syntax", "a column has one name", others[0].span, "separate columns with spaces")
        elif column and (column in columns or getattr(column, "name", None) in shared):
            resolver.report("duplicate-name", f"{name.text} is given twice", name.span, "remove one of the two")
        columns.append(column)
    return columns


def _row(
    row: nodes.Row,
    columns: Sequence[Attribute | str | None],
    shared: dict[str, tuple[str | None, ...]],
    resolver: Resolver,
    entry: rules.Entry,
) -> rules.Row | None:
    if len(row.cells) != len(columns):
        message = f"this row has {counted(len(row.cells), 'cell')}, and the header has {len(columns)}"
        resolver.report("row-length", message, row.span, "write '-' in a cell that has no value")
        return None
    cells: dict[str, Sequence[str | tuple[str, ...] | None]] = dict(shared)
    for column, cell in zip(columns, row.cells, strict=True):
        names = tuple(choice.text for choice in cell if isinstance(choice, nodes.Name))
        if column == "id" and len(names) > 1:
            resolver.report("duplicate-id", "a tag has one id", cell[1].span, "give each tag a row of its own")
        elif column == "id":
            entry = entry._replace(id="".join(names))
        elif column == "examples":
            entry = entry._replace(examples=names)
        elif isinstance(column, Attribute):
            anything = any(isinstance(choice, nodes.Mark) and choice.text == "*" for choice in cell)
            if not anything:
                cells[column.name] = tuple(value for choice in cell for value in _values(column, choice, resolver))
    return rules.Row(cells, entry, row.span)


def _values(attribute: Attribute, choice: nodes.Choice, resolver: Resolver) -> Sequence[str | tuple[str, ...] | None]:
    if not isinstance(choice, nodes.Together):
        return resolver.choices(attribute, [choice])
    if not attribute.several:
        hint = f"for either value write '|', or list {attribute.name} under [several]"
        resolver.report("misplaced", f"a tag has one {attribute.name}", choice.span, hint)
    return [tuple(filter(None, resolver.choices(attribute, choice.names)))]
