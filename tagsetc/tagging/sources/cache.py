"""Keeps trained sources between runs, so that retraining on a corrected sample is quick."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from tagsetc.common.errors import TagsetcError
from tagsetc.common.output import Output
from tagsetc.common.storage import restore, save

C = TypeVar("C")

_MOST_BYTES = 2_000_000_000


def cache_folder() -> Path:
    return Path(os.environ.get("TAGSETC_CACHE") or user_cache_path("tagsetc"))


def fingerprint(parts: Iterable[bytes | str]) -> str:
    digest = blake2b(digest_size=16)
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.hexdigest()


def _code() -> list[bytes]:
    """What was trained by other code is not reused."""
    return [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]


def cached(kind: type[C], parts: Iterable[bytes | str], make: Callable[[], C]) -> C:
    """What `make` gives, which depends only on `parts`. A cache that cannot be read or written only costs time."""
    path = cache_folder() / "sources" / f"{fingerprint([*_code(), *parts])}.zip"
    with suppress(OSError, TagsetcError):
        component = restore(path, kind)
        path.touch()
        return component
    component = make()
    with suppress(OSError, TagsetcError):
        save(component, Output(path, force=True))
        prune(path.parent.glob("*.zip"))
    return component


def prune(paths: Iterable[Path]) -> None:
    """Deletes the files that were used longest ago, past the size of the cache."""
    total = 0
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
        if (total := total + path.stat().st_size) > _MOST_BYTES:
            path.unlink()
