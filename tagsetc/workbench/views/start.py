"""Makes a project of a folder, or adds to it: which files, how each is read, and which spec."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from tagsetc.common import limits, progress
from tagsetc.common.errors import InputError, ReadError, SpecError
from tagsetc.common.output import Output
from tagsetc.common.paths import relative
from tagsetc.compiler.catalogue import bundled_title, fitting_specs
from tagsetc.compiler.driver import load
from tagsetc.compiler.layers import SUFFIX, bundled_specs
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.samples import first_tokens
from tagsetc.corpus.sentences import Sentences
from tagsetc.inference.corpora import infer
from tagsetc.model.tagset import Tagset
from tagsetc.project.amending import add_corpora
from tagsetc.project.learning import checked_text
from tagsetc.project.settings import FILE, Corpus, options_of
from tagsetc.project.starting import Found, candidate_files, cut_into_words, tokeniser_for, unused_files, write_settings
from tagsetc.tagging.tokenising.tokeniser import Tokeniser
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.views.common import Form, body_of, form_of, page, project_of, redirect, route

ROLES = {
    "corpus": "to be tagged and checked",
    "checked": "checked by people already",
    "corpora": "a source, in another tagset",
    "lexicons": "a lexicon",
    "texts": "untagged text to learn from",
    "": "leave out",
}
COLUMNS = {"word_column": "word", "column": "tag", "lemma_column": "lemma"}
_ENCODINGS = ("", "cp1252", "latin-1", "utf-16")
_CHOICES: dict[str, Any] = {"columns": COLUMNS, "encodings": _ENCODINGS}
_SOME = 0.3
_N_ROWS, _MOST_ENTRIES = 4, 60
_FILE_NAME = re.compile(r"(?!\.)[^\\/:*?\"<>|\x00-\x1f]{1,200}")
_DRAFT, _EMPTY = "(draft)", "(empty)"
_EMPTY_SPEC = """[tagset] "Our tagset"
[notation] "head(value,value)"  bare: yes

# The parts of speech. Replace these with your own.
[P] POS = N 'noun', V 'verb', X 'other'.

