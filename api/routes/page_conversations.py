"""What the page needs to hold a conversation: its turns, their progress and their answers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import HTMLResponse

from advisor.domain.answer import Answer
from advisor.domain.thread import Turn
from advisor.errors import NotFoundError
from advisor.reports import html
from advisor.reports.origin import quotes_behind
from advisor.reports.prose import to_html, unfinished_to_html
from advisor.settings import SAO_PAULO
from advisor.store.records import Store
from advisor.store.threads import ASSISTANT_RUN
from api.errors import EXPECTED
from api.fields import Body, Id, Name, Question
from api.page_files import HEADERS
from api.service import Served, Service

router = APIRouter(prefix="/ui")

# The page takes a longer silence for a lost connection.
PULSE_SECONDS = 5

Json = dict[str, Any]


class NewTurn(Body):
    agent: Name
    thread_id: Name
    question: Question


@router.get("/conversations/{id}")
def conversation(id: Id, service: Served) -> Json:
    """`id` is that of a thread, or of any run in it."""
    store = service.store
    request = store.request(id)
    own = store.threads.turn((request and request.within_turn) or id)
    thread_id = own.thread_id if own else id
    turns = store.threads.since(thread_id)
    shown = [{"id": t.run_id, "question": t.message, "is_open": t.is_open} for t in turns]
    # A thread that is named after an analysis goes on from it.
    if first := store.analysis(thread_id):
        shown.insert(
            0, {"id": first.id, "question": first.question, "is_open": not first.has_ended}
        )
    if not shown:
        raise NotFoundError("Não existe essa conversa ou resposta.")
    return {
        "thread": thread_id,
        "turns": shown,
        "focus": own.run_id if own else first and first.id,
        "options": _options(turns[-1] if turns else thread_id, store),
    }


def _options(run: Turn | str, store: Store) -> Json:
    """What a run was asked with, as the page's form holds it."""
    id = run if isinstance(run, str) else run.run_id
    request, analysis = store.request(id), store.analysis(id)
    if not (request and analysis and analysis.created_at):
        return {"agent": run.details.get("workflow_id", "")} if isinstance(run, Turn) else {}
    is_dated = request.as_of != analysis.created_at.astimezone(SAO_PAULO).date()
    return {
        "agent": "",
        "source": request.source or "",
        "book": request.book or "",
        "as_of": str(request.as_of) if is_dated else "",
    }


@router.post("/turns")
async def start_turn(asked: NewTurn, service: Served) -> Json:
    start = service.turns.start(asked.agent, asked.thread_id, asked.question, None, streams=True)
    return {"id": await start}


@router.post("/turns/{id}/cancel", status_code=204)
async def cancel_turn(id: Id, service: Served) -> None:
    await service.turns.cancel(id)


@router.websocket("/runs/{id}")
async def follow(socket: WebSocket, id: Id, service: Served) -> None:
    """A run's progress from its start, then `ended`.

    A browser allows few HTTP connections to one server, and a socket takes none of them.
    """

    async def send_progress() -> None:
        with suppress(*EXPECTED, WebSocketDisconnect, RuntimeError):
            with suppress(NotFoundError):
                async for message in _progress(id, service):
                    await socket.send_json(message)
            await socket.send_json({"phase": "ended"})

    await socket.accept()
    tasks = [asyncio.create_task(send_progress()), asyncio.create_task(socket.receive())]
    try:
        with suppress(WebSocketDisconnect, RuntimeError):
            while not (
                await asyncio.wait(tasks, timeout=PULSE_SECONDS, return_when="FIRST_COMPLETED")
            )[0]:
                await socket.send_json({})
            await socket.close()
    finally:
        for task in tasks:
            task.cancel()


async def _progress(id: str, service: Service) -> AsyncIterator[Json]:
    if not id.startswith(ASSISTANT_RUN):
        async for _, event in service.runs.events(id):
            if event.phase != "complete":
                yield event.model_dump(mode="json")
        return
    text = ""
    async for frame in service.turns.frames(id):
        if frame.kind == "analysis":
            async for message in _progress(frame.text, service):
                yield message
        elif frame.kind == "stage":
            yield {"phase": "stage", "data": {"name": frame.text}}
        else:
            text = text + frame.text if frame.kind == "token" else ""
            shown = await asyncio.to_thread(unfinished_to_html, text)
            yield {"phase": "text", "data": {"html": shown}}


@router.get("/answers/{id}")
def answer(id: Id, service: Served) -> Response:
    """Of a run that has ended: an analysis, or a stored agent's turn."""
    store = service.store
    turn = store.threads.turn(id) if id.startswith(ASSISTANT_RUN) else None
    if turn and not turn.details.get("analysis_id"):
        reply = turn.reply and to_html(Answer(markdown=turn.reply))
        fragment = html.reply_fragment(turn, reply, _options(turn, store))
    else:
        analysis = store.existing(turn.details["analysis_id"] if turn else id)
        runs = f"{service.web_ui}/namespaces/{service.client.namespace}/workflows"
        run_url = service.web_ui and f"{runs}/{analysis.id}"
        fragment = html.answer_fragment(analysis, run_url, _options(turn or id, store))
    return HTMLResponse(fragment, headers=HEADERS)


@router.get("/analyses/{id}/facts/{fact_id}")
def origin(id: Id, fact_id: Id, service: Served) -> Response:
    found = service.store.existing(id).answer
    fact = next((fact for fact in found.facts if fact.id == fact_id), None) if found else None
    if not (found and fact):
        raise NotFoundError("Essa resposta não tem esse número.")
    quotes = quotes_behind(fact, found, service.store)
    return HTMLResponse(html.origin_fragment(fact, quotes), headers=HEADERS)
