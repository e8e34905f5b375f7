"""Counts the tags of a corpus, in flat memory."""

from collections import Counter
from dataclasses import dataclass, field

from tagsetc.common.paths import Paths
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import paired
from tagsetc.corpus.fields import UNTAGGED, TagFields
from tagsetc.corpus.format import mostly
from tagsetc.corpus.formats.conllu import UPOS
from tagsetc.corpus.parsing.headers import plain
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.samples import first_tokens
from tagsetc.corpus.reading.scanning import Job, scan, values_of
from tagsetc.model.tagset import Tagset


@dataclass
class TagCounts:
    """`examples` has a word for each tag, unless the files are only lists of tags. `columns` were read.
    `universal` has, for a tag whose tokens also have UPOS and FEATS, how often they have each."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    columns: dict[str, None] = field(default_factory=dict)
    universal: dict[str, Counter[str]] = field(default_factory=dict)
    n_untagged: int = 0


def count_corpus(paths: Paths, tagset: Tagset | None = None, options: ReadOptions | None = None) -> TagCounts:
    files, total = find_files(paths), TagCounts()
    job = Job(options or ReadOptions(), tagset, _plan, _count, can_fork=True, has_small_results=True)
    for part in values_of(scan(files, job, "Counting tags")):
        total.counts.update(part.counts)
        total.n_untagged += part.n_untagged
        total.examples = part.examples | total.examples
        for tag, own in part.universal.items():
            total.universal.setdefault(tag, Counter()).update(own)
    total.columns = {f"{reading.column} of {reading.format}": None for reading in files.readings.values()}
    files.announce()
    return total


def _plan(file: CorpusFile, roles: Roles) -> tuple[Roles, TagFields]:
    """With the fields that have UD's tags beside the others: by their names, or else by what is in them."""
    fields, own = file.first_batch().fields, roles.layer.fields if roles.layer else ()
    places = [place for place in fields.spanning_tags or () if plain(place[0]).startswith("upos")]
    for name in () if places else (*fields.other_tags, *fields.unnamed):
        texts = {text for text in first_tokens(file).texts(name) if text not in UNTAGGED}
        if texts and mostly(text.partition(" ")[0] in UPOS for text in texts):
            places.append((name,))
    return roles, next((place for place in places if not {*own} <= {*place}), ())


def _count(batch: Batch, plan: tuple[Roles, TagFields]) -> TagCounts:
    roles, universal = plan
    batch.require_well_formed(word="")
    tags = roles.tags(batch)
    counts = Counter({text: count for text, count in tags.counts().items() if text not in UNTAGGED})
    found = TagCounts(counts, n_untagged=len(batch) - counts.total())
    if roles.word:
        tokens = paired(tags, batch.column(roles.word)).counts()
        # The commonest word comes last.
        found.examples = dict(sorted(tokens, key=tokens.__getitem__))
    if universal:
        for (tag, text), count in paired(tags, Layer(universal).read(batch)).counts().items():
            if text not in UNTAGGED:
                found.universal.setdefault(tag, Counter())[text] = count
    return found
