"""The live manual, and writing it with the generated files."""

from starlette.requests import Request
from starlette.responses import Response

from tagsetc.common.paths import relative
from tagsetc.common.wording import counted
from tagsetc.project.settings import GENERATED, Settings
from tagsetc.publishing.building import Inputs, build
from tagsetc.publishing.preview import LiveSite, built_site
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.views.common import NoProjectError, page, project_of, redirect, route


def _inputs(settings: Settings) -> Inputs:
    return Inputs(settings.checked_paths, settings.options, settings.mappings, settings.pages)


async def about(bench: Bench, _: Request) -> Response:
    tagset = project_of(bench).tagset
    heads = [(tagset.attributes[name].values[value], tags) for (name, value), tags in tagset.parts_of_speech]
    return page(bench, "manual", tagset=tagset, heads=heads, folder=GENERATED)


async def live(bench: Bench, request: Request) -> Response:
    if (settings := bench.settings) is None:
        raise NoProjectError
    async with bench.site_lock:
        site = bench.site = bench.site or LiveSite(settings.spec, _inputs(settings))
        if site.is_outdated:
            site.take(site.stamps(), *await bench.checker.run(built_site, site.spec, site.inputs))
    return site.response(request.path_params["name"], "/manual/")


async def write(bench: Bench, _: Request) -> Response:
    project, folder = project_of(bench), relative(bench.root / GENERATED)
    bench.save()
    names = await bench.checker.run(build, project.tagset, folder, _inputs(project.settings))
    bench.notify(
        f"Wrote {counted(len(names), 'file')} in {GENERATED}. The manual opens at {GENERATED}/site/index.html."
    )
    return redirect("/publish")


ROUTES = [route("/publish", about), route("/publish", write, "POST"), route("/manual/{name:path}", live, is_work=False)]
