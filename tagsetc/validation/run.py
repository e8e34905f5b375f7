"""Validates files and folders, and repairs them on the way if asked."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import groupby
from operator import itemgetter

from tagsetc.common import progress
from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.common.paths import STANDARD_STREAM, PathLike, Paths
from tagsetc.compiler.driver import Spec, load
from tagsetc.corpus.errors import AccessError
from tagsetc.corpus.places import Place
from tagsetc.corpus.reading.folders import Files, find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.scanning import Job, Result, scan
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.sources.requests import Sources
from tagsetc.validation.checks import Checks, check_batch, plan_checks
from tagsetc.validation.findings import Finding, Problem, Report, Tally
from tagsetc.validation.repairs import Repair, Rewriter

# What hides other problems comes first.
_RANKS = {
    **dict.fromkeys(["inaccessible", "unreadable", "unknown-format", "unclear-column", "empty"], 0),
    "wrong-spec": 1,
    "malformed-line": 2,
}


def validate(
    spec: Spec,
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    against: PathLike | Tagset | None = None,
    suspects: bool = False,
    all_suspects: bool = False,
    sources: Sources | None = None,
    fix: bool = False,
    write: bool = False,
    most_places: int = 10,
    executor: Executor | None = None,
) -> Report:
    """Check every token of some files and folders, in any format.

    `against` is a second spec, or a mapping to one, whose tags the files also have and must agree with.
    `suspects` adds warnings about the hundred legal tags that are most probably wrong. `all_suspects` has all with a
    likelier tag, and at least a twentieth. Both keep the corpus in memory, and train taggers, which `sources` help.
    With `fix`, the report has the `repairs` of order, spacing, letter case and notation, and the problems that remain
    after them. `write` makes them.
    """
    tagset, options, files = load(spec), options or ReadOptions(), find_files(paths)
    suspects, sources = suspects or all_suspects, sources or Sources()
    if sources and not suspects:
        raise TagsetcError(f"--from-{sources.kinds[0].name} goes with --suspects")
    if suspects and STANDARD_STREAM in files.sizes:
        raise TagsetcError("--suspects reads the corpus twice, so it needs files and not standard input")
    further = None
    if against is not None:
        from tagsetc.validation.crosscheck import plan_cross_check, route_against

        further = partial(plan_cross_check, route_against(tagset, against))
    total = Tally(most_places)
    outcomes = list(_checked(files, options, Checks(tagset, most_places, further, fix, write), total, executor))
    order = sorted(total.counts, key=lambda finding: (_RANKS.get(finding.code, 3), -total.counts[finding]))
    problems = [Problem(tagset, finding, total.counts[finding], total.places[finding]) for finding in order]
    if suspects and (readable := [one.file for one in outcomes if not one.error]):
        problems += _suspects(tagset, readable, options, sources, everything=all_suspects)
    repairs = [one for one in outcomes if one.n_repaired]
    readings = Counter(files.readings.values())
    return Report(
        tagset, total.n_tokens, problems, readings, files.passed_over, total.tags, repairs if fix else None, write
    )


def fix(spec: Spec, paths: Paths, options: ReadOptions | None = None, *, write: bool = False) -> Iterator[Repair]:
    """For each file, the repairs of order, spacing, letter case and notation. With `write` they are made."""
    return _checked(find_files(paths), options or ReadOptions(), Checks(load(spec), 0, None, True, write), Tally(0))


def _checked(
    files: Files, options: ReadOptions, checks: Checks, total: Tally, executor: Executor | None = None
) -> Iterator[Repair]:
    """Adds what each file has to `total`, and says what became of it."""
    if checks.write and not checks.fix:
        raise TagsetcError("--write goes with --fix")
    if checks.write and STANDARD_STREAM in files.sizes:
        raise TagsetcError("--write changes files, and standard input is none")
    job = Job(
        options,
        checks.tagset,
        partial(plan_checks, checks),
        check_batch,
        can_fork=True,
        has_small_results=not checks.write,
    )
    for file, results in groupby(scan(files, job, "Validating", executor), itemgetter(0)):
        rewriter = Rewriter(file, write=checks.write)
        try:
            outcome = _absorbed(file, results, rewriter, total)
        except ReadError as error:
            total.note(Finding(error.code, message=error.reason), [Place(file, error.line)])
            outcome = Repair(file, 0, 1, "", error)
        finally:
            rewriter.abandon()
        yield outcome
    files.announce()


def _absorbed(file: str, results: Iterable[Result[Tally]], rewriter: Rewriter, total: Tally) -> Repair:
    n_left, is_unsure = 0, False
    for _, reading, tally in results:
        if isinstance(tally, ReadError):
            raise tally
        assert reading is not None
        total.absorb(tally)
        n_left += sum(tally.counts.values())
        is_unsure |= tally.withholds_repairs
        if tally.repaired:
            rewriter.add(tally.repaired, reading)
    if is_unsure and reading:
        column = reading.column
        progress.notify(f"Left {file} alone: nothing shows that its column {column} has tags; see --column {column}.")
    if rewriter.refusal and rewriter.n_repaired:
        raise AccessError(file, 0, f"the file was not repaired: it {rewriter.refusal}")
    return Repair(file, rewriter.n_repaired, n_left, rewriter.finish(), encoding=rewriter.encoding)


def _suspects(
    tagset: Tagset, files: list[str], options: ReadOptions, sources: Sources, *, everything: bool
) -> list[Problem]:
    from tagsetc.corpus.sentences import read_sentences
    from tagsetc.corpus.tokens import SENTENCE_ID
    from tagsetc.suspects.finding import find_suspects

    with progress.listening(lambda _: None):
        text = read_sentences(files, tagset, options, sources.column_names, [SENTENCE_ID], skip_malformed=True)
    return find_suspects(tagset, text, sources, everything=everything)
