"""The commands for a project as a whole."""

from typing import Any

import click

from tagsetc.cli import options as shared
from tagsetc.cli.terminal import say, show
from tagsetc.common.wording import counted, listing, table_lines

annotator = click.option(
    "--annotator", metavar="NAME", default="", help="Whose journal gets the decisions. Default: your user name."
)


@click.command()
@click.argument("folder", metavar="[DIR]", default=".")
@click.option("--spec", metavar="SPEC", default="", help="The spec, if the folder does not show which.")
@shared.force
def init(folder: str, spec: str, force: bool) -> None:
    """Make a folder a project, from the files that are there."""
    from tagsetc.project.project import Project
    from tagsetc.project.settings import FILE
    from tagsetc.project.starting import init_project

    settings = init_project(folder, spec, force=force)
    Project(settings).close()
    say(f"Wrote {FILE}, with the spec {settings.spec}. Read it, and correct what is wrong.")
    for title, is_checked in (("Taken to be checked by people, since all is tagged", True), ("To be checked", False)):
        if paths := [corpus.path for corpus in settings.corpora if corpus.is_checked == is_checked]:
            say(f"{title}: {listing(paths)}.")
    if settings.sources:
        say(f"Sources for the tagger: {listing(settings.sources.paths)}.")


@click.command("open")
@click.argument("folder", metavar="[DIR]", default=".")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@annotator
def open_workbench(folder: str, port: int, no_browser: bool, annotator: str) -> None:
    """Work on a project, or start one, in the browser."""
    import sys
    import threading
    import webbrowser
    from contextlib import suppress

    from tagsetc.workbench.app import Workbench

    workbench = Workbench(folder, port, annotator)
    show(workbench.url)
    sys.stdout.flush()
    say("The workbench is at that address, on this machine only, until you press Ctrl-C.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[workbench.url], daemon=True).start()
    with suppress(KeyboardInterrupt):
        workbench.run()


@click.command()
def status() -> None:
    """Say how much is checked, and how often the tagger was right."""
    from tagsetc.project.project import open_project
    from tagsetc.project.status import project_status

    with open_project() as project:
        show(project_status(project).text())


@click.command()
@click.argument("sheets", metavar="SHEET...", nargs=-1, required=True)
@click.option("--write", is_flag=True, help="Make the corrections, instead of only showing them.")
@click.option("--force", is_flag=True, help="Take the sheet's tag also where the file's has changed since.")
@click.option("--spec", metavar="SPEC", default="", help="Outside a project: the spec, if it has moved.")
@click.option("--encoding", metavar="NAME", default="", help="The encoding of a CSV file, if it is not UTF-8.")
@annotator
def apply(**settings: Any) -> int:
    """Put a sheet's corrections back into the files that it came from."""
    from tagsetc.project.applying import apply

    done = apply(**settings)
    if done.corrections:
        show("\n".join(map(str, done.corrections)))
    for slip in done.slips:
        say(f"{slip}. That sentence is left as it is.")
    counts = f"{counted(len(done.corrections), 'correction')} in {counted(done.n_checked, 'checked sentence')}"
    say(f"Made {counts}." if settings["write"] else f"Found {counts}; --write makes them.")
    if done.n_unchecked:
        say(f"Left out {counted(done.n_unchecked, 'sentence')} that nobody marked or edited.")
    return int(bool(done.slips))


@click.command()
@click.argument("count", metavar="[N]", type=click.IntRange(1), default=1)
@annotator
def undo(count: int, annotator: str) -> None:
    """Take back your last decision or sheet, or the last N."""
    from tagsetc.project.project import open_project

    with open_project(annotator=annotator) as project:
        for _ in range(count):
            if (decision := project.undo()) is None:
                return say(f"{project.store.journal.annotator} has no decision left to take back.")
            changes = counted(sum(step.changes_file for step in decision.steps), "change")
            say(f"Took back {decision.origin or 'a decision'} of {decision.time[:10]}, with {changes}.")
    return None


@click.command()
@click.option("--mapping", metavar="FILE", help="The mapping from the old spec to the new, if you have one.")
@click.option("--write", is_flag=True, help="Change the corpora and train again, instead of only showing the changes.")
@annotator
def migrate(mapping: str | None, write: bool, annotator: str) -> int:
    """Bring the corpora up to date after a revision of the spec."""
    from tagsetc.project.learning import train_project
    from tagsetc.project.migrating import migrate, write_draft
    from tagsetc.project.project import open_project

    with open_project(annotator=annotator) as project:
        done = migrate(project, mapping, write=write)
        if done.n_undecided:
            say(f"{write_draft(project, done)} Then run this again.")
            return 1
        if done.changes:
            show("\n".join(table_lines((f"{n:>7,}", old, "→", new) for (old, new), n in done.changes.items())))
        n_tokens = counted(sum(done.changes.values()), "token")
        say(f"Retagged {n_tokens}." if write else f"The revision retags {n_tokens}; --write does that.")
        if done.left:
            say(f"The illegal tags of {counted(sum(done.left.values()), 'token')} stay: {listing(done.left, most=5)}.")
        if write and project.corpora.checked_sentences.any():
            (model := train_project(project, skip_illegal=True)).save(project.settings.model)
            skipped = f", leaving out {model.n_skipped:,} without a legal tag" if model.n_skipped else ""
            say(f"Trained {project.settings.model} again, on {counted(model.n_tokens, 'token')}{skipped}.")
    return 0


COMMANDS = [open_workbench, init, status, apply, undo, migrate]
