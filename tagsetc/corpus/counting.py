"""Counts the tags of a corpus, in flat memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from tagsetc.corpus.batch import UNTAGGED, Batch
from tagsetc.corpus.reader import ReadOptions
from tagsetc.corpus.roles import NO_TAGS, Roles, choose_roles
from tagsetc.corpus.scanning import Job, scan, values_of
from tagsetc.corpus.streams import find_files
from tagsetc.errors import ReadError
from tagsetc.model.tagset import Tagset
from tagsetc.output import PathLike


@dataclass
class TagCounts:
    """`examples` has a word for each tag, unless the files are only lists of tags. `columns` were read."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    columns: dict[str, None] = field(default_factory=dict)


def count_corpus(
    paths: Iterable[PathLike], tagset: Tagset | None = None, options: ReadOptions | None = None
) -> TagCounts:
    options, total = options or ReadOptions(), TagCounts()
    job = Job(options, partial(choose_roles, tagset=tagset, options=options), _count)
    for part in values_of(scan(find_files(paths)[0], job, "Counting tags")):
        total.counts.update(part.counts)
        total.examples = part.examples | total.examples
        total.columns |= part.columns
    return total


def _count(batch: Batch, roles: Roles) -> TagCounts:
    batch.require_well_formed()
    if not len(batch):
        return TagCounts()
    if not roles.tag:
        raise ReadError(batch.file, 0, NO_TAGS)
    tags = batch.column(roles.tag)
    counts = Counter({text: count for text, count in tags.counts().items() if text not in UNTAGGED})
    rows = np.unique(tags.codes, return_index=True)[1]
    examples = dict(zip(tags.take(rows).tolist(), batch.column(roles.word, rows).tolist(), strict=True))
    return TagCounts(
        counts, examples if roles.word != roles.tag else {}, {f"{roles.tag} of {batch.fields.format}": None}
    )
