"""`tagsetc.toml`: what belongs to a project."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.common.paths import PathLike, relative, suffix_of
from tagsetc.common.wording import did_you_mean
from tagsetc.compiler.layers import MAPPING_SUFFIX, SUFFIX
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.project.journal import FOLDER
from tagsetc.tagging.sources.requests import Sources, split_spec

if TYPE_CHECKING:
    from jsonschema import ValidationError

FILE = "tagsetc.toml"
# Where `build` writes.
GENERATED = "generated"
_NO_CORPORA = (SUFFIX, MAPPING_SUFFIX, ".model", ".toml", ".md", ".json", ".html", ".py", ".sh", ".pdf", ".png")
_KINDS = {
    "string": "a text in quotes",
    "array": 'a list, as in ["one", "two"]',
    "boolean": "true or false",
    "object": "a table",
    "integer": "a number",
}
_Keys = Sequence[str | int]


class Corpus(NamedTuple):
    path: str
    options: ReadOptions = ReadOptions()
    is_checked: bool = False


@dataclass(frozen=True)
class Settings:
    """Its paths start from the working folder."""

    root: Path
    spec: str
    corpora: Sequence[Corpus] = ()
    sources: Sources = field(default_factory=Sources)
    mappings: Sequence[str] = ()
    pages: str | None = None
    model: str = ""

    @property
    def paths(self) -> list[str]:
        return [corpus.path for corpus in self.corpora]

    def files_of(self, path: str) -> list[str]:
        """In a folder, all but tagsetc's own files, and those that are plainly no corpora."""
        found = find_files(path)
        own = tuple(relative(self.root / name) + "/" for name in (FOLDER, GENERATED, "site"))
        names = (os.path.normpath(name).replace(os.sep, "/") for name in found.sizes)
        return [name for name in names if name == path or not (suffix_of(name) in _NO_CORPORA or name.startswith(own))]

    @property
    def checked_paths(self) -> list[str]:
        return [corpus.path for corpus in self.corpora if corpus.is_checked]

    @property
    def options(self) -> ReadOptions:
        """Those of each corpus."""
        return ReadOptions(by_path=tuple((Path(os.path.abspath(one.path)), one.options) for one in self.corpora))  # noqa: PTH100


def schema_text() -> str:
    return files("tagsetc.project").joinpath("schema.json").read_text(encoding="utf-8")


def find_root(start: PathLike = ".") -> Path | None:
    """The nearest folder with a project, from `start` upwards."""
    folder = Path(start).resolve()
    return next((one for one in (folder, *folder.parents) if (one / FILE).is_file()), None)


