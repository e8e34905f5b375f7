"""The page for correcting. Its keys come in order over one WebSocket, and each is answered with the new content."""

import time
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from tagsetc.common import progress
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.correcting.keys import Keyboard
from tagsetc.workbench.views.common import NoProjectError, form_of, fragment, page, redirect, route, token_from

# The codes with which a tab is told that another has taken over, or that the project no longer opens.
_TAKEN_OVER, _NO_PROJECT = 4000, 4001
# The page sends this while no key is pressed, to see what has changed.
_NO_KEY = ""


def desk_html(bench: Bench, keyboard: Keyboard) -> str:
    desk, corpora = keyboard.desk, keyboard.desk.project.corpora
    desk.message = " ".join(filter(None, [desk.message, *bench.take_notices()]))
    values: dict[str, object] = {"place": None, "before": "", "after": ""}
    if desk.tokens:
        neighbours = (corpora.sentence_words(desk.sentence + step, desk.tokens[0].address.file) for step in (-1, 1))
        values = {
            "place": corpora.text.place(desk.first_row + desk.cursor),
            "before": next(neighbours),
            "after": next(neighbours),
        }
    return fragment(bench, "desk", desk=desk, keyboard=keyboard, corpora=corpora, **values)


async def correct(bench: Bench, request: Request) -> Response:
    if (desk := bench.desk) is None:
        raise NoProjectError
    desk.project.store.refresh()
    desk.follow_files()
    if token := request.query_params.get("token"):
        desk.go_to(token_from(token).address)
        return redirect("/correct")
    return page(bench, "correct", desk=desk, content=desk_html(bench, Keyboard(desk)))


async def choose_order(bench: Bench, request: Request) -> Response:
    if desk := bench.desk:
        form, by_use = await form_of(request), desk.by_use
        desk.by_use, desk.keeps_tags = form.get("order") == "use", form.get("start") != "tagger"
        if desk.tokens:
            desk.forward() if desk.by_use and not by_use else desk.open(desk.sentence)
    return redirect("/correct")


async def keys(socket: WebSocket) -> None:
    bench: Bench = socket.app.state.bench
    await socket.accept()
    earlier, bench.socket, keyboard = bench.socket, socket, None
    with suppress(RuntimeError, WebSocketDisconnect):
        if earlier:
            await earlier.close(_TAKEN_OVER)
    with suppress(RuntimeError, WebSocketDisconnect), progress.listening(bench.notify):
        async for key in socket.iter_text():
            if bench.socket is not socket:
                break
            bench.follow_settings()
            if bench.desk is None:
                await socket.close(_NO_PROJECT)
                break
            keyboard = keyboard if keyboard and keyboard.desk is bench.desk else Keyboard(bench.desk)
            if key == _NO_KEY:
                keyboard.wait()
            else:
                bench.last_used = time.monotonic()
                keyboard.press(key)
            await socket.send_text(desk_html(bench, keyboard))
    if bench.socket is socket:
        bench.socket = None


ROUTES = [route("/correct", correct), route("/correct", choose_order, "POST"), WebSocketRoute("/keys", keys)]
