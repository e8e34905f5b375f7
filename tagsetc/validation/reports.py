"""A report as text, JSON, HTML or GitHub annotations. Whatever a corpus holds stays text in each."""

import json
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from tagsetc.common.wording import counted, listing, printable
from tagsetc.compiler.layers import is_bundled
from tagsetc.compiler.slips import slips
from tagsetc.validation.findings import Problem, Report

SHOWN_PROBLEMS = 100


def render_report(report: Report, style: str = "text", *, coverage: bool = False, everything: bool = False) -> str:
    """In text, `coverage` lists what no token has, and `everything` goes on past the first hundred problems."""
    if style == "json":
        return _json(report.as_json())
    if style == "html":
        from tagsetc.common.pages import render

        read = [reading.sentence(counted(n_files, "file")) for reading, n_files in report.choices.items()]
        passed = [f"Passed over {file}: {reason}." for file, reason in report.passed_over.items()]
        notes = [*read, *passed, *_notes(report), *_repairs(report, report.problems)]
        return render("report.html", report=report, summary=report.summary(), notes=notes)
    if style == "github":
        # GitHub shows only the first ten, so every problem has its turn before any has a second.
        rounds = zip_longest(*map(_annotations, report.problems))
        return "".join(f"{line}\n" for lines in rounds for line in lines if line)
    shown, repeats = (list(report.problems), []) if everything else _first_problems(report.problems)
    lines = [line for problem in shown for line in _problem_lines(problem)]
    if repeats:
        names = listing(dict.fromkeys(name for problem in repeats for name in problem.lacking), most=10)
        lines += [f"The same holds of {counted(len(repeats), 'more tag')} with {names}; --all shows them.", ""]
    if n_hidden := len(report.problems) - len(shown) - len(repeats):
        lines += [f"{counted(n_hidden, 'more problem')} follow; --all shows them.", ""]
    for heading, items in report.coverage.lists().items() if coverage else ():
        lines += [f"{heading}:", *(f"  {item}" for item in items), ""]
    lines += [*_notes(report), report.summary(), *_repairs(report, shown)]
    return "".join(f"{printable(line)}\n" for line in lines)


def _first_problems(problems: Sequence[Problem]) -> tuple[list[Problem], list[Problem]]:
    """Those to show, and those that only repeat that the spec lacks a feature."""
    shown, repeats, lacking = list[Problem](), list[Problem](), set[str]()
    for problem in problems:
        if (own := problem.lacking) and lacking.issuperset(own):
            repeats.append(problem)
        elif len(shown) < SHOWN_PROBLEMS or problem.doubt is not None:
            shown.append(problem)
            lacking.update(own)
    return shown, repeats


def _json(report: dict[str, Any]) -> str:
    """Each problem has a line of its own, which reads better than an indented tree and is written far sooner."""
    dump = json.JSONEncoder(ensure_ascii=False).encode
    members = []
    for key, value in report.items():
        is_table = isinstance(value, list) and value and isinstance(value[0], dict)
        text = "[\n  " + ",\n  ".join(map(dump, value)) + "\n ]" if is_table else dump(value)
        members.append(f' "{key}": {text}')
    return "{\n" + ",\n".join(members) + "\n}\n"


def _additions(report: Report) -> list[str]:
    if is_bundled(report.tagset.sources[-1]):
        start = [
            "If these features are the language's own, save these lines as a .tagset file, and validate with that:"
        ]
        return [*start, *(f"  {line}" for line in [f"[extends] {report.tagset.name}", *report.additions])]
    start = ["If these features are the language's own, add these lines to the spec:"]
    return [*start, *(f"  {line}" for line in report.additions)]


def _notes(report: Report) -> list[str]:
    unread = dict.fromkeys(name for reading in report.choices for name in reading.unread_columns)
    notes = [f"The column {name} has such tags too; check it with --column {name}." for name in unread]
    first_lines = [one for one in report.problems if one.code == "illegal-tag" and one.locations[0].line == 1]
    if any(one.tag.isalpha() for one in first_lines) and any(one.column.isdigit() for one in report.choices):
        notes.append("If line 1 is a header, give the name of its tag column with --column.")
    if specs := report.accepting_specs:
        notes.append(f"Every rejected tag is legal in the bundled spec {listing(specs, 'and in', most=3)}.")
    if report.additions:
        notes += _additions(report)
    if report.problems and (found := slips(report.tagset)):
        notes += [f"The spec may be at fault: at line {one.span.line}, {one.message}; {one.hint}." for one in found]
    if report.used:
        notes.append(report.coverage.sentence())
    return notes


def _repairs(report: Report, shown: Sequence[Problem]) -> list[str]:
    if report.repairs is not None:
        return [repairs_sentence(report)]
    n_sure = sum(problem.count for problem in shown if problem.diagnosis.repair)
    if not n_sure:
        return []
    return [
        f"--fix can repair {counted(n_sure, 'tag')}{' of those shown' if len(shown) < len(report.problems) else ''}."
    ]


def repairs_sentence(report: Report) -> str:
    tags = counted(report.n_repaired, "tag")
    return f"Repaired {tags}." if report.are_repairs_made or not report.n_repaired else f"--write would repair {tags}."


def _advice(problem: Problem) -> str:
    if not problem.suggestions or problem.code in ("wrong-spec", "suspect"):
        return ""
    return f"{'sure repair' if problem.diagnosis.repair else 'nearest'}: {listing(problem.suggestions, 'or')}"


def _problem_lines(problem: Problem) -> Iterator[str]:
    first, *others = problem.message.split("\n") if problem.stops_the_work else [problem.message]
    amount = f"{problem.count:,}×" if problem.doubt is None else f"doubt {problem.doubt:.2f}"
    yield f"{problem.severity} [{problem.code}] ({amount}): {first}"
    yield from others
    if advice := _advice(problem):
        yield f"  {advice}"
    for place in problem.locations:
        context, ids = f": {place.context}" if place.context else "", f"  ({place.ids})" if place.ids else ""
        yield f"  {place}{context}{ids}"
    if problem.count > len(problem.locations) and problem.code != "wrong-spec":
        yield f"  and {problem.count - len(problem.locations):,} more"
    yield ""


def _annotations(problem: Problem) -> Iterator[str]:
    def data(text: str) -> str:
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    for place in problem.locations:
        file = data(place.file).replace(":", "%3A").replace(",", "%2C")
        message = "; ".join(filter(None, [problem.message, _advice(problem), place.context, place.ids]))
        yield f"::{problem.severity} file={file},line={place.line or 1},title={problem.code}::{data(message)}"
