"""Counts the tags of a corpus, in flat memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import paired
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.parsing.headers import plain
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.scanning import Job, roles_only, scan, values_of
from tagsetc.model.tagset import Tagset
from tagsetc.paths import PathLike


@dataclass
class TagCounts:
    """`examples` has a word for each tag, unless the files are only lists of tags. `columns` were read.
    `universal` has, for a tag whose tokens also have UPOS and FEATS, how often they have each."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    columns: dict[str, None] = field(default_factory=dict)
    universal: dict[str, Counter[str]] = field(default_factory=dict)


def count_corpus(
    paths: Iterable[PathLike], tagset: Tagset | None = None, options: ReadOptions | None = None
) -> TagCounts:
    files, total = find_files(paths), TagCounts()
    job = Job(options or ReadOptions(), tagset, roles_only, _count, can_fork=True, has_small_results=True)
    for part in values_of(scan(files, job, "Counting tags")):
        total.counts.update(part.counts)
        total.examples = part.examples | total.examples
        for tag, own in part.universal.items():
            total.universal.setdefault(tag, Counter()).update(own)
    total.columns = {f"{reading.column} of {reading.format}": None for reading in files.readings.values()}
    files.announce()
    return total


def _count(batch: Batch, roles: Roles) -> TagCounts:
    batch.require_well_formed(word="")
    tags = roles.tags(batch)
    counts = Counter({text: count for text, count in tags.counts().items() if text not in UNTAGGED})
    found = TagCounts(counts)
    if roles.word:
        tokens = paired(tags, batch.column(roles.word)).counts()
        # The commonest word comes last.
        found.examples = dict(sorted(tokens, key=tokens.__getitem__))
    places = (place for place in batch.fields.spanning_tags or () if plain(place[0]).startswith("upos"))
    if (place := next(places, None)) and roles.layer and place[0] not in roles.layer.fields:
        for (tag, text), count in paired(tags, Layer(place).read(batch)).counts().items():
            if text not in UNTAGGED:
                found.universal.setdefault(tag, Counter())[text] = count
    return found
