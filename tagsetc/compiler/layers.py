"""Finds a spec and the specs that it extends, and gathers the statements that are in force."""

import os
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from tagsetc.common import limits
from tagsetc.common.diagnostics import Diagnostic, Source
from tagsetc.common.errors import SpecError, TagsetcError
from tagsetc.common.wording import did_you_mean
from tagsetc.syntax import nodes
from tagsetc.syntax.lines import read_source
from tagsetc.syntax.mistakes import MAPPING_KINDS
from tagsetc.syntax.parser import parse_file

SUFFIX = ".tagset"
MAPPING_SUFFIX = ".mapping"
_OTHER_NAMES = {"d-coi": "lassy", "dcoi": "lassy", "tdn-core": "tdn", "c5": "claws5"}

# Gives the spec that a file's `[extends]` names.
Finder = Callable[[str, Source], Source]


def bundled_folder() -> Path:
    return Path(str(files("tagsetc.specs")))


def is_bundled(source: Source) -> bool:
    return Path(source.path).resolve().parent == bundled_folder().resolve()


def bundled_specs(suffix: str = SUFFIX) -> list[str]:
    """The names of the specs, or of the mappings, that come with tagsetc."""
    return sorted(path.stem for path in bundled_folder().glob(f"*{suffix}"))


def find_source(spec: str | os.PathLike[str], beside: Source | None = None, suffix: str = SUFFIX) -> Source:
    """The text of a spec or mapping, given a path that ends in `suffix` or the name of a bundled one."""
    name = os.fspath(spec)
    if name.lower().endswith(suffix):
        path = Path(os.path.normpath(Path(beside.path).parent / name)) if beside else Path(name)
        if not path.is_file():
            raise TagsetcError(f"there is no file {path}")
        return read_source(path)
    if suffix == SUFFIX:
        name = _OTHER_NAMES.get(name.lower(), name)
    if name not in (bundled := bundled_specs(suffix)):
        kind = "spec" if suffix == SUFFIX else "mapping"
        raise TagsetcError(
            f"'{name}' is no bundled {kind}, and a path must end in {suffix}; {did_you_mean(name, bundled)}"
        )
    return read_source(bundled_folder() / f"{name}{suffix}")


def of_kind(statements: Sequence[nodes.Statement], *kinds: str) -> list[nodes.Statement]:
    return [statement for statement in statements if statement.label.kind in kinds]


def names_in(statement: nodes.Statement) -> tuple[nodes.Name, ...]:
    assert isinstance(statement.body, nodes.Listing)
    return statement.body.names


def load_layers(source: Source, find: Finder) -> list[nodes.File]:
    """The file of `source`, after the files that it extends. Without one of those, nothing can be judged."""
    layers = [parse_file(source)]
    while extends := of_kind(layers[0].statements, "extends"):
        name = names_in(extends[0])[0]
        try:
            parent = find(name.text, layers[0].source)
            problem = _cycle(parent, layers)
        except SpecError:
            raise
        except (TagsetcError, OSError) as error:
            problem = Diagnostic("unknown-spec", str(error), name.span)
        if problem:
            raise SpecError([problem, *(found for layer in layers for found in layer.diagnostics)])
        layers.insert(0, parse_file(parent))
    return layers


def _cycle(parent: Source, layers: Sequence[nodes.File]) -> Diagnostic | None:
    span = names_in(of_kind(layers[0].statements, "extends")[0])[0].span
    if any(Path(parent.path).resolve() == Path(layer.source.path).resolve() for layer in layers):
        chain = " extends ".join(Path(file.path).name for file in [*(x.source for x in layers[::-1]), parent])
        return Diagnostic("cycle", f"a spec cannot extend itself: {chain}", span, "remove one [extends]")
    if len(layers) > limits.EXTENDS_DEPTH:
        return Diagnostic("limit", f"specs extend each other past the limit of {limits.EXTENDS_DEPTH}", span)
    return None


def in_force(layers: Sequence[nodes.File]) -> tuple[list[nodes.Statement], list[Diagnostic]]:
    """The statements of all layers, less those that a later layer removes."""
    statements: list[nodes.Statement] = []
    diagnostics: list[Diagnostic] = []
    for layer in layers:
        labels = [label for statement in statements if (label := label_of(statement))]
        removed = [name for remove in of_kind(layer.statements, "remove") for name in names_in(remove)]
        for name in removed:
            if name.text not in labels:
                hint = did_you_mean(name.text, labels) or "[remove] drops statements of a spec that this one extends"
                diagnostics.append(Diagnostic("unknown-label", f"there is no inherited '{name.text}'", name.span, hint))
        gone = {name.text for name in removed} - {""}
        statements = [*(kept for kept in statements if label_of(kept) not in gone), *layer.statements]
        diagnostics += [*layer.diagnostics, *_repeats(layer)]
    return statements, [*diagnostics, *duplicate_labels(statements)]


def label_of(statement: nodes.Statement) -> str:
    # The word after `spelling` names a notation, not the statement.
    return "" if statement.label.kind == "spelling" else statement.label.name


def duplicate_labels(statements: Sequence[nodes.Statement]) -> Iterator[Diagnostic]:
    seen: dict[str, nodes.Label] = {}
    notations = {statement.label.name or "default" for statement in of_kind(statements, "notation")}
    for statement in statements:
        label = statement.label
        if label.kind == "order" and label.name in notations:
            continue
        if label_of(statement) and (first := seen.setdefault(label.name, label)) is not label:
            hint = "give it another label, or a bare one"
            if first.span.source != label.span.source:
                hint = f"to replace the inherited statement, add [remove] {label.name}"
            message = f"the label {label.name} is already used at {first.span.seen_from(label.span)}"
            yield Diagnostic("duplicate-label", message, label.span, hint)


def _repeats(layer: nodes.File) -> Iterator[Diagnostic]:
    for kind in ("extends", "tagset", "mapping", "part"):
        for statement in of_kind(layer.statements, kind)[1:]:
            yield Diagnostic("duplicate-label", f"a file has only one [{kind}]", statement.label.span, "remove one")
    is_mapping = layer.source.path.lower().endswith(MAPPING_SUFFIX)
    for label, _, _ in layer.statements:
        if label.kind not in ("tagset", "extends", "remove") and is_mapping != (label.kind in MAPPING_KINDS):
            owner, suffix = ("spec", SUFFIX) if is_mapping else ("mapping", MAPPING_SUFFIX)
            hint = f"a {owner} has a file of its own, whose name ends in {suffix}"
            yield Diagnostic("misplaced", f"this statement belongs in a {owner}", label.span, hint)
