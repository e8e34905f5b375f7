"""What a revision of the spec does to the corpora: the open cases, a preview, and the change itself."""

from starlette.requests import Request
from starlette.responses import Response

from tagsetc.common.errors import InputError
from tagsetc.common.output import Output
from tagsetc.common.wording import counted
from tagsetc.mapping.migration import decided, open_cases
from tagsetc.project.migrating import migrate
from tagsetc.project.versions import DRAFT
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.questions import question
from tagsetc.workbench.views.common import form_of, in_words, page, project_of, redirect, route


async def preview(bench: Bench, _: Request) -> Response:
    project, has_draft = project_of(bench), (bench.root / DRAFT).exists()
    try:
        result = migrate(project)
    except InputError as error:
        if not has_draft:
            raise
        return page(bench, "migration", misfit=in_words(error), tab="spec")
    old = project.kept_spec.earlier(project.tagset)
    questions = [question(project, old, case) for case in open_cases(result.draft) if old]
    return page(bench, "migration", misfit="", result=result, questions=questions, has_draft=has_draft, tab="spec")


async def decide(bench: Bench, request: Request) -> Response:
    form, draft = await form_of(request), migrate(project_of(bench)).draft
    if draft:
        choices = [form.get(f"case{number}", "") for number in range(len(open_cases(draft)))]
        Output(bench.root / DRAFT, force=True).write_text(decided(draft, choices))
    return redirect("/migrate")


async def start_again(bench: Bench, _: Request) -> Response:
    (bench.root / DRAFT).unlink(missing_ok=True)
    return redirect("/migrate")


async def run(bench: Bench, _: Request) -> Response:
    result = migrate(project_of(bench), write=True)
    if result.n_undecided:
        return redirect("/migrate")
    bench.notify(f"Retagged {counted(sum(result.changes.values()), 'token')}. Undo takes that back.")
    return redirect("/")


ROUTES = [
    route("/migrate", preview),
    route("/migrate", run, "POST"),
    route("/migrate/decide", decide, "POST"),
    route("/migrate/again", start_again, "POST"),
]
