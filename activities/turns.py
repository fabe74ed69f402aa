"""The activities of a stored workflow's turn."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from temporalio import activity
from temporalio.service import RPCError

from activities import TOKENS
from activities.heartbeats import in_thread, with_heartbeats
from activities.waking import due_or_retry, end_and_wake
from advisor.assistants.turns import analysis_for, chat_for
from advisor.domain.assistant import Said, StageCall, Tokens, TurnEnding
from advisor.domain.run import Request
from advisor.errors import AdvisorError, ModelUnavailableError
from advisor.llm.model import TRUNCATED, Model
from advisor.settings import Settings
from advisor.store.records import Store

# Each batch is a signal, and so costs a few events of history.
BATCH_SECONDS = 0.2


class TurnActivities:
    def __init__(self, models: Callable[[str], Model], settings: Settings, store: Store) -> None:
        self._models, self._settings, self._store = models, settings, store

    @activity.defn
    async def is_turn_due(self, turn_id: str) -> bool:
        def look() -> bool:
            turn = self._store.threads.turn(turn_id)
            return not turn or self._store.threads.is_due(turn)

        return await in_thread(None, look)

    @activity.defn
    async def await_turn(self, turn_id: str) -> bool:
        """For runs begun under release 0.1.0."""
        return due_or_retry(await self.is_turn_due(turn_id) or None)

    @activity.defn
    async def chat(self, call: StageCall) -> Said:
        async with with_heartbeats(), _published(call.streams) as publish:
            assert call.stage.model
            # A first use imports the vendor's SDK.
            model = await asyncio.to_thread(self._models, call.stage.model)
            chat = await asyncio.to_thread(chat_for, call, self._store.threads)
            reply = await model.converse(chat, publish)
            is_cut = reply.problem == TRUNCATED
            if not reply.value or (reply.problem and not is_cut):
                raise ModelUnavailableError((reply.problem or "").partition(":")[0])
        details = {"verified": False, "model": call.stage.model, "truncated": is_cut}
        attempt = activity.info().attempt
        return Said(text=reply.value, attempt=attempt, usage=reply.usage, details=details)

    @activity.defn
    async def prepare_analysis(self, call: StageCall) -> Request:
        return await in_thread(None, analysis_for, call, self._store.threads, self._settings)

    @activity.defn
    async def record_analysis(self, request: Request) -> bool:
        return bool(await in_thread(None, self._store.create, request))

    @activity.defn
    async def read_analysis(self, analysis_id: str) -> Said:
        async with with_heartbeats():
            analysis = await asyncio.to_thread(self._store.analysis, analysis_id)
            if not (analysis and analysis.answer):
                raise AdvisorError((analysis and analysis.reason) or "A análise foi interrompida.")
            return Said(text=analysis.reply, details=analysis.reply_details)

    @activity.defn
    async def end_turn(self, ending: TurnEnding) -> bool:
        async with with_heartbeats():
            return await end_and_wake(activity.client(), self._store.threads, ending)


@asynccontextmanager
async def _published(wanted: bool) -> AsyncIterator[Callable[[str], None]]:
    """Sends text to the workflow as it comes. What is left unsent goes with the result."""
    pieces: list[str] = []
    arrived = asyncio.Event()

    def publish(text: str) -> None:
        pieces.append(text)
        arrived.set()

    async def send_batches() -> None:
        info, sent = activity.info(), 0
        handle = activity.client().get_workflow_handle(info.workflow_id or "")
        while await arrived.wait():
            arrived.clear()
            batch = Tokens(attempt=info.attempt, offset=sent, text="".join(pieces)[sent:])
            with suppress(RPCError):
                await handle.signal(TOKENS, batch)
                sent += len(batch.text)
            await asyncio.sleep(BATCH_SECONDS)

    sender = asyncio.create_task(send_batches() if wanted else asyncio.sleep(0))
    try:
        yield publish
    finally:
        sender.cancel()
