"""The commands that check and convert corpora."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagsetc.cli import options as shared
from tagsetc.cli import within
from tagsetc.cli.sources import takes_sources
from tagsetc.cli.terminal import say, show, show_exactly
from tagsetc.common.output import Output
from tagsetc.common.reports import report_output, style_for
from tagsetc.common.wording import counted, listing

if TYPE_CHECKING:
    from tagsetc.corpus.reading.options import ReadOptions
    from tagsetc.project.checking import Validation
    from tagsetc.project.settings import Settings
    from tagsetc.validation.findings import Report


@click.command()
@within.optional_spec
@within.optional_paths
@click.option(
    "--report",
    "style",
    type=click.Choice(["text", "json", "html", "github"]),
    help="The form of the report. Default: as the output's name says, or text.",
)
@click.option("--output", "-o", metavar="FILE", help="Write the report to a file.")
@click.option(
    "--fix", is_flag=True, help="Show, as a diff, the repairs that have one sure answer, and report the rest."
)
@click.option("--write", is_flag=True, help="With --fix: make those repairs.")
@click.option(
    "--against",
    metavar="SPEC",
    help="Check the tags against those of another spec in the same files, such as ud-nl; or name a .mapping.",
)
@click.option(
    "--suspects",
    is_flag=True,
    help="Also warn of the 100 legal tags that are most probably wrong. Sources (--from-…) help with that.",
)
@takes_sources
@click.option("--coverage", is_flag=True, help="List the values, rules and tags that no token has.")
@click.option(
    "--places",
    "most_places",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    show_default=True,
    help="How many places to give for each problem.",
)
@click.option("--all", "everything", is_flag=True, help="Go on past the first 100 problems, and suspects.")
@shared.force
@shared.reading
@shared.parallel
def validate(
    spec: str | None,
    paths: tuple[str, ...],
    style: str | None,
    output: str | None,
    coverage: bool,
    everything: bool,
    force: bool,
    options: "ReadOptions",
    **checks: Any,
) -> int:
    """Check the tags of corpora: files, folders, or - for standard input."""
    from tagsetc.validation.reports import render_report, repairs_sentence
    from tagsetc.validation.run import validate

    whole = None
    if settings := within.settings_for(spec, paths):
        whole = None if spec else _validation(settings)
        spec, paths = settings.spec, (spec, *paths) if spec else tuple(settings.paths)
        options = within.with_project_options(settings, options)
        if checks["suspects"]:
            checks["sources"] = settings.sources.joined(checks["sources"])
    assert spec is not None
    style, target = style or style_for(output), None
    if output and output != "-":
        target = report_output(
            output, shared.inputs(*paths, checks["against"], *checks["sources"].paths, specs=[spec]), force=force
        )
    checks["all_suspects"] = everything and checks["suspects"]
    report = whole.run(options, **checks) if whole else validate(spec, paths, options, **checks)
    text = render_report(report, style, coverage=coverage, everything=everything)
    if target or style == "text":
        _show_diffs(report)
    if target:
        target.write_text(text)
    elif style == "text" and checks["fix"]:
        # Standard output has the diff alone, so that `patch` can read it.
        say(text.rstrip("\n"))
        return _status(report)
    else:
        show_exactly(text)
    if target or style != "text" or not sys.stdout.isatty():
        for problem in (problem for problem in report.problems if problem.stops_the_work):
            say(f"tagsetc: {listing(map(str, problem.locations), most=3)}: {problem.message}")
    if target or style == "github":
        say(f"{report.summary()} {repairs_sentence(report)}" if checks["fix"] else report.summary())
    return _status(report)


def _validation(settings: "Settings") -> "Validation":
    from tagsetc.project.checking import Validation
    from tagsetc.project.project import Project

    with Project(settings) as project:
        return Validation.of(project)


def _show_diffs(report: "Report") -> None:
    for repair in report.repairs or ():
        if sys.stdout.isatty():
            show(repair.diff.replace("\r", ""), end="")
        else:
            show_exactly(repair.patch)


def _status(report: "Report") -> int:
    return 2 if report.could_not_run else int(not report.is_valid)


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@shared.paths
@shared.corpus_output
@shared.own_mappings
@shared.to_format
@click.option("--to-notation", "notation", metavar="NAME", default="", help="The notation of the new tags.")
@shared.to_column
@shared.features
@click.option("--skip-illegal", is_flag=True, help="Leave a token with an illegal tag as it is, instead of stopping.")
@click.option("--mark", is_flag=True, help="Add the candidates to each token that has several.")
@click.option("--ambiguous", metavar="FILE", help="List the tokens that have several candidates in a TSV file.")
@shared.force
@shared.reading
@shared.parallel
def convert(**settings: Any) -> None:
    """Retag a corpus through a mapping, or write it in another format."""
    from tagsetc.mapping.convert import convert

    done = convert(**settings)
    counts = {
        "with several candidates got the default": done.n_ambiguous,
        "got a tag that rests on a [guess] in the mapping": done.n_guessed,
        "had another tag in that field, which was replaced; --to-column chooses another": done.n_replaced,
        "without a tag stayed so": done.n_untagged,
        "whose tag is illegal, or has no counterpart, stayed so": done.n_skipped,
    }
    say(f"Converted {counted(done.n_tokens, 'token')}: {done.route}.")
    for what, count in counts.items():
        if count:
            say(f"{counted(count, 'token')} {what}.")


@click.command()
@click.argument("folder", metavar="DIR")
@shared.force
def example(folder: str, force: bool) -> None:
    """Copy a small Dutch project to a folder, to try things on."""
    from tagsetc.compiler.layers import bundled_folder

    originals = sorted((bundled_folder() / "example").iterdir())
    outputs = [Output(Path(folder, path.name), force=force) for path in originals]
    for path, output in zip(originals, outputs, strict=True):
        with output.open() as stream:
            stream.write(path.read_bytes())
    say(f"Wrote {listing(path.name for path in originals)} in {folder}.")


COMMANDS = [validate, convert, example]
