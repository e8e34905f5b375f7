"""Writes the `tagsetc.toml` of a folder, from what is there."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tagsetc.common import progress
from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.common.output import RECORD, Output
from tagsetc.common.paths import PathLike, relative, unpacked
from tagsetc.compiler.catalogue import fitting_specs, n_legal
from tagsetc.compiler.driver import load
from tagsetc.compiler.layers import MAPPING_SUFFIX, SUFFIX
from tagsetc.corpus.documents import Opener
from tagsetc.corpus.errors import UntokenisedError
from tagsetc.corpus.formats.conllu import Conllu
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.samples import first_tokens
from tagsetc.corpus.sentences import concatenated, read_sentences
from tagsetc.corpus.tokens import Tokens
from tagsetc.corpus.writing.outputs import corpus_writer
from tagsetc.corpus.writing.retagging import Written
from tagsetc.inference.corpora import infer
from tagsetc.mapping.declared import load_mapping
from tagsetc.model.tagset import Tagset
from tagsetc.project.settings import FILE, Corpus, Settings, read_settings, schema_text
from tagsetc.project.versions import KeptSpec, is_same_spec
from tagsetc.sheets.rows import is_sheet
from tagsetc.tagging.tokenising.tokeniser import PLAIN_RULES, Tokeniser
from tagsetc.tagging.untokenised import read_text

SCHEMA_FILE = "tagsetc.schema.json"
_TABLES = ("tsv", "csv", "xlsx", "vertical")
# With more illegal tags, a bundled spec is only a relative of the corpus's own.
_FITTING_SHARE = 0.95
# People leave a few tokens untagged, such as empty nodes.
_TAGGED_SHARE = 0.98
# In a corpus the commonest word is at least this share of the tokens. In a lexicon none is.
_COMMONEST_SHARE, _FEWEST_ENTRIES = 0.01, 500


class Found(NamedTuple):
    """A file, and the `role` that it seems to have: `corpus`, a kind of source, or '' with the `reason` for none."""

    path: str
    role: str
    is_checked: bool = False
    reason: str = ""


def candidate_files(root: Path) -> list[str]:
    """Those of a folder that may be corpora or sources."""
    written = tuple(relative(record.parent) + "/" for record in root.rglob(RECORD))
    names = Settings(root, "").files_of(relative(root))
    with progress.listening(lambda _: None):
        return [name for name in names if not (name.startswith(written) or is_sheet(name))]


def init_project(folder: PathLike = ".", spec: str = "", *, force: bool = False) -> Settings:
    """Write `tagsetc.toml` for a folder. Without a `spec`, it takes the one that is there, or a bundled one that fits
    the corpora, or else drafts one. Replacing the file takes `force`."""
    root = Path(folder).resolve()
    output, names = Output(relative(root / FILE), force=force), candidate_files(root)
    with progress.listening(lambda _: None):
        spec = spec or _own_spec(root) or _fitting_spec(root, names)
        tagset = load(spec)
        found = [judged(name, tagset, ReadOptions()) for name in names]
    for one in (one for one in found if not one.role):
        progress.notify(f"Passed over {one.path}: {one.reason}.")
    corpora = _by_folder(
        root, names, [Corpus(one.path, is_checked=one.is_checked) for one in found if one.role == "corpus"]
    )
    write_settings(output, root, spec, corpora, [one for one in found if one.role not in ("", "corpus")])
    KeptSpec(root, settings := read_settings(root)).keep(tagset)
    return settings


def _own_spec(root: Path) -> str:
    """The one that no other extends."""
    specs = sorted(map(relative, root.glob(f"*{SUFFIX}")))
    extended = {Path(path).resolve() for spec in specs for path in load(spec).paths[:-1]}
    specs = [spec for spec in specs if Path(spec).resolve() not in extended]
    if specs[1:]:
        raise TagsetcError(f"the spec could be {' or '.join(specs)}; name it with --spec")
    return next(iter(specs), "")


def _fitting_spec(root: Path, names: Sequence[str]) -> str:
    tagged: dict[str, Counter[str]] = {}
    for name in names:
        with suppress(ReadError):
            if counts := {tag: n for tag, n in read_sentences(name).tags.counts().items() if tag}:
                tagged[name] = Counter(counts)
    if not tagged:
        raise TagsetcError("this folder has no spec and no tags; name a spec with --spec ('tagsetc specs' lists some)")
    largest = max(tagged, key=lambda name: tagged[name].total())
    for name in fitting_specs(tagged[largest])[:1]:
        if n_legal(tagged[largest], load(name)) >= _FITTING_SHARE * tagged[largest].total():
            return name
    alike = [name for name, own in tagged.items() if sum(own[tag] for tag in tagged[largest]) * 2 > own.total()]
    Output(draft := relative(root / f"draft{SUFFIX}")).write_text(infer(alike).text)
    return draft


def judged(name: str, tagset: Tagset, options: ReadOptions) -> Found:
    try:
        document = Opener(tagset, options).read(name)
        text = document.text
        # A table with another tagset has room for this one, and is still more likely a source.
        if document.reading.format in _TABLES and not text.is_tagged.any():
            with progress.listening(lambda _: None):
                text = read_sentences(name, None, options, needs_tags=False)
    except UntokenisedError:
        return Found(name, "texts")
    except ReadError as error:
        return Found(name, "", reason=error.reason)
    is_list = len(text) >= _FEWEST_ENTRIES and max(text.words.counts().values()) < _COMMONEST_SHARE * len(text)
    if is_list and text.n_sentences * _FEWEST_ENTRIES < len(text) + _FEWEST_ENTRIES:
        return Found(name, "lexicons")
    n_tagged = int(text.is_tagged.sum())
    if text.tags.array(lambda tag: bool(tagset.judge(tag)), bool).sum() * 2 < n_tagged:
        return Found(name, "corpora")
    return Found(name, "corpus", n_tagged >= _TAGGED_SHARE * len(text) and not _has_confidences(name, options))


def _has_confidences(name: str, options: ReadOptions) -> bool:
    """A tagger leaves those, and people do not."""
    file = CorpusFile(name, options)
    names = file.first_batch().fields.names
    return "Confidence" in names or ("MISC" in names and "Confidence=" in "".join(first_tokens(file).texts("MISC")))


def _by_folder(root: Path, names: Sequence[str], corpora: Sequence[Corpus]) -> list[Corpus]:
    """A folder stands for its files if they are all corpora, and checked alike."""

    def top(name: str) -> str:
        return relative(root / Path(relative(name, root)).parts[0])

    sizes, alike = Counter(map(top, names)), Counter(one._replace(path=top(one.path)) for one in corpora)
    wholes = (one._replace(path=top(one.path)) for one in corpora)
    pairs = zip(corpora, wholes, strict=True)
    return list(dict.fromkeys(whole if alike[whole] == sizes[whole.path] else one for one, whole in pairs))


def _cut_name(path: str) -> str:
    return relative(Path(unpacked(path)).with_suffix(Conllu.new_suffix))


def tokeniser_for(corpora: Sequence[Corpus]) -> Tokeniser:
    """It follows the corpora that people have checked, or else all."""
    models = [one for one in corpora if one.is_checked] or corpora
    with progress.listening(lambda _: None):
        texts = [read_text(one.path, None, PLAIN_RULES, (), one.options, with_surface=True) for one in models]
    return Tokeniser.train(concatenated(texts)) if texts else PLAIN_RULES


def cut_into_words(path: str, options: ReadOptions, tokeniser: Tokeniser) -> str:
    """Writes running text as CoNLL-U beside itself, and gives the new file's name."""
    text = read_text(path, None, tokeniser, (), options, with_surface=True)
    with corpus_writer(Output(target := _cut_name(path))) as write:
        write(Written.of(Tokens(text.bounds, text.words, text.tags, others=text.extras), Conllu()))
    return target


