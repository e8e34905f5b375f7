"""The options that name a tagger's sources."""

from dataclasses import fields
from functools import wraps
from typing import Any

import click

from tagsetc.cli import options as shared
from tagsetc.tagging.methods import CRF, SINGLE
from tagsetc.tagging.sources.requests import Sources

_timeout = click.option(
    "--timeout", type=click.FloatRange(0), default=0, metavar="SECONDS", help="How long a command may take."
)
_SOURCES = [
    click.option(
        "--from-corpus",
        "corpora",
        metavar="PATH",
        multiple=True,
        help="A corpus in any tagset. Add @SPEC to any source to name its spec.",
    ),
    click.option(
        "--from-lexicon",
        "lexicons",
        metavar="PATH",
        multiple=True,
        help="A table of word, category and perhaps lemma.",
    ),
    click.option("--from-text", "texts", metavar="PATH", multiple=True, help="Untagged text, the more the better."),
    click.option(
        "--from-command",
        "commands",
        metavar="CMD",
        multiple=True,
        help="Another tagger: sentences in, a tag on each line out.",
    ),
    click.option(
        "--from-column", "columns", metavar="NAME", multiple=True, help="A column that the input already has."
    ),
    click.option(
        "--from-encoder",
        "encoders",
        metavar="NAME",
        multiple=True,
        help="A pretrained model, such as FacebookAI/xlm-roberta-base.",
    ),
    click.option(
        "--corpus-tagger",
        "corpus_taggers",
        type=click.Choice([CRF, *SINGLE]),
        multiple=True,
        help="The taggers to train on each corpus.",
    ),
    shared.own_mappings,
    _timeout,
]
CONNECTIONS = [
    click.option(
        "--from-command",
        "commands",
        metavar="CMD",
        multiple=True,
        help="Each command that the model was trained with, in order.",
    ),
    click.option(
        "--from-encoder",
        "encoders",
        metavar="NAME",
        multiple=True,
        help="Where the model's encoder is, if it has moved.",
    ),
    click.option("--from-column", multiple=True, hidden=True, expose_value=False),
    _timeout,
]


def takes_sources(command: shared.Command) -> shared.Command:
    """Gives the command `sources`."""

    @shared.all_of(_SOURCES)
    @wraps(command)
    def with_sources(**values: Any) -> Any:
        return command(sources=Sources(**{field.name: values.pop(field.name) for field in fields(Sources)}), **values)

    return with_sources
