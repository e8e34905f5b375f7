"""The options that several commands share."""

from collections.abc import Callable, Sequence
from functools import reduce, wraps
from typing import Any

import click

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
    "--to",
    type=click.Choice(["conllu", "tsv", "csv", "vertical"]),
    help="Write this format instead of the input's.",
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
    click.option(
        "--notation", "corpus_notation", metavar="NAME", default="", help="The notation of the corpus's tags."
    ),
    click.option("--encoding", metavar="NAME", default="", help="The encoding, if it is not UTF-8."),
]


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
        format_: str, column: str, word_column: str, corpus_notation: str, encoding: str, **others: Any
    ) -> Any:
        from tagsetc.corpus.reader import ReadOptions

        return command(options=ReadOptions(format_, column, corpus_notation, encoding, word_column), **others)

    return with_options


def parallel(command: Command) -> Command:
    """Gives the command `executor`, which is None for work in this process."""

    @click.option("--jobs", "-j", type=click.IntRange(1), default=1, metavar="N", help="Work in N processes.")
    @click.option("--cluster", metavar="ADDRESS", help="Work on a Dask cluster, given its scheduler's address.")
    @wraps(command)
    def with_executor(jobs: int, cluster: str | None, **others: Any) -> Any:
        from tagsetc.processes import workers

        with workers(jobs, cluster) as executor:
            return command(executor=executor, **others)

    return with_executor
