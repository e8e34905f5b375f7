"""What the name of a file says."""

import glob
import os
import re
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import Any

PathLike = str | os.PathLike[str]
Paths = Iterable[PathLike] | PathLike

# Standard input, or standard output.
STANDARD_STREAM = "-"

_PACKERS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma"}
_SUFFIX = re.compile(rf"(?<=[^/\\])(\.[^./\\]+)(?:\.(?:{'|'.join(_PACKERS)}))?$", re.IGNORECASE)


def several(items: Iterable[Any] | PathLike) -> list[Any]:
    """One path or name may stand where several are asked for."""
    return [items] if isinstance(items, str | os.PathLike) else list(items)


def packer_of(name: str) -> ModuleType | None:
    """The module that packs and unpacks a file with this name."""
    stem, _, suffix = name.rpartition(".")
    module = _PACKERS.get(suffix.lower())
    return import_module(module) if module and stem else None


def unpacked(name: str) -> str:
    return name.rpartition(".")[0] if packer_of(name) else name


def suffix_of(name: str) -> str:
    """The suffix in lower case, apart from that of packing."""
    return match[1].lower() if (match := _SUFFIX.search(name)) and match[1][1:].lower() not in _PACKERS else ""


def is_folder(path: PathLike) -> bool:
    """Whether a path is a folder, or is written as one."""
    return os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path)  # noqa: PTH112


def relative(path: PathLike, start: PathLike = ".") -> str:
    """With `/` between the folders. A path on another drive stays whole."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return os.path.abspath(path).replace(os.sep, "/")  # noqa: PTH100 (links are not followed)


def expand_wildcards(arguments: list[str]) -> list[str]:
    """What a shell does with `*` and `?`, which those of Windows leave to the program. Brackets are just text."""
    return [
        name
        for argument in arguments
        for name in sorted(glob.glob(argument.replace("[", "[[]"), recursive=True)) or [argument]  # noqa: PTH207
    ]