def read_settings(start: PathLike = ".") -> Settings:
    """Those of the project that a folder is in."""
    if (root := find_root(start)) is None:
        raise TagsetcError(f"there is no {FILE} in {Path(start).resolve()} or above it; 'tagsetc init' writes one")
    file = relative(root / FILE)
    try:
        text = Path(file).read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except UnicodeDecodeError:
        raise ReadError(file, 0, "save this file as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        reason, _, place = str(error).partition(" (at ")
        line = int(match[0]) if (match := re.search(r"\d+", place)) else text.count("\n")
        advice = "; write paths with / between the folders" if "\\" in text.split("\n")[line - 1] else ""
        raise ReadError(file, line, f"this is not TOML: {reason[0].lower()}{reason[1:]}{advice}") from None
    if mistakes := sorted((line_of(text, keys), reason) for keys, reason in _mistakes(root, table)):
        more = "".join(f"\n{file}:{line}: {reason}" for line, reason in mistakes[1:])
        raise ReadError(file, mistakes[0][0], mistakes[0][1] + more)
    return _settings(root, table)


def _settings(root: Path, table: dict[str, Any]) -> Settings:
    def path(name: str) -> str:
        return relative(root / name)

    def spec(name: str) -> str:
        return path(name) if name.endswith((SUFFIX, ".model")) else name

    def source(kind: str, request: str) -> str:
        name, own = split_spec(request)
        is_path = kind not in ("columns", "encoders") or (kind == "encoders" and (root / name).is_dir())
        return (path(name) if is_path else name) + (f"@{spec(own)}" if own else "")

    sources: dict[str, Any] = {
        kind: [source(kind, one) for one in own] for kind, own in table.get("sources", {}).items()
    }
    return Settings(
        root,
        spec(table["spec"]),
        [Corpus(path(one["path"]), options_of(one), one.get("checked", False)) for one in table.get("corpus", ())],
        Sources(**sources),
        list(map(path, table.get("mappings", ()))),
        path(table["pages"]) if "pages" in table else None,
        path(table.get("model", "tagger.model")),
    )


def options_of(corpus: dict[str, Any]) -> ReadOptions:
    given: dict[str, Any] = {key.replace("-", "_"): str(value) for key, value in corpus.items()}
    return ReadOptions(**{key: value for key, value in given.items() if key not in ("path", "checked")})


def _mistakes(root: Path, table: dict[str, Any]) -> Iterator[tuple[_Keys, str]]:
    from jsonschema import Draft202012Validator

    errors = list(Draft202012Validator(json.loads(schema_text())).iter_errors(table))
    for error in errors:
        yield from _worded(error)
    if errors:
        return
    named: list[tuple[_Keys, str]] = [(["mappings"], name) for name in table.get("mappings", ())]
    named += [
        ([key], table[key]) for key in ("pages", "spec") if key in table and (key == "pages" or "." in table[key])
    ]
    for kind in ("corpora", "lexicons", "texts", "mappings"):
        named += [(["sources", kind], split_spec(name)[0]) for name in table.get("sources", {}).get(kind, ())]
    for number, corpus in enumerate(table.get("corpus", ())):
        named.append((["corpus", number, "path"], corpus["path"]))
        if corpus["path"] in (earlier["path"] for earlier in table["corpus"][:number]):
            yield ["corpus", number, "path"], f"{corpus['path']} is a corpus already"
        for key, value in corpus.items():
            try:
                options_of({key: value})
            except TagsetcError as mistake:
                yield ["corpus", number, key], str(mistake)
    yield from ((keys, f"there is no {name}") for keys, name in named if not (root / name).exists())


def _worded(error: "ValidationError") -> Iterator[tuple[_Keys, str]]:
    keys: list[Any] = list(error.absolute_path)
    name, wanted, instance = (
        next((key for key in reversed(keys) if isinstance(key, str)), ""),
        error.validator_value,
        error.instance,
    )
    schema: Any = error.schema
    if error.validator == "additionalProperties" and isinstance(instance, dict):
        for key in (key for key in instance if key not in schema["properties"]):
            hint = did_you_mean(key, schema["properties"])
            hint = "a project never runs a command, so give it with --from-command" if "command" in key else hint
            yield [*keys, key], f"there is no setting '{key}'{name and f' in {name}'}; {hint}"
    elif error.validator == "required":
        yield keys, f"{name or 'the project'} needs a {schema['required'][0]}"
    elif error.validator == "type":
        kind = _KINDS[wanted[0] if isinstance(wanted, list) else str(wanted)]
        yield keys, "start each corpus with [[corpus]]" if keys == ["corpus"] else f"{name} must be {kind}"
    elif error.validator == "const" and not isinstance(instance, int):
        yield keys, f"{name} must be {_KINDS['integer']}, without quotes"
    elif error.validator == "const":
        yield keys, f"this project has version {instance} of the format, which needs a later tagsetc"
    else:
        yield keys, f"{name} must end in .model" if error.validator == "pattern" else f"{name} cannot be {instance!r}"


def line_of(text: str, keys: _Keys) -> int:
    """The first line by which the file has those keys. tomllib tells no places, but it can read the start of a file."""
    lines, n_whole = text.split("\n"), 0
    for number in range(1, len(lines) + 1):
        try:
            value: Any = tomllib.loads("\n".join([*lines[:number], ""]))
            for key in keys:
                value = value[key]
        except tomllib.TOMLDecodeError:
            continue
        except LookupError:
            n_whole = number
        else:
            return n_whole + 1
    return 1
