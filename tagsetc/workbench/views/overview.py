"""Where the project stands."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from tagsetc.project.status import project_status
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.views import problems, start, trouble
from tagsetc.workbench.views.common import back, page, project_of, route

_MOST_FILES, _MOST_ROUNDS = 30, 12


async def overview(bench: Bench, request: Request) -> Response:
    if bench.trouble:
        return trouble.trouble(bench)
    if bench.project is None:
        return await start.start(bench, request)
    status, job = project_status(bench.project), problems.validation(bench)
    files, rounds = status.files[:_MOST_FILES], status.rounds[-_MOST_ROUNDS:]
    return page(bench, "overview", waits=job.is_running, status_=status, files=files, rounds=rounds, job=job)


async def pulse(bench: Bench, _: Request) -> Response:
    return PlainTextResponse(str(bench.n_results))


async def undo(bench: Bench, request: Request) -> Response:
    decision = project_of(bench).undo()
    bench.notify(f"Took back {decision.summary}." if decision else "There is nothing to take back.")
    return back(request)


async def redo(bench: Bench, request: Request) -> Response:
    decision = project_of(bench).redo()
    bench.notify(f"Made again {decision.summary}." if decision else "There is nothing to make again.")
    return back(request)


ROUTES = [
    route("/", overview),
    route("/pulse", pulse, is_work=False),
    route("/undo", undo, "POST"),
    route("/redo", redo, "POST"),
]
