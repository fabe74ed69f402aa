"""The WebSocket chat. A session is a thread, and each message an analysis on it."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ValidationError

from advisor.errors import NotFoundError
from advisor.store.threads import ASSISTANT_RUN
from api.errors import EXPECTED, explained, invalid
from api.fields import Id, Question
from api.service import Served, Service

router = APIRouter()

EVENT_ID = r"^\w{1,64}:\d{1,9}$"


class Message(BaseModel):
    message: Question


@router.websocket("/ws/chat/{session_id}")
async def chat(
    socket: WebSocket,
    session_id: Id,
    service: Served,
    last_event_id: Annotated[str | None, Query(pattern=EVENT_ID)] = None,
) -> None:
    """With `last_event_id`, it first sends what came after that frame on the thread."""
    await socket.accept()
    session = _Session(socket, session_id, service)
    if last_event_id:
        await session.catch_up(last_event_id)
    sender = asyncio.create_task(session.send_in_order())
    try:
        while (frame := await socket.receive())["type"] != "websocket.disconnect":
            await session.take(frame.get("text") or frame.get("bytes") or "")
    finally:
        sender.cancel()


class _Session:
    def __init__(self, socket: WebSocket, thread_id: str, service: Service) -> None:
        self._socket, self._thread_id, self._service = socket, thread_id, service
        # Each analysis still to relay, with the number of its events already seen.
        self._pending: asyncio.Queue[tuple[str, int]] = asyncio.Queue()

    async def catch_up(self, last_event_id: str) -> None:
        analysis_id, _, seen = last_event_id.partition(":")
        threads = self._service.store.threads
        last = await asyncio.to_thread(threads.turn, analysis_id)
        if not last or last.thread_id != self._thread_id:
            await self._fail(NotFoundError("Esse last_event_id não é desta conversa."))
            return
        for turn in await asyncio.to_thread(threads.since, self._thread_id, last.number):
            if not turn.run_id.startswith(ASSISTANT_RUN):
                after = int(seen) if turn.number == last.number else 0
                self._pending.put_nowait((turn.run_id, after))

    async def take(self, frame: str | bytes) -> None:
        try:
            message = Message.model_validate_json(frame).message
            request = self._service.settings.request(message, thread_id=self._thread_id)
            self._pending.put_nowait(((await self._service.runs.start(request)).id, 0))
        except ValidationError as error:
            await self._send(type="error", message=invalid(error.errors()))
        except EXPECTED as error:
            await self._fail(error)

    async def send_in_order(self) -> None:
        while True:
            try:
                await self._relay(*await self._pending.get())
            except EXPECTED as error:
                await self._fail(error)

    async def _relay(self, analysis_id: str, seen: int) -> None:
        runs, last = self._service.runs, 0
        async for last, event in runs.events(analysis_id):
            if last > seen:
                frame = {"analysis_id": analysis_id, "event_id": f"{analysis_id}:{last}"}
                await self._send(type="agent_progress", **event.model_dump(mode="json"), **frame)
        if last + 1 > seen:
            analysis = await runs.stored(analysis_id)
            frame = {"analysis_id": analysis_id, "event_id": f"{analysis_id}:{last + 1}"}
            if analysis.answer:
                ending = {"status": analysis.status, "choices": analysis.choices}
                await self._send(type="done", content=analysis.reply, **ending, **frame)
            else:
                await self._send(type="error", message=analysis.reply, **frame)

    async def _fail(self, error: Exception) -> None:
        await self._send(type="error", message=explained(error)[1])

    async def _send(self, **frame: object) -> None:
        # The receiving side notices the disconnection, and ends the session.
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._socket.send_json(frame)
