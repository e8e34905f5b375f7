"""The commands that check and convert corpora."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagsetc.cli import options as shared
from tagsetc.cli.terminal import say, show, show_exactly
from tagsetc.errors import TagsetcError
from tagsetc.output import refuse_overwriting, write_text
from tagsetc.wording import counted, listing

if TYPE_CHECKING:
    from tagsetc.corpus.reader import ReadOptions


@click.command()
@click.argument("spec")
@shared.paths
@click.option(
    "--report",
    "style",
    type=click.Choice(["text", "json", "html", "github"]),
    default="text",
    help="The form of the report.",
)
@click.option("--output", "-o", metavar="FILE", help="Write the report to a file.")
@click.option("--fix", is_flag=True, help="Show, as a diff, the repairs that have one sure answer.")
@click.option("--write", is_flag=True, help="With --fix: make those repairs.")
@click.option(
    "--against",
    metavar="SPEC",
    help="Check the tags against those of another spec in the same files, such as ud-nl; or name a .mapping.",
)
@click.option(
    "--suspects",
    is_flag=True,
    help="Also warn of legal tags that the same context has differently elsewhere.",
)
@click.option("--coverage", is_flag=True, help="List the legal tags that no token has.")
@click.option(
    "--places",
    "most_places",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    show_default=True,
    help="How many places to give for each problem.",
)
@click.option("--all", "everything", is_flag=True, help="Go on past the first 100 problems.")
@shared.reading
@shared.parallel
def validate(
    spec: str,
    paths: tuple[str, ...],
    style: str,
    output: str | None,
    fix: bool,
    write: bool,
    coverage: bool,
    everything: bool,
    options: "ReadOptions",
    **checks: Any,
) -> int:
    """Check the tags of corpora: files, folders, or - for standard input."""
    from tagsetc.corpus.streams import find_files
    from tagsetc.validation.reports import render_report
    from tagsetc.validation.run import validate

    if write and not fix:
        raise click.UsageError("--write goes with --fix.")
    if fix and (style != "text" or output):
        raise click.UsageError("--fix prints a diff, so it goes without --report and -o.")
    if fix:
        return _fix(spec, paths, options, write=write)
    if output:
        refuse_overwriting(output, [spec, *find_files(paths)[0]])
    report = validate(spec, paths, options, **checks)
    text = render_report(report, style, coverage=coverage, everything=everything)
    write_text(output, text) if output else show_exactly(text)
    if output or style == "github":
        say(report.summary())
    return 2 if report.could_not_run else int(not report.is_valid)


def _fix(spec: str, paths: tuple[str, ...], options: "ReadOptions", *, write: bool) -> int:
    import sys

    from tagsetc.validation.repairs import fix

    n_repaired = n_left = 0
    for repair in fix(spec, paths, options, write=write):
        show(repair.diff.replace("\r", ""), end="") if sys.stdout.isatty() else show_exactly(repair.diff)
        if repair.error:
            say(str(repair.error))
        n_repaired, n_left = n_repaired + repair.n_repaired, n_left + repair.n_left
    done = (
        f"Repaired {counted(n_repaired, 'tag')}."
        if write or not n_repaired
        else f"--write would repair {counted(n_repaired, 'tag')}."
    )
    say(done + f" No sure repair for {counted(n_left, 'problem')}; run without --fix to see why." * bool(n_left))
    return int(n_left > 0 or (n_repaired > 0 and not write))


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@shared.paths
@shared.corpus_output
@shared.own_mappings
@shared.to_format
@click.option("--to-notation", "notation", metavar="NAME", default="", help="The notation of the new tags.")
@click.option("--skip-illegal", is_flag=True, help="Leave a token with an illegal tag untagged, instead of stopping.")
@click.option("--mark", is_flag=True, help="Add the candidates to each token that has several.")
@click.option("--ambiguous", metavar="FILE", help="List the tokens that have several candidates in a TSV file.")
@shared.reading
@shared.parallel
def convert(to: str | None, **settings: Any) -> None:
    """Retag a corpus through a mapping, or write it in another format."""
    from tagsetc.mapping.convert import convert

    done = convert(to=to or "", **settings)
    counts = {
        "with several candidates got the default": done.n_ambiguous,
        "without a tag stayed so": done.n_untagged,
        "with an illegal tag got none": done.n_skipped,
    }
    say(f"Converted {counted(done.n_tokens, 'token')}: {done.route}.")
    for what, count in counts.items():
        if count:
            say(f"{counted(count, 'token')} {what}.")


@click.command()
@click.argument("folder", metavar="DIR")
def example(folder: str) -> None:
    """Copy a small Dutch example to a folder, to try things on."""
    from tagsetc.compiler.layers import bundled_folder

    originals = sorted((bundled_folder() / "example").iterdir())
    if taken := [path.name for path in originals if Path(folder, path.name).exists()]:
        raise TagsetcError(f"{folder} already has {listing(taken)}; name another folder")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path in originals:
        shutil.copyfile(path, Path(folder, path.name))
    say(f"Wrote {listing(path.name for path in originals)} in {folder}.")


COMMANDS = [validate, convert, example]
