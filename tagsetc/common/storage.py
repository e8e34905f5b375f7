"""Stores components as data: a zip with a JSON manifest and plain arrays. Nothing in it is ever run.

A component is a dataclass marked `@stored`. Its fields are numbers, strings, arrays, components, or lists of those.
When what it stores changes, it gets a new version, and a function marked `@upgrade` reads the one before.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Collection
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tagsetc.common import limits
from tagsetc.common.errors import LimitError, TagsetcError
from tagsetc.common.output import Identity, Output
from tagsetc.common.paths import PathLike

C = TypeVar("C")

FORMAT = "tagsetc model"
_MANIFEST = "manifest.json"
Fields = dict[str, Any]
_KINDS: dict[str, tuple[type, int]] = {}
_NAMES: dict[type, str] = {}
_UPGRADES: dict[tuple[str, int], Callable[[Fields], Fields]] = {}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError, RuntimeError)
_ARRAY_TYPES = {name: np.dtype(name) for name in ("int16", "int32", "int64", "uint64", "float32")}


class UnknownComponentError(Exception):
    """A file has a part that this version cannot use. The message names the part."""


def stored(kind: str, version: int = 1) -> Callable[[type[C]], type[C]]:
    """Lets a dataclass be stored. If it has `is_sound`, loading asks that whether its arrays fit together."""

    def register(component: type[C]) -> type[C]:
        _KINDS[kind], _NAMES[component] = (component, version), kind
        return component

    return register


def upgrade(kind: str, version: int) -> Callable[[Callable[[Fields], Fields]], Callable[[Fields], Fields]]:
    """Marks the function that turns the fields of that version of a component into those of the next."""
    return lambda function: _UPGRADES.setdefault((kind, version), function)


def _packed(array: np.ndarray) -> bytes:
    """Whole numbers are stored in the narrowest type that holds them."""
    if array.dtype.kind == "i" and array.size:
        array = array.astype(np.min_scalar_type(-max(int(array.max()) + 1, -int(array.min()), 1)))
    buffer = io.BytesIO()
    np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
    return buffer.getvalue()


def model_output(path: PathLike, inputs: Collection[Identity] = (), *, force: bool = False) -> Output:
    """A model may replace an earlier model."""
    return Output(path, inputs, force, _is_model)


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_MANIFEST) as manifest:
            return manifest.read(100).startswith(f'{{"format": "{FORMAT}"'.encode())
    except _DAMAGE:
        return False


def save(component: object, output: Output) -> None:
    with output.open() as stream, zipfile.ZipFile(stream, "w") as archive:

        def describe(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                name = f"{len(archive.filelist)}.npy"
                archive.writestr(zipfile.ZipInfo(name), _packed(value))
                return {"array": name, "type": value.dtype.name}
            if type(value) in _NAMES:
                kind = _NAMES[type(value)]
                return {
                    "kind": kind,
                    "version": _KINDS[kind][1],
                    "fields": {f.name: describe(getattr(value, f.name)) for f in fields(value) if f.compare},
                }
            return list(map(describe, value)) if isinstance(value, list | tuple) else value

        manifest = json.dumps({"format": FORMAT, **describe(component)}, ensure_ascii=False)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest, zipfile.ZIP_DEFLATED)


def restore(path: PathLike, expected: type[C], field: str = "") -> C:
    """The component in a file, or only one `field` of it."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.filelist) > limits.MODEL_BYTES:
                raise LimitError(f"{path} unpacks to more than the limit for a model, {limits.MODEL_BYTES:,} bytes")
            manifest = json.loads(archive.read(_MANIFEST))
            description = manifest["fields"][field] if field else manifest
            component = _built(description, archive) if manifest["format"] == FORMAT else None
    except UnknownComponentError as error:
        raise TagsetcError(
            f"{path} has {error}, which this version lacks; if a newer tagsetc made it, upgrade to use it"
        ) from None
    except _DAMAGE:
        component = None
    if not isinstance(component, expected):
        raise damaged(path)
    return component


def damaged(path: PathLike) -> TagsetcError:
    return TagsetcError(f"{path} is not a tagsetc model, or it is damaged; a model is the file that 'train' writes")


def _built(description: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(description, list):
        return (
            description
            if description and isinstance(description[0], str)
            else [_built(item, archive) for item in description]
        )
    if not isinstance(description, dict):
        return description
    if "array" in description:
        array = np.load(io.BytesIO(archive.read(description["array"])), allow_pickle=False)
        return np.ascontiguousarray(array, _ARRAY_TYPES[description["type"]])
    name, version = description["kind"], description["version"]
    kind, newest = _KINDS.get(name, (None, 0))
    if kind is None or (version != newest and (name, version) not in _UPGRADES):
        raise UnknownComponentError(f"version {version} of the component '{name}'")
    values = {key: _built(value, archive) for key, value in description["fields"].items()}
    for step in range(version, newest):
        values = _UPGRADES[name, step](values)
    # A field that is not stored, such as the line that a command runs, cannot be set from a file either.
    component = kind(**{f.name: values[f.name] for f in fields(kind) if f.compare})
    # Kernels do not check their indices, so a file with wrong ones must not get that far.
    if not getattr(component, "is_sound", lambda: True)():
        raise ValueError
    return component


def within(array: np.ndarray, size: int, lowest: int = 0) -> bool:
    """Whether every item of `array` is an index below `size`."""
    return array.dtype.kind == "i" and (not array.size or (int(array.min()) >= lowest and int(array.max()) < size))