def unused_files(settings: Settings) -> list[str]:
    """Those in a project's folder that are none of its corpora, nor the running text that one was cut from."""
    used = {name for path in settings.paths for name in settings.files_of(path)}
    return [name for name in candidate_files(settings.root) if name not in used and _cut_name(name) not in used]


def write_settings(output: Output, root: Path, spec: str, corpora: Sequence[Corpus], sources: Sequence[Found]) -> None:
    output.write_text("\n".join(_lines(root, spec, corpora, sources)) + "\n")
    Output(root / SCHEMA_FILE, force=True).write_text(schema_text())


def as_toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def corpus_lines(root: Path, corpora: Sequence[Corpus]) -> Iterator[str]:
    for corpus in corpora:
        yield f"[[corpus]]\npath = {as_toml(relative(corpus.path, root))}\nchecked = {as_toml(corpus.is_checked)}"
        yield from (f"{key.replace('_', '-')} = {as_toml(value)}" for key, value in corpus.options.given().items())
        yield ""


def _lines(root: Path, spec: str, corpora: Sequence[Corpus], sources: Sequence[Found]) -> Iterator[str]:
    def setting(key: str, value: object, example: object) -> str:
        return f"{key} = {as_toml(value)}" if value else f"# {key} = {as_toml(example)}"

    yield f"#:schema ./{SCHEMA_FILE}\n# A tagsetc project. Paths start from this folder.\nversion = 1"
    yield "\n# The tagset: a file that ends in .tagset, or the name of a bundled spec."
    yield f"spec = {as_toml(relative(spec, root) if spec.endswith(SUFFIX) else spec)}"
    yield "\n# For the manual: mappings to other tagsets, and a folder of Markdown pages."
    yield setting(
        "mappings",
        [path.name for path in sorted(root.glob(f"*{MAPPING_SUFFIX}")) if _is_from(path, spec)],
        ["ours--ud.mapping"],
    )
    folders = (path.parent.name for path in sorted(root.glob("*/*.md")) if path.stem.lower() != "readme")
    yield setting("pages", next((name for name in folders if not name.startswith(".")), ""), "guidelines")
    yield "\n# Each corpus is a file or a folder. If people have checked all of it, the tagger learns from it and never"
    yield "# changes it. If it is not read as you mean, add column, word-column, lemma-column, format or encoding."
    yield from corpus_lines(root, corpora)
    if not corpora:
        yield '# [[corpus]]\n# path = "corpus.conllu"\n# checked = false\n'
    yield "# What else the tagger learns from, in any tagset.\n[sources]"
    for kind, example in (("corpora", "older.conllu"), ("lexicons", "lexicon.tsv"), ("texts", "novels.txt")):
        yield setting(kind, [relative(one.path, root) for one in sources if one.role == kind], [example])


def _is_from(mapping: Path, spec: str) -> bool:
    with suppress(TagsetcError):
        return is_same_spec(load_mapping(mapping).source, load(spec))
    return False
