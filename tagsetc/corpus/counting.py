"""Counts the tags of a corpus, in flat memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.scanning import Job, roles_only, scan, values_of
from tagsetc.model.tagset import Tagset
from tagsetc.paths import PathLike


@dataclass
class TagCounts:
    """`examples` has a word for each tag, unless the files are only lists of tags. `columns` were read."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    columns: dict[str, None] = field(default_factory=dict)


def count_corpus(
    paths: Iterable[PathLike], tagset: Tagset | None = None, options: ReadOptions | None = None
) -> TagCounts:
    files, total = find_files(paths), TagCounts()
    job = Job(options or ReadOptions(), tagset, roles_only, _count, can_fork=True, has_small_results=True)
    for part in values_of(scan(files, job, "Counting tags")):
        total.counts.update(part.counts)
        total.examples = part.examples | total.examples
    total.columns = {f"{reading.column} of {reading.format}": None for reading in files.readings.values()}
    files.announce()
    return total


def _count(batch: Batch, roles: Roles) -> TagCounts:
    batch.require_well_formed(word="")
    tags = roles.tags(batch)
    counts = Counter({text: count for text, count in tags.counts().items() if text not in UNTAGGED})
    rows = np.unique(tags.codes, return_index=True)[1]
    examples = dict(zip(tags.take(rows).tolist(), batch.column(roles.word, rows).tolist(), strict=True))
    return TagCounts(counts, examples if roles.word else {})
