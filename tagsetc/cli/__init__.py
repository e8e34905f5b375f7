"""The command line. It only parses options, calls the library, prints, and chooses the exit status."""

import gc
import os
import signal
import sys

import click

from tagsetc.cli import corpora, mappings, projects, specs, tagging
from tagsetc.cli.terminal import say, showing_progress
from tagsetc.common.errors import InputError, SpecError, TagsetcError
from tagsetc.common.paths import expand_wildcards

_SECTIONS = {
    "Work in a project": projects.COMMANDS,
    "Design a tagset": specs.COMMANDS,
    "Work on a corpus": corpora.COMMANDS + mappings.COMMANDS,
    "Train a tagger": tagging.COMMANDS,
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:<10}", command.get_short_help_str(70)) for command in commands])


@click.group(
    cls=_Commands,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="tagsetc")
def tagsetc() -> None:
    """Compile a tagset, check corpora against it, and train a tagger for it.

    SPEC is a path that ends in .tagset, the name of a bundled spec ('tagsetc specs' lists them), or a model. In a
    folder with a tagsetc.toml, the spec, the model and the corpora may be left out.

    Exit status: 0 if all is well, 1 if the spec or corpus has errors, 2 if the command could not run.
    """
    if click.get_current_context().invoked_subcommand not in [command.name for command in tagging.COMMANDS]:
        # Only the taggers multiply matrices. For the rest, starting numpy's threads for that would only take time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    # The compiler makes many small tuples that are never garbage; looking for some costs a fifth of the time.
    gc.set_threshold(200_000, 20, 100)
    # Threads work in short numeric calls, and after each would wait this long for the interpreter.
    sys.setswitchinterval(0.0002)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    status = _run()
    gc.freeze()
    sys.exit(status)


def _run() -> int:
    try:
        with showing_progress():
            try:
                with tagsetc.make_context(
                    "tagsetc", expand_wildcards(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]
                ) as context:
                    status = tagsetc.invoke(context)
            except click.exceptions.Exit as done:
                status = done.exit_code
        sys.stdout.flush()
        return int(status or 0)
    except click.ClickException as error:
        error.show()
    except SpecError as error:
        say(str(error))
        return 1
    except TagsetcError as error:
        say(f"tagsetc: {error}")
        return 1 if isinstance(error, InputError) else 2
    except KeyboardInterrupt:
        say("tagsetc: interrupted")
        return 130
    except MemoryError:
        say("tagsetc: there is not enough memory for this")
    except OSError as error:
        # Whatever is still buffered cannot be written either, and must not fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        say(f"tagsetc: {error.filename or 'the output'}: {(error.strerror or str(error)).lower()}")
    return 2
