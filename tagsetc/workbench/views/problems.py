"""What `validate` finds, and the suspects."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from starlette.requests import Request
from starlette.responses import Response

from tagsetc.corpus.columns import Indices
from tagsetc.corpus.places import Place
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences
from tagsetc.model.tagset import Tagset
from tagsetc.project.checking import Validation
from tagsetc.project.corpora import Corpora
from tagsetc.suspects.finding import find_suspects
from tagsetc.tagging.sources.requests import Sources
from tagsetc.validation.findings import Problem
from tagsetc.workbench.background import Job
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.views.common import back, page, project_of, route

_MOST_PROBLEMS, _MOST_PLACES = 100, 2000
# With fewer tagged tokens, a tagger doubts nearly all.
_FEWEST_TOKENS = 200


class Fault(NamedTuple):
    """A problem as it comes back from the process that found it."""

    code: str
    tag: str
    message: str
    suggestions: Sequence[str]
    n_tokens: int
    places: Sequence[Place]


def _faults(problems: Sequence[Problem]) -> list[Fault]:
    return [Fault(one.code, one.tag, one.message, one.suggestions, one.count, one.locations) for one in problems]


def _validate(whole: Validation, options: ReadOptions) -> list[Fault]:
    return _faults(whole.run(options, most_places=_MOST_PLACES).problems[:_MOST_PROBLEMS]) if whole.files else []


def _suspect(tagset: Tagset, text: Sentences, sources: Sources) -> list[Fault]:
    return _faults(find_suspects(tagset, text, sources, everything=False))


def _state(bench: Bench) -> Hashable:
    store = project_of(bench).store
    return len(store.journal.decisions), tuple(tuple(volume.stamp) for volume in store.shelf.volumes.values())


def validation(bench: Bench) -> Job[list[Fault]]:
    project, job = project_of(bench), bench.job("validation", bench.checker)
    project.store.refresh()
    if job.is_due(_state(bench)):
        bench.save()
        job.result = None
        job.start(_state(bench), _validate, Validation.of(project), project.settings.options)
    return job


def suspects(bench: Bench) -> Job[list[Fault]]:
    """They take long, so they are looked for once, and again on request."""
    project, job = project_of(bench), bench.job("suspects", bench.doubter)
    text = project.corpora.text
    if job.is_due("once") and (is_tagged := text.is_tagged).sum() >= _FEWEST_TOKENS:
        job.start(
            "once", _suspect, project.tagset, text.take(np.flatnonzero(is_tagged)).compacted(), project.settings.sources
        )
    return job


def rows_at(corpora: Corpora, places: Sequence[Place]) -> Indices:
    """Those of the tokens that are still there. XML may have one word twice on a line."""
    text, rows = corpora.text, []
    files = dict(
        zip(corpora.files.values(), zip(corpora.first_rows, corpora.first_rows[1:], strict=False), strict=True)
    )
    lines = {name: text.lines[slice(*files[name])] for name in {place.file for place in places} & files.keys()}
    orders = {name: np.argsort(own, kind="stable") for name, own in lines.items()}
    for place in (place for place in places if place.file in lines):
        span = lines[place.file].searchsorted([place.line, place.line + 1], sorter=orders[place.file])
        found = [
            row
            for row in (orders[place.file][slice(*span)] + files[place.file][0]).tolist()
            if text.words[row] == place.word
        ]
        rows += [row for row in found if len(found) == 1 or text.place(row).context == place.context]
    return np.array(list(dict.fromkeys(rows)), np.int64)


async def problems(bench: Bench, _: Request) -> Response:
    errors, doubts, corpora = validation(bench), suspects(bench), project_of(bench).corpora
    open_suspects = []
    for fault in doubts.result or ():
        for row in rows_at(corpora, fault.places).tolist():
            if corpora.text.tags[row] == fault.tag and not corpora.marks.is_vouched_for(row):
                open_suspects.append((fault, next(corpora.tokens(np.array([row]))), corpora.text.place(row, 7)))
    return page(
        bench,
        "problems",
        waits=errors.is_running or doubts.is_running,
        errors=errors,
        doubts=doubts,
        suspects=open_suspects,
    )


async def look_again(bench: Bench, request: Request) -> Response:
    bench.job("suspects", bench.doubter).subject = None
    return back(request)


ROUTES = [route("/problems", problems), route("/problems/again", look_again, "POST")]
