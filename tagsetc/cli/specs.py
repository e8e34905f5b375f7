"""The commands for whoever designs a tagset. Each imports its own part of the library, to start quickly."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagsetc.cli import options as shared
from tagsetc.cli import within
from tagsetc.cli.checking import report_diagnostics, strict
from tagsetc.cli.mappings import check_mapping
from tagsetc.cli.terminal import say, show, show_exactly
from tagsetc.common.errors import TagsetcError
from tagsetc.common.output import Output, draft_output
from tagsetc.common.wording import counted, listing, table_lines

if TYPE_CHECKING:
    from tagsetc.corpus.reading.options import ReadOptions

_pages = click.option(
    "--pages", metavar="DIR", help="A folder of Markdown pages to add to the site, such as guidelines."
)


@click.command()
@within.optional_spec
@strict
def check(spec: str | None, strict: bool) -> int:
    """Report every mistake in a spec."""
    from tagsetc.compiler.lint import check

    spec = within.spec_of(spec)
    if spec.endswith(".mapping"):
        return int(click.get_current_context().invoke(check_mapping, mapping=spec, strict=strict))
    found = check(spec)
    return report_diagnostics(
        found.diagnostics, spec, counted(found.tagset.size, "tag") if found.tagset else "", is_strict=strict
    )


@click.command()
@within.optional_spec
@click.option(
    "--where",
    metavar="COND",
    type=shared.typed_text,
    help="Only the tags that meet a condition, such as 'POS = N, GETAL != ev'.",
)
@click.option("--count", is_flag=True, help="Print only the number of tags.")
@click.option("--notation", metavar="NAME", help="Write the tags in this notation.")
@click.option("--features", is_flag=True, help="Add a tab and the features, as A=v|B=w.")
def tags(spec: str | None, where: str | None, count: bool, notation: str | None, features: bool) -> None:
    """List the tags of a spec, one on each line."""
    from tagsetc.inquiry.listing import count_tags, list_tags

    spec = within.spec_of(spec)
    if count:
        return show(str(count_tags(spec, where)))
    lines = list_tags(spec, where, notation, features=features)
    while some := list(islice(lines, 5000)):
        show_exactly("\n".join(some) + "\n")
    return None


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("spec", metavar="[SPEC]", type=shared.typed_text)
@click.argument("subject", metavar="TAG", type=shared.typed_text, nargs=-1)
def explain(spec: str, subject: tuple[str, ...]) -> int:
    """Say what a tag means, or what is wrong with it.

    TAG may also be an id, the label of a rule (I02), an attribute, or the start of a tag: 'N(soort,'.
    """
    from tagsetc.inquiry.explain import explain

    explanation = explain(spec, " ".join(subject)) if subject else explain(within.spec_of(None), spec)
    show(explanation.text)
    return int(explanation.diagnosis is not None)


@click.command()
@within.optional_spec
@click.option("--output", "-o", metavar="DIR", help="The folder to write in. In a project: generated.")
@shared.corpora
@shared.own_mappings
@_pages
@click.option("--no-site", is_flag=True, help="Write only the text files.")
@shared.force
@shared.reading
def build(spec: str | None, output: str | None, no_site: bool, force: bool, **inputs: Any) -> None:
    """Write the inventory, validators, mapping tables and site."""
    from tagsetc.common import limits
    from tagsetc.compiler.driver import load
    from tagsetc.project.settings import GENERATED
    from tagsetc.publishing.building import Inputs, build

    output = within.output_or(output, spec, GENERATED)
    spec, inputs = within.site_inputs(spec, inputs)
    tagset = load(spec)
    names = build(tagset, output, Inputs(**inputs), site=not no_site, force=force)
    if "tags.tsv" not in names:
        say(f"The tags are more than {limits.BUILT_TAGS:,}, so the files that list them are left out.")
    tops = dict.fromkeys("".join(name.partition("/")[:2]) for name in names)
    say(f"{tagset.name}: {counted(tagset.size, 'tag')}. Wrote {listing(tops)} in {output}.")
    if not no_site:
        say(f"The manual opens at {Path(output, 'site', 'index.html')}")


@click.command()
@within.optional_spec
@click.option("--output", "-o", metavar="DIR", help="The folder to write in. In a project: site.")
@shared.corpora
@shared.own_mappings
@_pages
@click.option("--serve", is_flag=True, help="Show the site on this machine, and renew it whenever you save.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="The port for --serve.",
)
@shared.force
@shared.reading
def site(spec: str | None, output: str | None, serve: bool, port: int, force: bool, **inputs: Any) -> None:
    """Write the manual of a tagset as a web site."""
    from tagsetc.compiler.layers import find_source
    from tagsetc.publishing.building import Inputs, build_site
    from tagsetc.publishing.preview import Preview

    output = output if spec else within.output_or(output, spec, "site")
    spec, inputs = within.site_inputs(spec, inputs)
    if not serve and output is None:
        raise click.UsageError("Name a folder with -o, or preview the site with --serve.")
    if not serve:
        return say(f"The manual opens at {build_site(spec, str(output), Inputs(**inputs), force=force)}")
    if not Path(spec).is_file():
        find_source(spec)
    preview = Preview(spec, Inputs(**inputs), port)
    say(f"Serving at {preview.url} until you press Ctrl-C.")
    return preview.run(lambda mistakes: say(mistakes or "Built."))


@click.command()
@click.argument("old")
@click.argument("new")
@shared.corpora
@click.option("--mapping", "-o", "mapping", metavar="FILE", help="Write the mapping that migrates a corpus to NEW.")
@shared.force
@shared.reading
def diff(
    old: str, new: str, corpora: tuple[str, ...], mapping: str | None, force: bool, options: "ReadOptions"
) -> None:
    """Show what a revision of a spec changes."""
    from tagsetc.compiler.driver import load
    from tagsetc.corpus.counting import count_corpus
    from tagsetc.inquiry.revision import compare
    from tagsetc.mapping.migration import migration, n_undecided

    draft = (
        draft_output(mapping, ".mapping", shared.inputs(*corpora, specs=[old, new]), force=force) if mapping else None
    )
    revision = compare(old, new, count_corpus(corpora, load(old), options).counts if corpora else None)
    show(revision.text())
    if revision.n_illegal:
        say(f"Not counted: {counted(revision.n_illegal, 'token')} whose tag is illegal in {revision.old.name} too.")
    if draft:
        draft.write_text(text := migration(revision, draft.path))
        n_open = n_undecided(text)
        say(
            f"Wrote {mapping}. Decide the {counted(n_open, 'case')} marked DECIDE in it."
            if n_open
            else f"Wrote {mapping}."
        )


@click.command()
@shared.paths
@click.option("--output", "-o", metavar="SPEC", default="-", help="The .tagset file to write.")
@click.option("--general", is_flag=True, help="Only the rules, which also allow tags that did not occur.")
@shared.force
@shared.reading
def infer(paths: tuple[str, ...], output: str, general: bool, force: bool, options: "ReadOptions") -> None:
    """Draft a spec from a corpus or a list of tags.

    --notation overrides the notation that is found: plain, positions, or a pattern such as head:value:value, with any
    settings after it.
    """
    from tagsetc.inference.corpora import infer

    target = draft_output(output, ".tagset", shared.inputs(*paths), force=force)
    draft = infer(paths, options, general=general)
    target.write_text(draft.text)
    say("\n".join([*draft.findings, f"Drafted a spec from {counted(draft.n_tags, 'tag')}."]))


@click.command()
@click.argument("files", metavar="SPEC...", nargs=-1, required=True)
@click.option("--check", "only_check", is_flag=True, help="Change nothing, and exit with 1 if a file would change.")
def fmt(files: tuple[str, ...], only_check: bool) -> int:
    """Tidy the layout of specs and mappings, in place."""
    from tagsetc.compiler.layers import MAPPING_SUFFIX, SUFFIX, find_source
    from tagsetc.syntax.formatter import format_source

    n_changed = 0
    for file in files:
        source = find_source(file, None, MAPPING_SUFFIX if file.lower().endswith(MAPPING_SUFFIX) else SUFFIX)
        if (text := format_source(source)) == source.text:
            continue
        n_changed += 1
        if not only_check and not file.endswith((SUFFIX, MAPPING_SUFFIX)):
            raise TagsetcError(f"{file} is bundled; format a copy of it")
        if not only_check:
            Output(file, force=True).write_text(
                text.replace("\n", "\r\n") if b"\r\n" in Path(file).read_bytes() else text
            )
        say(f"{file} {'would change' if only_check else 'is tidied'}.")
    return int(only_check and n_changed > 0)


@click.command()
@click.option("--stdio", is_flag=True, hidden=True)
def lsp(stdio: bool) -> None:
    """Run the language server, for an editor."""
    from tagsetc.common.extras import require_extra

    require_extra("lsp", "the language server")
    from tagsetc.lsp.server import server

    server.start_io()


@click.command()
@click.option("-o", "--output", default="tagset.vsix", show_default=True, metavar="FILE", help="The file to write.")
@shared.force
def vscode(output: str, force: bool) -> None:
    """Write the extension for VS Code."""
    from tagsetc.lsp.extension import vscode_extension

    with Output(output, force=force).open() as stream:
        stream.write(vscode_extension())
    say(f"Wrote {output}. In VS Code, open Extensions, and choose 'Install from VSIX' in its menu.")


@click.command()
def specs() -> None:
    """List the bundled specs."""
    from tagsetc.compiler.driver import load
    from tagsetc.compiler.layers import bundled_folder, bundled_specs

    tagsets = map(load, bundled_specs())
    show("\n".join(table_lines((one.name, counted(one.size, "tag"), one.title) for one in tagsets)))
    say(f"Their files are in {bundled_folder()}")


COMMANDS = [check, tags, explain, build, site, diff, infer, fmt, lsp, vscode, specs]
