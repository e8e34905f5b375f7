"""A project that cannot be opened, and the finding of a corpus that has moved."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

from tagsetc.common.errors import InputError
from tagsetc.common.paths import relative
from tagsetc.project.amending import listed_corpora, move_corpus
from tagsetc.project.starting import candidate_files
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.views.common import form_of, page, redirect, route

_MOST_PATHS = 300


def _unlisted(root: Path) -> list[str]:
    """The files that are no corpus yet, and their folders."""
    listed = set(map(Path, listed_corpora(root)))
    files = (Path(relative(name, root)) for name in candidate_files(root) if Path(name).resolve().is_relative_to(root))
    free = (path for path in files if listed.isdisjoint([path, *path.parents]))
    return list(dict.fromkeys(one.as_posix() for path in free for one in (*path.parents[-2::-1], path)))[:_MOST_PATHS]


def trouble(bench: Bench) -> Response:
    missing = [path for path in listed_corpora(bench.root) if not (bench.root / path).exists()]
    paths = _unlisted(bench.root) if missing else []
    return page(bench, "trouble", waits=True, message=bench.trouble, missing=missing, paths=paths)


async def moved(bench: Bench, request: Request) -> Response:
    form = await form_of(request)
    if (new := form.get("new", "")) and new not in _unlisted(bench.root):
        raise InputError(f"there is no {new}")
    move_corpus(bench.root, form.get("old", ""), new)
    return redirect("/")


ROUTES = [route("/moved", moved, "POST")]
