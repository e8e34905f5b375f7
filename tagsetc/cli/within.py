"""Lets a command take from the project around it what its arguments leave out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tagsetc.corpus.reading.options import ReadOptions
    from tagsetc.project.settings import Settings

optional_spec = click.argument("spec", required=False)
optional_paths = click.argument("paths", metavar="[PATH]...", nargs=-1)


def settings_for(first: str | None, paths: Sequence[str] | None = None, wanted: str = "SPEC") -> "Settings | None":
    """The project's, unless the `first` argument is the spec or the model, which `paths` must then follow."""
    from tagsetc.compiler.driver import is_model_file
    from tagsetc.compiler.layers import SUFFIX, bundled_specs

    is_corpus = paths is not None and first and (first == "-" or Path(first).exists()) and first not in bundled_specs()
    if first is None or (is_corpus and not first.endswith(SUFFIX) and not _is_model(first, is_model_file(first))):
        from tagsetc.project.settings import FILE, find_root, read_settings

        if find_root():
            return read_settings()
        if first is None:
            raise click.UsageError(f"Name a {wanted}, or work in a folder with a {FILE}; 'tagsetc init' writes one.")
    if paths is not None and not paths:
        raise click.UsageError(f"Name a PATH after the {wanted}.")
    return None


def _is_model(name: str, is_archive: bool) -> bool:
    return is_archive and not name.lower().endswith((".xlsx", ".xlsm"))


def with_project_options(settings: "Settings", options: "ReadOptions") -> "ReadOptions":
    return replace(options, by_path=settings.options.by_path)


def site_inputs(spec: str | None, inputs: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The spec, and what goes into its manual. A manual's examples come from the corpora that people have checked."""
    if (settings := settings_for(spec)) is None:
        return str(spec), inputs
    return settings.spec, {
        "corpora": inputs["corpora"] or settings.checked_paths,
        "mappings": inputs["mappings"] or settings.mappings,
        "pages": inputs["pages"] or settings.pages,
        "options": with_project_options(settings, inputs["options"]),
    }


def spec_of(spec: str | None) -> str:
    return settings.spec if (settings := settings_for(spec)) else str(spec)


def output_or(output: str | None, spec: str | None, usual: str) -> str:
    """In a project, an output has a `usual` name."""
    from tagsetc.common.paths import relative

    if output is None and (settings := settings_for(spec)):
        return relative(settings.root / usual)
    if output is None:
        raise click.UsageError("Missing option '--output' / '-o'.")
    return output
