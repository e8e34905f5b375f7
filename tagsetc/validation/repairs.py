"""Repairs the tags that have a single sure answer, and changes no other byte."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter

from tagsetc.compiler.driver import load
from tagsetc.corpus.batch import UNTAGGED, Batch, Change
from tagsetc.corpus.reader import ReadOptions
from tagsetc.corpus.rewriting import corpus_writer, repeats_in
from tagsetc.corpus.scanning import Job, Result, scan
from tagsetc.corpus.streams import STANDARD_INPUT, find_files
from tagsetc.errors import ReadError, TagsetcError
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.tagset import Tagset
from tagsetc.output import PathLike
from tagsetc.validation.checks import Plan, plan_checks


@dataclass(frozen=True)
class Repair:
    """What one file needs: how many tags change, how many problems are left, and a unified diff."""

    file: str
    n_repaired: int
    n_left: int
    diff: str
    error: ReadError | None = None


@dataclass(frozen=True)
class _Repaired:
    content: bytes
    n_repaired: int
    n_left: int
    hunks: str


class _UnchangedError(Exception):
    """Abandons the draft of a file that needs no repair."""


def fix(
    spec: PathLike | Tagset,
    paths: Iterable[PathLike],
    options: ReadOptions | None = None,
    *,
    write: bool = False,
) -> Iterator[Repair]:
    """For each file, the repairs of order, spacing, letter case and notation. With `write` they are made."""
    tagset, options, files = load(spec), options or ReadOptions(), find_files(paths)[0]
    if write and STANDARD_INPUT in files:
        raise TagsetcError("--write changes files, and standard input is none")
    job = Job(options, partial(plan_checks, tagset, options, 0, None), _repaired)
    for file, results in groupby(scan(files, job, "Repairing"), itemgetter(0)):
        try:
            yield _repair_file(file, results, write=write)
        except ReadError as error:
            yield Repair(file, 0, 1, "", error)


def _repair_file(file: str, results: Iterable[Result[_Repaired]], *, write: bool) -> Repair:
    n_repaired, n_left, hunks = 0, 0, []
    with suppress(_UnchangedError), ExitStack() as stack:
        writer = stack.enter_context(corpus_writer(file)) if write else None
        for _, encoding, value in results:
            if isinstance(value, ReadError):
                raise value
            n_repaired, n_left = n_repaired + value.n_repaired, n_left + value.n_left
            hunks.append(value.hunks)
            if writer:
                writer(value.content, encoding)
        if not n_repaired:
            raise _UnchangedError
    return Repair(file, n_repaired, n_left, f"--- {file}\n+++ {file}\n{''.join(hunks)}" * bool(n_repaired))


@lru_cache(maxsize=100_000)
def _repair(tagset: Tagset, notation: str, text: str) -> str:
    return "" if text in UNTAGGED else diagnose(tagset, text, tagset.notation(notation)).repair or ""


def _repaired(batch: Batch, plan: Plan) -> _Repaired:
    if not plan.roles.tag or plan.misfit:
        return _Repaired(batch.content, 0, len(batch), "")
    tags, notation = batch.column(plan.roles.tag), plan.notation
    wrong = tags.where(lambda text: not notation.read_set(text))
    repairs = tags.take(wrong).map(
        lambda text: "" if notation.read_set(text) else _repair(plan.tagset, notation.name, text)
    )
    sure = repairs.where(bool)
    content = batch.rewritten([Change(plan.roles.tag, wrong[sure], repairs.take(sure), repeats_in(notation))])
    hunks = "".join(_hunks(batch.content, content, batch.first_line)) if len(sure) else ""
    return _Repaired(content, len(sure), len(wrong) - len(sure) + len(batch.malformed), hunks)


def _hunks(old: bytes, new: bytes, first_line: int) -> Iterator[str]:
    before, after = (data.decode(errors="replace").split("\n") for data in (old, new))
    if len(before) != len(after):
        from difflib import SequenceMatcher

        edits = [edit[1:] for edit in SequenceMatcher(None, before, after).get_opcodes() if edit[0] != "equal"]
    else:
        edits = [
            (at, at + 1, at, at + 1) for at, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]
        ]
    for start, end, new_start, new_end in edits:
        yield f"@@ -{first_line + start},{end - start} +{first_line + new_start},{new_end - new_start} @@\n"
        for sign, lines, rows in (("-", before, range(start, end)), ("+", after, range(new_start, new_end))):
            for row in rows:
                yield f"{sign}{lines[row]}\n" + "\\ No newline at end of file\n" * (row == len(lines) - 1)
