"""The sources that a user names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

from tagsetc.common.paths import PathLike, several


class Kind(NamedTuple):
    """`field` is that of `Sources`. If it `is_path`, a source of this kind is a file or a folder."""

    name: str
    field: str
    is_path: bool = False


LEXICON = Kind("lexicon", "lexicons", is_path=True)
CORPUS = Kind("corpus", "corpora", is_path=True)
TEXT = Kind("text", "texts", is_path=True)
COMMAND = Kind("command", "commands")
COLUMN = Kind("column", "columns")
ENCODER = Kind("encoder", "encoders")
# In the order in which they are built: the taggers of the corpora read the lexicons.
KINDS = (LEXICON, CORPUS, TEXT, COMMAND, COLUMN, ENCODER)


class Request(NamedTuple):
    """`name` is what reports call the source, and `spec` is '' unless the user gave one."""

    kind: Kind
    name: str
    value: str
    spec: str


@dataclass(frozen=True)
class Sources:
    """Existing resources, in any tagset, and untagged `texts`. One with tags may end in `@SPEC`, to name its spec.

    `corpus_taggers` are the methods to train on each corpus, by default those that suit the model's method.
    `mappings` are `.mapping` files from a source's spec, and `timeout` is how many seconds a command may take.
    """

    corpora: Sequence[PathLike] | PathLike = ()
    lexicons: Sequence[PathLike] | PathLike = ()
    commands: Sequence[str] = ()
    columns: Sequence[str] = ()
    encoders: Sequence[str] = ()
    corpus_taggers: Sequence[str] = ()
    mappings: Sequence[PathLike] | PathLike = ()
    timeout: float = 0
    texts: Sequence[PathLike] | PathLike = ()

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.default == ():
                object.__setattr__(self, field.name, several(getattr(self, field.name)))

    def joined(self, other: "Sources") -> "Sources":
        both = {name: own + getattr(other, name) for name, own in vars(self).items()}
        return Sources(**both)

    def __bool__(self) -> bool:
        return bool(self.requests)

    @property
    def requests(self) -> list[Request]:
        found: list[Request] = []
        titles: list[str] = []
        for kind in KINDS:
            for value, spec in map(split_spec, getattr(self, kind.field)):
                titles.append(f"{kind.name} {Path(value).name if kind.is_path else ''.join(value.split()[:1])}")
                number = titles.count(titles[-1])
                found.append(Request(kind, f"{titles[-1]} ({number})" if number > 1 else titles[-1], value, spec))
        return found

    @property
    def kinds(self) -> list[Kind]:
        return list(dict.fromkeys(request.kind for request in self.requests))

    @property
    def column_names(self) -> list[str]:
        return [split_spec(column)[0] for column in self.columns]

    @property
    def paths(self) -> list[str]:
        """The files and folders that are read."""
        files = [request for request in self.requests if request.kind.is_path]
        specs = [request.spec for request in files if request.spec]
        return [*(request.value for request in files), *specs, *map(str, several(self.mappings))]


def split_spec(request: PathLike) -> tuple[str, str]:
    """`wotan.tsv@wotan` is the resource `wotan.tsv` with the spec `wotan`."""
    # The command line reads this module before it knows whether it needs the compiler.
    from tagsetc.compiler.layers import SUFFIX, bundled_specs

    match = re.fullmatch(r"(.+?) *@([^@\s]+)", text := str(request), re.DOTALL)
    is_spec = match and (match[2].endswith((SUFFIX, ".model")) or match[2] in bundled_specs())
    return (match[1], match[2]) if match and is_spec else (text, "")
