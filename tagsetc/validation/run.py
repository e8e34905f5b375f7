"""Validates files and folders."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Executor
from functools import partial

from tagsetc.compiler.driver import load
from tagsetc.corpus.places import Place
from tagsetc.corpus.reader import ReadOptions
from tagsetc.corpus.roles import ColumnError
from tagsetc.corpus.scanning import Job, scan
from tagsetc.corpus.streams import STANDARD_INPUT, AccessError, find_files
from tagsetc.errors import ReadError, TagsetcError
from tagsetc.model.tagset import Tagset
from tagsetc.output import PathLike
from tagsetc.validation.checks import check_batch, plan_checks
from tagsetc.validation.findings import Choice, Finding, Problem, Report, Tally

# What hides other problems comes first.
_RANKS = {
    "inaccessible": 0,
    "unreadable": 0,
    "unclear-column": 0,
    "empty": 0,
    "wrong-spec": 1,
    "malformed-line": 2,
    "suspect": 4,
}


def validate(
    spec: PathLike | Tagset,
    paths: Iterable[PathLike],
    options: ReadOptions | None = None,
    *,
    against: PathLike | Tagset | None = None,
    suspects: bool = False,
    most_places: int = 10,
    executor: Executor | None = None,
) -> Report:
    """Check every token of some files and folders, in any format.

    `against` is a second spec, or a mapping to one, whose tags the files also have and must agree with.
    `suspects` adds warnings about legal tags that are probably wrong, and keeps the corpus in memory for that.
    """
    tagset, options = load(spec), options or ReadOptions()
    files, skipped = find_files(paths)
    if suspects and STANDARD_INPUT in files:
        raise TagsetcError("--suspects reads the corpus twice, so it needs files and not standard input")
    further = None
    if against is not None:
        from tagsetc.validation.crosscheck import plan_cross_check, route_against

        further = partial(plan_cross_check, route_against(tagset, against))
    job = Job(options, partial(plan_checks, tagset, options, most_places, further), check_batch)
    total, choices, failed = Tally(most_places), dict[str, Choice](), set[str]()
    for file, _, value in scan(files, job, "Validating", executor):
        if isinstance(value, ReadError):
            code = {ColumnError: "unclear-column", AccessError: "inaccessible"}.get(type(value), "unreadable")
            total.note(Finding(code, message=value.reason), [Place(file, value.line)])
            failed.add(file)
            continue
        total.absorb(value)
        if value.choice:
            choices[file] = value.choice
    for file in (file for file in files if file not in choices and file not in failed):
        total.note(Finding("empty", message="the file has no tokens"), [Place(file, 0)])
    order = sorted(total.counts, key=lambda finding: (_RANKS.get(finding.code, 3), -total.counts[finding]))
    problems = [Problem(tagset, finding, total.counts[finding], total.places[finding]) for finding in order]
    if suspects:
        problems += _suspects(tagset, [file for file in choices if file not in failed], options, most_places)
    return Report(tagset, total.n_tokens, problems, Counter(choices.values()), skipped, total.tags)


def _suspects(tagset: Tagset, files: list[str], options: ReadOptions, most_places: int) -> list[Problem]:
    from tagsetc.corpus.sentences import read_sentences
    from tagsetc.validation.suspects import suspects

    text = read_sentences(files, tagset, options, skip_malformed=True)
    return [Problem(tagset, finding, len(places), places[:most_places]) for finding, places in suspects(text)]
