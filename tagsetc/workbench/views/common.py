"""What all pages do alike."""

import json
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from tagsetc.common import limits, progress
from tagsetc.common.errors import InputError, LimitError, SpecError, TagsetcError
from tagsetc.common.pages import render
from tagsetc.corpus.addresses import Address
from tagsetc.project.corpora import Token
from tagsetc.project.project import Project
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.describing import manual_url, meaning_of

Form = ImmutableMultiDict[str, str]
View = Callable[[Bench, Request], Awaitable[Response]]


class NoProjectError(TagsetcError):
    """The page needs a project, and there is none that opens."""


def project_of(bench: Bench) -> Project:
    if bench.project is None:
        raise NoProjectError(bench.trouble)
    return bench.project


def fragment(bench: Bench, template: str, **values: Any) -> str:
    meaning = partial(meaning_of, bench.project.tagset) if bench.project else None
    functions = {"meaning": meaning, "url": url, "manual_url": manual_url, "token_text": token_text}
    return render(f"workbench/{template}.html", bench=bench, **functions, **values)


def page(
    bench: Bench, template: str, *, status: int = 200, waits: bool = False, tab: str = "", **values: Any
) -> Response:
    """One that `waits` for work in the background is shown anew when any has ended. It may be under another's `tab`."""
    return HTMLResponse(fragment(bench, template, page=template, waits=waits, tab=tab, **values), status)


def url(path: str, **query: object) -> str:
    return f"{path}?{urlencode({key: value for key, value in query.items() if value})}".rstrip("?")


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def back(request: Request) -> Response:
    """To the page that a form was on."""
    referer, own = request.headers.get("referer", ""), str(request.base_url)
    return redirect(referer if referer.startswith(own) else "/")


async def body_of(request: Request, most: int = 4 * limits.SPEC_BYTES) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise LimitError(f"this is more than the limit of {most:,} bytes")
    return bytes(body)


async def form_of(request: Request) -> Form:
    return ImmutableMultiDict(parse_qsl((await body_of(request)).decode(errors="replace"), keep_blank_values=True))


def number_in(form: Form, name: str) -> int:
    text = form.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 15 else 0


def token_text(token: Token) -> str:
    """How a form names a token, as it was shown."""
    return json.dumps([*token.address, token.tag, token.lemma], ensure_ascii=False)


def token_from(text: str) -> Token:
    try:
        match json.loads(text):
            case [str(file), str(sentence), int(offset), str(word), str(tag), str(lemma)]:
                return Token(Address(file, sentence, offset, word), tag, lemma)
    except ValueError:
        pass
    raise InputError("this is not the address of a token")


def in_words(error: InputError) -> str:
    """A mistake in a condition, without its place."""
    diagnostics = error.diagnostics if isinstance(error, SpecError) else ()
    return "; ".join(filter(None, (part for one in diagnostics for part in (one.message, one.hint)))) or str(error)


def route(path: str, view: View, method: str = "GET", *, is_work: bool = True) -> Route:
    """An error is shown in words: on the page that the form was on, or on a page of its own. What `is_work` puts off
    the saving of the files."""

    async def endpoint(request: Request) -> Response:
        bench: Bench = request.app.state.bench
        if is_work:
            bench.last_used = time.monotonic()
        with progress.listening(bench.notify):
            try:
                bench.follow_settings()
                return await view(bench, request)
            except NoProjectError:
                return redirect("/")
            except (TagsetcError, OSError) as error:
                message = str(error)[:1].upper() + str(error)[1:] if " " in str(error).partition(":")[0] else str(error)
        if request.headers.get("x-requested-with"):
            return Response(message, 400, media_type="text/plain")
        if method == "GET":
            return page(bench, "trouble", status=400, message=message, missing=())
        bench.notify(message)
        return back(request)

    return Route(path, endpoint, methods=[method])
