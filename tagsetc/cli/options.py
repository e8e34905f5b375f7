"""The options that several commands share."""

from collections.abc import Callable, Sequence
from functools import reduce, wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tagsetc.common.output import Identity

Command = Callable[..., Any]

force = click.option("--force", is_flag=True, help="Replace a file that is there already.")
corpora = click.option(
    "--corpus",
    "corpora",
    metavar="PATH",
    multiple=True,
    help="A tagged corpus: a file or a folder. Repeat for more.",
)
own_mappings = click.option(
    "--mapping",
    "mappings",
    metavar="FILE",
    multiple=True,
    help="A .mapping file of your own. Repeat for more.",
)
paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
corpus_output = click.option(
    "--output", "-o", metavar="OUT", default="-", help="The file to write, or a folder for several."
)
to_format = click.option(
    "--to", metavar="FORMAT", default="", help="Write conllu, tsv, csv or vertical instead of the input's format."
)
to_column = click.option(
    "--to-column", metavar="NAME", default="", help="The column, attribute or set for the new tags."
)
features = click.option(
    "--features", is_flag=True, help="Write each tag's features beside it: as FoLiA's feat elements, or as columns."
)

_READING = [
    click.option(
        "--format",
        "format_",
        metavar="NAME",
        default="",
        help="The format, if it is not recognised: conllu, tsv, csv, vertical, text, ...",
    ),
    click.option(
        "--column",
        metavar="NAME",
        default="",
        help="The column or attribute with the tag, by name or number.",
    ),
    click.option("--word-column", metavar="NAME", default="", help="The column with the word."),
    click.option("--lemma-column", metavar="NAME", default="", help="The column with the lemma."),
    click.option("--element", metavar="NAME", default="", help="In XML of any kind, the element of a token."),
    click.option("--sheet", metavar="NAME", multiple=True, help="The sheet of a workbook, if it is not the first."),
    click.option(
        "--notation", "corpus_notation", metavar="NAME", default="", help="The notation of the corpus's tags."
    ),
    click.option("--encoding", metavar="NAME", default="", help="The encoding, if it is not UTF-8."),
]


def inputs(*paths: str | None, specs: Sequence[str] = ()) -> "frozenset[Identity]":
    """The files that no output may replace: those in `paths`, and those of `specs` with all that they extend."""
    from tagsetc.common.output import identities
    from tagsetc.compiler.driver import load
    from tagsetc.corpus.reading.folders import find_files

    return (
        identities(path for spec in specs for path in (spec, *load(spec).paths))
        | find_files(filter(None, paths)).identities
    )


def typed_text(argument: str) -> str:
    """In a locale that is not UTF-8, a letter with an accent arrives as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def all_of(options: Sequence[Callable[[Command], Command]]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def reading(command: Command) -> Command:
    """Gives the command `options`, a `ReadOptions`."""

    @all_of(_READING)
    @wraps(command)
    def with_options(
        format_: str,
        column: str,
        word_column: str,
        lemma_column: str,
        corpus_notation: str,
        encoding: str,
        element: str,
        sheet: Sequence[str],
        **others: Any,
    ) -> Any:
        from tagsetc.corpus.reading.options import ReadOptions

        if sheet[1:]:
            raise click.UsageError("one sheet is read at a time, so give --sheet once")
        options = ReadOptions(
            format_, column, corpus_notation, encoding, word_column, lemma_column, element, "".join(sheet)
        )
        return command(options=options, **others)

    return with_options


def parallel(command: Command) -> Command:
    """Gives the command `executor`, which is None for work in this process."""

    @click.option("--jobs", "-j", type=click.IntRange(1), default=1, metavar="N", help="Work in N processes.")
    @click.option("--cluster", metavar="ADDRESS", help="Work on a Dask cluster, given its scheduler's address.")
    @wraps(command)
    def with_executor(jobs: int, cluster: str | None, **others: Any) -> Any:
        from tagsetc.common.processes import workers

        with workers(jobs, cluster) as executor:
            return command(executor=executor, **others)

    return with_executor
