"""The `mapping` commands."""

from typing import TYPE_CHECKING

import click

from tagsetc.cli import options as shared
from tagsetc.cli.checking import report_diagnostics, strict
from tagsetc.cli.terminal import say, show, show_exactly
from tagsetc.common.output import draft_output
from tagsetc.common.wording import counted, table_lines

if TYPE_CHECKING:
    from tagsetc.corpus.reading.options import ReadOptions
    from tagsetc.mapping.routes import Route

_ends = click.argument("ends", metavar="(FROM TO | MAPPING)", nargs=-1, required=True)


@click.group()
def mapping() -> None:
    """Check a mapping, print its table and losses, or learn one.

    MAPPING is a path that ends in .mapping, or the name of a bundled one. FROM and TO are specs.
    """


def _route(ends: tuple[str, ...], mappings: tuple[str, ...]) -> "Route":
    from tagsetc.mapping.declared import load_mapping
    from tagsetc.mapping.routes import find_route

    if len(ends) > 2:
        raise click.UsageError("Name two specs, or one mapping.")
    if len(ends) == 2:
        return find_route(ends[0], ends[1], mappings)
    one = load_mapping(ends[0])
    return find_route(one.source, one.target, [one])


@mapping.command("list")
def list_mappings() -> None:
    """List the bundled mappings."""
    from tagsetc.mapping.routes import bundled_mappings

    show(
        "\n".join(table_lines((name, f"{source} → {target}") for (source, target), name in bundled_mappings().items()))
    )


@mapping.command("check")
@click.argument("mapping")
@strict
def check_mapping(mapping: str, strict: bool) -> int:
    """Prove that every tag is covered and every target legal."""
    from tagsetc.mapping.declared import check_mapping

    found = check_mapping(mapping)
    proved = (
        f"every tag of {found.mapping.source.name} has a legal target in {found.mapping.target.name}"
        if found.mapping
        else ""
    )
    return report_diagnostics(found.diagnostics, mapping, proved, is_strict=strict)


@mapping.command()
@_ends
@shared.own_mappings
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of TSV.")
def table(ends: tuple[str, ...], mappings: tuple[str, ...], as_json: bool) -> None:
    """Print each tag with its targets and the rules that fire."""
    from tagsetc.mapping.tables import MappingTable

    found = MappingTable(_route(ends, mappings))
    show_exactly(found.as_json() if as_json else found.as_tsv())


@mapping.command()
@_ends
@shared.own_mappings
@shared.corpora
@click.option("--all", "everything", is_flag=True, help="Do not cut long lists short.")
@shared.reading
def losses(
    ends: tuple[str, ...],
    mappings: tuple[str, ...],
    corpora: tuple[str, ...],
    everything: bool,
    options: "ReadOptions",
) -> None:
    """Say which distinctions merge, and which tags survive the round trip."""
    from tagsetc.corpus.usage import read_usage
    from tagsetc.mapping.tables import MappingTable

    route = _route(ends, mappings)
    show(
        MappingTable(route, read_usage(route.source, corpora, options).counts or None).loss_report(
            everything=everything
        ),
        end="",
    )


@mapping.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@shared.paths
@click.option(
    "--to-corpus",
    "target_paths",
    metavar="PATH",
    multiple=True,
    help="The same words with the tags of TO, if PATH has only those of FROM.",
)
@click.option("--to-column", metavar="NAME", default="", help="The column with the tags of TO.")
@click.option("--output", "-o", metavar="FILE", help="Write a draft .mapping file.")
@shared.force
@shared.reading
def learn(
    source: str,
    target: str,
    paths: tuple[str, ...],
    target_paths: tuple[str, ...],
    to_column: str,
    output: str | None,
    force: bool,
    options: "ReadOptions",
) -> None:
    """Measure and draft a mapping from a doubly tagged text."""
    from tagsetc.mapping.learning.learn import learn_mapping

    inputs = shared.inputs(*paths, *target_paths, specs=[source, target])
    draft = draft_output(output, ".mapping", inputs, force=force) if output else None
    learned = learn_mapping(source, target, paths, target_paths, options, to_column)
    show(learned.text())
    if draft:
        draft.write_text(learned.draft(draft.path))
        guesses = f", {learned.n_guesses} of them marked [guess]" * bool(learned.n_guesses)
        say(f"Wrote {output}, with {counted(learned.n_rules, 'rule')}{guesses}. Use it with --mapping {output}")


COMMANDS: list[click.Command] = [mapping]