# An attribute, and the tags that have it:
# [P] NUMBER = sg 'singular', pl 'plural'.
# [D] <POS = N> => <NUMBER>
"""


@dataclass
class Entry:
    """A file, or a folder with `n_files` of which the first is shown. `chosen` has the field for each of `COLUMNS`."""

    name: str
    path: str
    n_files: int
    options: ReadOptions
    role: str = ""
    format: str = ""
    error: str = ""
    is_running_text: bool = False
    columns: dict[str, list[str]] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    tags: Mapping[str, int] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)


def _entries(bench: Bench, form: Form, tagset: Tagset | None = None) -> Iterator[Entry]:
    """A link may lead out of the folder, so what it points to is not offered."""
    root, groups = bench.root, dict[str, list[str]]()
    for path in unused_files(bench.settings) if bench.settings else candidate_files(root):
        if Path(path).resolve().is_relative_to(root):
            name = relative(path, root)
            groups.setdefault(name if bench.settings else Path(name).parts[0], []).append(path)
    for name, paths in list(groups.items())[:_MOST_ENTRIES]:
        given = {key: form.get(f"{key}:{name}", "") for key in (*COLUMNS, "encoding", "sheet")}
        entry = Entry(name, relative(root / name), len(paths), options_of(given))
        with progress.listening(lambda _: None):
            _look_at(entry, paths[0], tagset)
        entry.role = role if (role := form.get(f"role:{name}")) in ROLES else "corpus" if entry.format else ""
        yield entry


def _look_at(entry: Entry, path: str, tagset: Tagset | None) -> None:
    try:
        file = CorpusFile(path, entry.options)
        entry.sheets = file.format.sheets(path) if entry.n_files == 1 else []
        entry.format, batch, sample = file.format.name, file.first_batch(), first_tokens(file)
        names = [name for name in batch.fields.names if batch.has_columns or sample.is_filled(name)]
        entry.columns = {name: sample.texts(name)[:_N_ROWS] for name in names}
        roles = choose_roles(file, tagset, entry.options, needs_tags=False)
    except ReadError as error:
        entry.error = error.reason.partition("\n")[0].partition("; say which")[0]
        return
    entry.is_running_text = roles.has_passages or not file.format.has_words
    entry.chosen = dict(zip(COLUMNS, (roles.word, roles.tag.partition("+")[0], roles.lemma), strict=True))
    entry.tags = roles.fit.counts if roles.fit and not entry.is_running_text else {}


def _own_specs(root: Path) -> list[str]:
    return sorted(path.name for path in root.glob(f"*{SUFFIX}"))


async def start(bench: Bench, request: Request) -> Response:
    form = request.query_params
    entries = list(_entries(bench, form))
    tags = [Counter(entry.tags) for entry in entries if entry.role in ("corpus", "checked") and entry.tags]
    # A file that is still to be tagged may have other tags than the rest.
    samples = [sum(tags, Counter[str]()), *tags] if len(tags) > 1 else tags
    fitting = (name for counts in samples for name in fitting_specs(counts))
    own = _own_specs(bench.root)
    specs = dict.fromkeys(own, "in this folder") | dict.fromkeys(fitting, "bundled; it fits your tags")
    specs |= {_DRAFT: "a draft from your corpus, which allows all its tags, and so its mistakes too"} if tags else {}
    for name in (name for counts in samples[:1] for name in fitting_specs(counts, _SOME)):
        specs.setdefault(name, "bundled; it has some of your tags")
    specs[_EMPTY] = "an empty one, to write yourself"
    others = {name: bundled_title(name) for name in bundled_specs() if name not in specs}
    # Until someone chooses another, the choice follows what fits best.
    is_chosen = form.get("spec") in (*specs, *others) and form.get("spec") != form.get("best")
    chosen = form["spec"] if is_chosen else next(iter(specs))
    if chosen not in (_DRAFT, _EMPTY):
        # The tagset has a say in which columns are read.
        with suppress(SpecError):
            known = {entry.name: entry for entry in _entries(bench, form, load(_spec(bench.root, chosen, [])))}
            entries = [replace(entry, chosen=known[entry.name].chosen or entry.chosen) for entry in entries]
    return page(bench, "start", entries=entries, specs=specs, others=others, chosen=chosen, roles=ROLES, **_CHOICES)


async def more_files(bench: Bench, request: Request) -> Response:
    entries = list(_entries(bench, request.query_params, project_of(bench).tagset))
    roles = {role: ROLES[role] for role in ("corpus", "checked", "")}
    return page(bench, "start", entries=entries, roles=roles, **_CHOICES)


async def add(bench: Bench, request: Request) -> Response:
    project = project_of(bench)
    entries = _readable(_entries(bench, await form_of(request), project.tagset))
    text = checked_text(project.corpora) if project.corpora.n_checked else project.corpora.text
    add_corpora(bench.root, _corpora(entries, text))
    return redirect("/")


def _readable(entries: Iterable[Entry]) -> list[Entry]:
    """Those that are not left out."""
    entries = [entry for entry in entries if entry.role]
    for entry in (entry for entry in entries if entry.error):
        raise InputError(f"{entry.name} cannot be read: {entry.error}")
    return entries


def _corpora(entries: Sequence[Entry], present: Sentences | None = None) -> list[Corpus]:
    """Running text is cut as the project's `present` text is, or else as the other entries are."""
    corpora = [Corpus(one.path, one.options, one.role == "checked") for one in entries if not one.is_running_text]
    if raw := [one for one in entries if one.is_running_text]:
        tokeniser = Tokeniser.train(present) if present else tokeniser_for(corpora)
        corpora += [Corpus(cut_into_words(one.path, one.options, tokeniser)) for one in raw]
    return corpora


def _require_no_project(bench: Bench) -> None:
    if (bench.root / FILE).exists():
        raise InputError("this folder is a project already")


async def upload(bench: Bench, request: Request) -> Response:
    name = request.query_params.get("name", "")
    if not _FILE_NAME.fullmatch(name) or name.lower() == FILE:
        raise InputError(f"'{name}' cannot be the name of a file here")
    content = await body_of(request, limits.WHOLE_FILE_BYTES)
    try:
        with (bench.root / name).open("xb") as stream:
            stream.write(content)
    except FileExistsError:
        raise InputError(f"{name} is in this folder already, and is left as it is") from None
    return Response(status_code=204)


async def create(bench: Bench, request: Request) -> Response:
    _require_no_project(bench)
    form, root = await form_of(request), bench.root
    entries = _readable(_entries(bench, form))
    own = [entry for entry in entries if entry.role in ("corpus", "checked")]
    spec = _spec(root, form.get("spec", ""), own)
    corpora = _corpora(own)
    write_settings(
        Output(root / FILE), root, spec, corpora, [Found(one.path, one.role) for one in entries if one not in own]
    )
    return redirect("/spec" if form.get("spec") in (_DRAFT, _EMPTY) else "/")


def _spec(root: Path, name: str, corpora: list[Entry]) -> str:
    if name in _own_specs(root):
        return relative(root / name)
    if name not in (_DRAFT, _EMPTY):
        if name not in bundled_specs():
            raise InputError("choose a tagset")
        return name
    tagged = [entry for entry in corpora if entry.tags]
    options = ReadOptions(by_path=tuple((root / entry.name, entry.options) for entry in tagged))
    text = infer([entry.path for entry in tagged], options).text if name == _DRAFT else _EMPTY_SPEC
    Output(path := relative(root / f"project{SUFFIX}")).write_text(text)
    return path


ROUTES = [
    route("/start", create, "POST"),
    route("/files", more_files),
    route("/files", add, "POST"),
    route("/upload", upload, "PUT"),
]
