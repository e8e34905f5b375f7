"""A report as text, JSON, HTML or GitHub annotations. Whatever a corpus holds stays text in each."""

import json
from collections.abc import Iterator

from tagsetc.validation.findings import Problem, Report
from tagsetc.wording import counted, listing, printable

SHOWN_PROBLEMS = 100


def render_report(report: Report, style: str = "text", *, coverage: bool = False, everything: bool = False) -> str:
    """In text, `coverage` lists the unused tags, and `everything` goes on past the first hundred problems."""
    if style == "json":
        return json.dumps(report.as_json(), ensure_ascii=False, indent=1) + "\n"
    if style == "html":
        from tagsetc.pages import render

        return render(
            "report.html",
            report=report,
            summary=report.summary(),
            notes=_notes(report),
            unused=report.unused(),
        )
    if style == "github":
        return "".join(f"{line}\n" for problem in report.problems for line in _annotations(problem))
    shown = report.problems[: None if everything else SHOWN_PROBLEMS]
    lines = [line for problem in shown for line in _problem_lines(problem)]
    if n_hidden := len(report.problems) - len(shown):
        lines += [f"{counted(n_hidden, 'more problem')} follow; --all shows them.", ""]
    if coverage and (unused := report.unused()) is not None:
        lines += [
            f"{counted(len(unused), 'legal tag')} that no token has:",
            *(f"  {tag}" for tag in unused),
            "",
        ]
    lines += [*_notes(report), report.summary()]
    if n_sure := sum(problem.count for problem in shown if problem.diagnosis.repair):
        lines.append(f"--fix can repair {counted(n_sure, 'tag')}.")
    return "".join(f"{printable(line)}\n" for line in lines)


def _notes(report: Report) -> list[str]:
    notes = []
    for choice, n_files in report.choices.items():
        words = f"words in the column {choice.word_column} and " * bool(choice.word_column)
        where = f", with {words}tags in the column {choice.column}, in the notation '{choice.notation}'"
        notes.append(f"Read {counted(n_files, 'file')} as {choice.format}{where * bool(choice.column)}.")
        notes += [
            f"The column {name} has such tags too; check it with --column {name}." for name in choice.unread_columns
        ]
    first_lines = [one for one in report.problems if one.code == "illegal-tag" and one.locations[0].line == 1]
    if any(one.tag.isalpha() for one in first_lines) and any(one.column.isdigit() for one in report.choices):
        notes.append("If line 1 is a header, give the name of its tag column with --column.")
    if report.skipped:
        notes.append(f"Left out, since their names are not those of a corpus: {listing(report.skipped, most=5)}.")
    if report.used:
        notes.append(f"The tokens use {len(report.used):,} of the {counted(report.tagset.size, 'legal tag')}.")
    return notes


def _advice(problem: Problem) -> str:
    if not problem.suggestions or problem.code == "wrong-spec":
        return ""
    return f"{'sure repair' if problem.diagnosis.repair else 'nearest'}: {listing(problem.suggestions, 'or')}"


def _problem_lines(problem: Problem) -> Iterator[str]:
    yield f"{problem.severity} [{problem.code}] ({problem.count:,}×): {problem.message}"
    if advice := _advice(problem):
        yield f"  {advice}"
    for place in problem.locations:
        yield f"  {place}{f': {place.context}' * bool(place.context)}{f'  ({place.sentence})' * bool(place.sentence)}"
    if problem.count > len(problem.locations) and problem.code != "wrong-spec":
        yield f"  and {problem.count - len(problem.locations):,} more"
    yield ""


def _annotations(problem: Problem) -> Iterator[str]:
    def data(text: str) -> str:
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    for place in problem.locations:
        file = data(place.file).replace(":", "%3A").replace(",", "%2C")
        message = "; ".join(filter(None, [problem.message, _advice(problem), place.context]))
        yield f"::{problem.severity} file={file},line={place.line or 1},title={problem.code}::{data(message)}"
