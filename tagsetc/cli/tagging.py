"""The commands that train, apply and measure taggers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from tagsetc.cli import options as shared
from tagsetc.cli import within
from tagsetc.cli.sources import CONNECTIONS, takes_sources
from tagsetc.cli.terminal import say, show, show_exactly
from tagsetc.common.reports import report_output, style_for
from tagsetc.common.wording import counted
from tagsetc.tagging.methods import CRF, METHODS, PAPER, Method

if TYPE_CHECKING:
    from tagsetc.corpus.reading.options import ReadOptions
    from tagsetc.project.project import Project
    from tagsetc.project.settings import Settings
    from tagsetc.tagging.model import Model
    from tagsetc.tagging.sources.requests import Sources

_samples = click.argument("samples", metavar="[SAMPLE]...", nargs=-1)
_skip_illegal = click.option(
    "--skip-illegal", is_flag=True, help="Leave out the tokens that have no legal tag, instead of stopping."
)
_as_json = click.option(
    "--report", "style", type=click.Choice(["text", "json"]), default="text", help="The form of the report."
)
_SETTINGS = [
    click.option(
        "--k",
        "-k",
        type=click.IntRange(1),
        default=1,
        metavar="N",
        help="For 'paper': how many nearest distances vote.",
    ),
    click.option(
        "--weighting",
        type=click.Choice(["none", "information-gain", "gain-ratio"]),
        default="none",
        help="For 'paper': the weights of the features.",
    ),
    click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="The same seed gives the same model."),
]


@click.command()
@within.optional_spec
@_samples
@click.option("--output", "-o", metavar="MODEL", help="The model file to write. In a project: its own.")
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default=CRF,
    show_default=True,
    help="'paper' is COMBI-BOOTSTRAP as published.",
)
@takes_sources
@click.option(
    "--distil",
    metavar="RAW_TEXT",
    multiple=True,
    help="Untagged text, on which to train a model that needs no encoder or command.",
)
@_skip_illegal
@shared.all_of(_SETTINGS)
@shared.force
@shared.reading
def train(
    spec: str | None,
    samples: tuple[str, ...],
    output: str | None,
    method: str,
    sources: "Sources",
    distil: tuple[str, ...],
    skip_illegal: bool,
    force: bool,
    options: "ReadOptions",
    **settings: Any,
) -> None:
    """Train a tagger and lemmatiser on a small tagged sample."""
    from tagsetc.common.storage import model_output, save
    from tagsetc.tagging.training import train

    if project := within.settings_for(spec, samples):
        spec, samples, output = project.spec, (spec, *samples) if spec else (), output or project.model
        sources, options = project.sources.joined(sources), within.with_project_options(project, options)
    assert spec is not None
    output = within.output_or(output, spec, "")
    target = model_output(output, shared.inputs(*samples, *distil, *sources.paths, specs=[spec]), force=force)
    if output == "-" or output.lower().endswith(
        (".tagset", ".mapping", ".conllu", ".tsv", ".csv", ".gz", ".bz2", ".xz")
    ):
        raise click.UsageError(f"{output} is not a name for a model; end it in .model")
    chosen = Method(method, **settings)
    if project and not samples:
        from tagsetc.project.learning import train_project
        from tagsetc.project.project import Project

        with Project(replace(project, sources=sources)) as opened:
            model = train_project(opened, chosen, skip_illegal=skip_illegal, distil=distil)
    else:
        model = train(spec, samples, sources, chosen, options, skip_illegal=skip_illegal, distil=distil)
    save(model, target)
    skipped = f", leaving out {model.n_skipped:,} without a legal tag" * bool(model.n_skipped)
    say(
        f"Trained a tagger{' and a lemmatiser' * bool(model.lemmatiser)} on "
        f"{counted(model.n_tokens, 'token')}{skipped}. Wrote {output}."
    )


@click.command()
@click.argument("model", required=False)
@within.optional_paths
@shared.corpus_output
@shared.to_format
@click.option("--alternatives", type=click.IntRange(0, 9), default=0, metavar="N", help="Add the N next best tags.")
@click.option("--confidence", is_flag=True, help="Add the probability that each tag is right.")
@click.option("--unknown", is_flag=True, help="Mark the words that the sample does not have.")
@click.option("--keep", is_flag=True, help="Keep the tags that are there, and tag around them.")
@click.option(
    "--tokenise/--no-tokenise",
    default=None,
    help="Cut plain text into words and sentences, or only at spaces and line ends. Default: as the text needs.",
)
@click.option("--write", is_flag=True, help="In a project, without a PATH: tag its unchecked sentences in place.")
@shared.to_column
@shared.features
@shared.all_of(CONNECTIONS)
@shared.force
@shared.reading
@shared.parallel
def tag(alternatives: int, confidence: bool, unknown: bool, write: bool, **settings: Any) -> None:
    """Tag and lemmatise a corpus, or plain text."""
    from tagsetc.tagging.applying import Remarks, tag

    if project := within.settings_for(settings["model"], settings["paths"], "MODEL"):
        from tagsetc.project.learning import tag_project

        with _with_model(project, settings) as (opened, model):
            if not settings["paths"]:
                n_tokens, n_changed = tag_project(opened, model, write=write, force=settings["force"])
                counts = f"{n_changed:,} of the {counted(n_tokens, 'token')} that nobody has checked"
                return say(f"Retagged {counts}." if write else f"The tagger would change {counts}; --write does that.")
    if write:
        raise click.UsageError("--write is for a project's own corpora; name the file to write with -o.")
    done = tag(remarks=Remarks(alternatives, confidence, unknown), **settings)
    start = "Tokenised and tagged" if done.was_tokenised else "Tagged"
    say(
        f"{start} {counted(done.n_tokens, 'token')}, of which {done.n_unknown:,} were unknown"
        + f" and {done.n_kept:,} kept their tags" * bool(done.n_kept)
        + "."
    )
    return None


@contextmanager
def _with_model(project: "Settings", settings: dict[str, Any]) -> "Iterator[tuple[Project, Model]]":
    """The first argument is then no model, but a path like the others."""
    from tagsetc.project.learning import project_model
    from tagsetc.project.project import Project

    settings["paths"] = tuple(filter(None, [settings["model"], *settings["paths"]]))
    settings["model"], settings["options"] = project.model, within.with_project_options(project, settings["options"])
    with Project(project) as opened:
        yield opened, project_model(opened, settings["commands"])


@click.command()
@click.argument("gold")
@click.argument("predicted")
@click.option("--model", metavar="MODEL", help="The model, to score known and unknown words apart.")
@click.option("--spec", metavar="SPEC", help="The spec, if there is no model and no bundled spec fits.")
@_as_json
@shared.reading
def evaluate(style: str, **settings: Any) -> None:
    """Score predicted tags and lemmas against gold ones."""
    from tagsetc.evaluation.scores import evaluate

    _print(evaluate(**settings), style)


def _print(result: Any, style: str) -> None:
    show_exactly(json.dumps(result.as_json(), ensure_ascii=False, indent=1) + "\n") if style == "json" else show(
        result.text()
    )


@click.command()
@within.optional_spec
@_samples
@click.option("--test", metavar="PATH", help="Test on this, instead of by cross-validation.")
@click.option(
    "--size",
    "sizes",
    type=click.IntRange(1),
    metavar="N",
    multiple=True,
    help="Cut a single sample to N tokens. Repeat for more columns.",
)
@click.option(
    "--folds",
    "n_folds",
    type=click.IntRange(2),
    default=10,
    show_default=True,
    metavar="N",
    help="The folds of the cross-validation.",
)
@click.option(
    "--report",
    "style",
    type=click.Choice(["text", "json", "html"]),
    help="The form of the report. Default: as the output's name says, or text.",
)
@click.option("--output", "-o", metavar="FILE", help="Write the report to a file.")
@takes_sources
@_skip_illegal
@shared.all_of(_SETTINGS)
@shared.force
@shared.reading
@shared.parallel
def experiment(
    style: str | None, output: str | None, force: bool, k: int, weighting: Any, seed: int, **settings: Any
) -> None:
    """Measure each method, and what each source is worth.

    Each SAMPLE is one column of the tables. A single one is cut to a quarter, a half and all.
    """
    from tagsetc.evaluation.experiment import experiment

    if project := within.settings_for(first := settings["spec"], settings["samples"]):
        settings |= {"spec": project.spec, "samples": (first, *settings["samples"]) if first else project.checked_paths}
        settings["sources"] = project.sources.joined(settings["sources"])
        settings["options"] = within.with_project_options(project, settings["options"])
    inputs = shared.inputs(*settings["samples"], *settings["sources"].paths, settings["test"], specs=[settings["spec"]])
    target = report_output(output or "-", inputs, force=force)
    results = experiment(method=Method(PAPER, k, weighting, seed), **settings)
    target.write_text(
        {"text": results.text, "json": results.as_json, "html": results.as_html}[style or style_for(output)]()
    )


@click.command()
@click.argument("model", required=False)
@within.optional_paths
@click.option(
    "--output",
    "-o",
    metavar="OUT",
    help="The file to write; end its name in .xlsx or .csv for a spreadsheet. In a project: the next roundN.xlsx.",
)
@click.option(
    "--tokens",
    "n_tokens",
    type=click.IntRange(1),
    default=1000,
    show_default=True,
    metavar="N",
    help="About how many tokens to select.",
)
@shared.to_format
@shared.all_of(CONNECTIONS)
@shared.force
@shared.reading
def select(**settings: Any) -> None:
    """Pick and tag the sentences that are most worth correcting next."""
    from tagsetc.tagging.selection import select

    done = None
    if project := within.settings_for(settings["model"], settings["paths"], "MODEL"):
        from tagsetc.project.learning import next_sheet, select_in_project

        with _with_model(project, settings) as (opened, model):
            settings["output"] = settings["output"] or next_sheet(opened)
            if not settings["paths"]:
                options = {name: settings[name] for name in ("n_tokens", "to", "force")}
                done = select_in_project(opened, settings["output"], model, **options)
    settings["output"] = settings["output"] or "-"
    done = done or select(**settings)
    say(
        f"Selected {counted(done.n_sentences, 'sentence')}, with {done.n_tokens:,} of the "
        f"{counted(done.n_in_pool, 'token')}." + (f" Wrote {settings['output']}." if project else "")
    )


@click.command()
@click.argument("spec", metavar="[SPEC]")
@shared.paths
@click.option(
    "--output",
    "-o",
    "--merge",
    "merged",
    metavar="OUT",
    help="Write the first file with the majority's tags and lemmas. A tie gets none.",
)
@_as_json
@shared.force
@shared.reading
def agree(style: str, **settings: Any) -> None:
    """Measure the agreement between annotators, and merge their files."""
    from tagsetc.evaluation.agreement import agree

    if project := within.settings_for(settings["spec"], settings["paths"]):
        settings |= {"spec": project.spec, "paths": (settings["spec"], *settings["paths"])}
    _print(agree(**settings), style)


COMMANDS = [train, tag, evaluate, experiment, select, agree]
