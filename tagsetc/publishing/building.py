"""Writes everything that a spec gives: the text artefacts, and the manual."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagsetc.common import progress
from tagsetc.common.errors import SpecError
from tagsetc.common.output import Identity, identities, write_folder
from tagsetc.common.paths import PathLike, several
from tagsetc.compiler.driver import Spec, load
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.usage import Usage, read_usage
from tagsetc.emit.artefacts import artefacts, is_listed
from tagsetc.mapping.routes import Route, near_routes
from tagsetc.mapping.tables import MappingTable
from tagsetc.model.tagset import Tagset


@dataclass(frozen=True)
class Inputs:
    """What goes into a build besides the spec: corpora and how to read them, `.mapping` files from the spec,
    and a folder with Markdown pages of the project's own."""

    corpora: Sequence[PathLike] = ()
    options: ReadOptions | None = None
    mappings: Sequence[PathLike] = ()
    pages: PathLike | None = None

    def __post_init__(self) -> None:
        for name in ("corpora", "mappings"):
            object.__setattr__(self, name, several(getattr(self, name)))


def build(
    spec: Spec,
    folder: PathLike,
    inputs: Inputs | None = None,
    *,
    site: bool = True,
    force: bool = False,
) -> list[str]:
    """Write the inventory, validators, mapping tables, exports and site of a spec. Returns the files' names.

    A file in `folder` that tagsetc did not write is replaced only with `force`, and never deleted.
    """
    tagset, inputs = load(spec), inputs or Inputs()
    usage, tables = _gathered(tagset, inputs)
    texts = artefacts(tagset, tables)
    files = {name: text.encode() for name, text in texts.items()}
    if site:
        files |= {f"site/{name}": content for name, content in _site(tagset, inputs, usage, tables, texts).items()}
    write_folder(folder, files, "schema.json", _read(tagset, inputs), force=force)
    return list(files)


def build_site(spec: Spec, folder: PathLike, inputs: Inputs | None = None, *, force: bool = False) -> Path:
    """Write the manual of a spec, and return the path of its first page."""
    tagset, inputs = load(spec), inputs or Inputs()
    write_folder(folder, site_files(tagset, inputs), "index.html", _read(tagset, inputs), force=force)
    return Path(folder, "index.html")


def _read(tagset: Tagset, inputs: Inputs) -> frozenset[Identity]:
    return identities([*tagset.paths, *inputs.mappings]) | find_files(inputs.corpora).identities


def site_files(tagset: Tagset, inputs: Inputs) -> dict[str, bytes]:
    usage, tables = _gathered(tagset, inputs)
    return _site(tagset, inputs, usage, tables, artefacts(tagset, tables))


def _gathered(tagset: Tagset, inputs: Inputs) -> tuple[Usage, list[MappingTable]]:
    usage = read_usage(tagset, inputs.corpora, inputs.options)
    progress.report("Compiling mappings")
    routes: Iterable[Route] = near_routes(tagset, inputs.mappings) if is_listed(tagset) else ()
    return usage, [
        MappingTable(route, usage.counts or None) for route in {route.target.name: route for route in routes}.values()
    ]


def _site(
    tagset: Tagset, inputs: Inputs, usage: Usage, tables: list[MappingTable], texts: Mapping[str, str]
) -> dict[str, bytes]:
    from tagsetc.site.assembly import assemble
    from tagsetc.site.content import pages
    from tagsetc.site.explorer import explorer_script
    from tagsetc.site.guides import mistakes_in, read_guides
    from tagsetc.site.manual import Manual
    from tagsetc.site.prose import Prose

    manual = Manual(tagset, usage, tables)
    guides = read_guides(Prose(manual), Path(inputs.pages)) if inputs.pages is not None else []
    downloads = {**{Path(source.path).name: source.text for source in tagset.sources}, **texts}
    extras = {f"downloads/{name}": text.encode() for name, text in downloads.items()}
    extras |= {name: content for guide in guides for name, content in guide.files.items()}
    written = list(pages(manual, guides, downloads))
    if mistakes := list(mistakes_in(guides, {f"{page.name}.html": page.body for page in written}, extras)):
        raise SpecError(mistakes)
    return assemble(tagset.title, written, {**extras, "assets/tagset.js": explorer_script(manual, guides).encode()})
