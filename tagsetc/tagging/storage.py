"""Stores components as data: a zip with a JSON manifest and plain arrays. Nothing in it is ever run.

A component is a dataclass marked `@stored`. Its fields are numbers, strings, arrays, components, or lists of those.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from tagsetc import limits
from tagsetc.errors import LimitError, TagsetcError
from tagsetc.output import PathLike, replacing

C = TypeVar("C")

FORMAT = "tagsetc model"
_MANIFEST = "manifest.json"
_KINDS: dict[str, tuple[type, int]] = {}
_NAMES: dict[type, str] = {}
_ARRAY_TYPES = {name: np.dtype(name) for name in ("int16", "int32", "int64", "uint64", "float32")}


def stored(kind: str, version: int = 1) -> Callable[[type[C]], type[C]]:
    """Lets a dataclass be stored. If it has `is_sound`, loading asks that whether its arrays fit together."""

    def register(component: type[C]) -> type[C]:
        _KINDS[kind], _NAMES[component] = (component, version), kind
        return component

    return register


def _packed(array: np.ndarray) -> bytes:
    """Whole numbers are stored in the narrowest type that holds them."""
    if array.dtype.kind == "i" and array.size:
        array = array.astype(np.min_scalar_type(-max(int(array.max()) + 1, -int(array.min()), 1)))
    buffer = io.BytesIO()
    np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
    return buffer.getvalue()


def save(component: object, path: PathLike) -> None:
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:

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


def restore(path: PathLike, expected: type[C]) -> C:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.filelist) > limits.MODEL_BYTES:
                raise LimitError(f"{path} unpacks to more than the limit for a model, {limits.MODEL_BYTES:,} bytes")
            manifest = json.loads(archive.read(_MANIFEST))
            component = _built(manifest, archive, path) if manifest["format"] == FORMAT else None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        RuntimeError,
    ):
        component = None
    if not isinstance(component, expected):
        raise TagsetcError(f"{path} is not a tagsetc model, or it is damaged; a model is the file that 'train' writes")
    return component


def _built(description: Any, archive: zipfile.ZipFile, path: PathLike) -> Any:
    if isinstance(description, list):
        return (
            description
            if description and isinstance(description[0], str)
            else [_built(item, archive, path) for item in description]
        )
    if not isinstance(description, dict):
        return description
    if "array" in description:
        array = np.load(io.BytesIO(archive.read(description["array"])), allow_pickle=False)
        return np.ascontiguousarray(array, _ARRAY_TYPES[description["type"]])
    kind, version = _KINDS.get(description["kind"], (None, 0))
    if kind is None or description["version"] > version:
        raise TagsetcError(f"{path} was made by a newer tagsetc; upgrade to use it")
    # A field that is not stored, such as the line that a command runs, cannot be set from a file either.
    component = kind(
        **{f.name: _built(description["fields"][f.name], archive, path) for f in fields(kind) if f.compare}
    )
    # Kernels do not check their indices, so a file with wrong ones must not get that far.
    if not getattr(component, "is_sound", lambda: True)():
        raise ValueError
    return component


def within(array: np.ndarray, size: int, lowest: int = 0) -> bool:
    """Whether every item of `array` is an index below `size`."""
    return array.dtype.kind == "i" and (not array.size or (int(array.min()) >= lowest and int(array.max()) < size))
