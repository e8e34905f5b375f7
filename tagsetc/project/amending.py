"""Changes the settings of a project, and leaves the rest of their file as it is."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from tagsetc.common.errors import InputError
from tagsetc.common.output import Output
from tagsetc.common.paths import relative
from tagsetc.project.settings import FILE, Corpus, line_of
from tagsetc.project.starting import as_toml, corpus_lines

_SPEC_LINE = re.compile(r"""(?m)^\ufeff?[ \t]*"?spec"?[ \t]*=[ \t]*("[^"\n]*"|'[^'\n]*')""")


def name_spec(root: Path, spec: str) -> None:
    """Changes that one line of the settings."""
    line = f"spec = {as_toml(relative(spec, root))}"
    text = (root / FILE).read_bytes().decode()
    Output(root / FILE, force=True).write_text(_SPEC_LINE.sub(lambda _: line, text, count=1))


def add_corpora(root: Path, corpora: Sequence[Corpus]) -> None:
    """At the end of the settings, which otherwise stay as they are."""
    text = (root / FILE).read_bytes().decode()
    added = "\n".join(["", *corpus_lines(root, corpora)]).replace("\n", "\r\n" if "\r\n" in text else "\n")
    Output(root / FILE, force=True).write_text(text + added)


def listed_corpora(root: Path) -> list[str]:
    """Their paths as the settings have them, also where those have mistakes."""
    try:
        return [str(one["path"]) for one in tomllib.loads((root / FILE).read_text(encoding="utf-8-sig"))["corpus"]]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def move_corpus(root: Path, old: str, new: str) -> None:
    """Without a `new` path, the corpus's lines become comments."""
    paths, text = listed_corpora(root), (root / FILE).read_bytes().decode("utf-8-sig")
    if old not in paths:
        raise InputError(f"the project has no corpus {old}")
    lines, number = text.split("\n"), paths.index(old)
    header, at = line_of(text, ["corpus", number]) - 1, line_of(text, ["corpus", number, "path"]) - 1
    if header == at:
        raise InputError(f"change line {at + 1} of {FILE} in a text editor")
    if new:
        lines[at] = f"path = {as_toml(new)}" + "\r" * lines[at].endswith("\r")
    else:
        end = next((at for at in range(at, len(lines)) if lines[at].lstrip().startswith("[")), len(lines))
        lines[header:end] = (line if line.strip()[:1] in "#" else f"# {line}" for line in lines[header:end])
    Output(root / FILE, force=True).write_text("\n".join(lines))
