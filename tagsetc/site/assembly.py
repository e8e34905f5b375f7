"""Puts the pages through mkdocs, with a theme of our own."""

import logging
import os
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from tagsetc.common import progress
from tagsetc.site.content import Page

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def _config(title: str, pages: Sequence[Page]) -> dict[str, Any]:
    menu: dict[str, Any] = {}
    for page in pages:
        if page.section:
            menu.setdefault(escape(page.section), []).append({escape(page.title): f"{page.name}.md"})
        elif page.section is not None:
            menu[page.title] = f"{page.name}.md"
    return {
        "site_name": escape(title),
        "use_directory_urls": False,
        "nav": [{name: entry} for name, entry in menu.items()],
        "not_in_nav": "*",
        # The search of mkdocs needs a server. The explorer takes its place.
        "plugins": [],
        "markdown_extensions": ["attr_list"],
        "theme": {"name": None, "custom_dir": str(files("tagsetc").joinpath("templates", "theme"))},
    }


def _as_entities(text: str) -> str:
    return "".join(
        character if character.isalnum() or character == " " else f"&#{ord(character)};" for character in text
    )


def _markdown(page: Page) -> str:
    """The body of a page travels in its front matter, so no text from a spec or a corpus is ever read as Markdown or
    as a template. The page's own Markdown is only the headings, from which mkdocs makes the contents."""
    headings = [(key, text) for key, text in page.headings if key.replace("-", "").replace("_", "").isalnum()]
    front = {"title": escape(page.title), "body": str(page.body)}
    lines = "".join(f"## {_as_entities(text)} {{#{key}}}\n\n" for key, text in headings)
    matter = yaml.dump(front, Dumper=_DUMPER, width=1 << 30, allow_unicode=True, default_style='"')
    return f"---\n{matter}---\n\n{lines}"


def assemble(title: str, pages: Sequence[Page], extras: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files of the site, by name."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    progress.report("Running mkdocs")
    with TemporaryDirectory() as name:
        root = Path(name)
        sources = {f"docs/{page.name}.md": _markdown(page) for page in pages}
        sources["mkdocs.yml"] = yaml.dump(_config(title, pages), Dumper=_DUMPER)
        for path, text in sources.items():
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        logging.getLogger("mkdocs").setLevel(logging.ERROR)
        build(load_config(str(root / "mkdocs.yml")))
        site = {path.name: path.read_bytes() for path in sorted((root / "site").glob("*.html"))}
    assets = {f"assets/{asset.name}": asset.read_bytes() for asset in files("tagsetc").joinpath("assets").iterdir()}
    return {**site, **assets, **extras, ".nojekyll": b""}
