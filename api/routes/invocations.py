"""Messages to the advisor or to an assistant, through the routes of agent-service-toolkit."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from advisor.assistants.stages import known_model
from advisor.domain.run import BUILTIN
from advisor.domain.thread import Turn
from advisor.errors import BadInputError, NotFoundError, UnavailableError
from advisor.store.threads import ASSISTANT_RUN
from api import chat_messages as wire
from api.chat_messages import AgentConfig, ChatMessage, StreamInput, UserInput
from api.errors import EXPECTED, explained
from api.fields import Id, Name
from api.relay import while_connected
from api.service import Served, Service

router = APIRouter(tags=["agents"])

ADVISOR, ASSISTANT = "forex-advisor", "workflow-agent"
AGENTS = {
    ADVISOR: "Análise de câmbio em que todo número é calculado e verificado.",
    ASSISTANT: "O workflow guardado que agent_config.workflow_id indicar.",
}
STARS = "human-feedback-stars"
_STREAM = {"description": "`data:` lines", "content": {"text/event-stream": {}}}


class AgentInfo(BaseModel):
    key: str
    description: str


class Info(BaseModel):
    agents: list[AgentInfo]
    models: list[str]
    default_agent: str
    default_model: str


class HistoryInput(BaseModel):
    thread_id: Name


class History(BaseModel):
    messages: list[ChatMessage]


class Score(BaseModel):
    run_id: Name
    key: Name = Field(examples=[STARS])
    score: float = Field(allow_inf_nan=False, examples=[0.8])


class Recorded(BaseModel):
    status: Literal["success"] = "success"


@router.get("/info")
async def info(service: Served) -> Info:
    settings = service.settings
    return Info(
        agents=[AgentInfo(key=key, description=text) for key, text in AGENTS.items()],
        models=list(dict.fromkeys([settings.default_model, *settings.language_models, BUILTIN])),
        default_agent=ADVISOR,
        default_model=settings.default_model,
    )


@router.post("/invoke")
async def invoke_default(asked: UserInput, service: Served, http: Request) -> ChatMessage:
    return await invoke(ADVISOR, asked, service, http)


@router.post("/{agent}/invoke")
async def invoke(agent: Id, asked: UserInput, service: Served, http: Request) -> ChatMessage:
    """`response_metadata` has the `thread_id`, and whether the reply is `verified`."""
    run_id = await _start(agent, asked, service, streams=False)
    return wire.reply_of(await while_connected(http, _answered(run_id, service)))


@router.post("/stream", response_class=Response, responses={200: _STREAM})
async def stream_default(asked: StreamInput, service: Served) -> Response:
    return await stream(ADVISOR, asked, service)


@router.post("/{agent}/stream", response_class=Response, responses={200: _STREAM})
async def stream(agent: Id, asked: StreamInput, service: Served) -> Response:
    """Progress and tokens, then the reply. After a `custom` message named `reset`, start again."""
    run_id = await _start(agent, asked, service, streams=asked.stream_tokens)

    # No keep-alive comments: the toolkit's client stops at one.
    async def lines() -> AsyncIterator[str]:
        try:
            async for line in (_of_analysis if agent == ADVISOR else _of_turn)(run_id, service):
                yield line
            reply = wire.reply_of(await _answered(run_id, service))
            if agent == ADVISOR and asked.stream_tokens:
                yield wire.line("token", reply.content)
            yield wire.line("message", reply)
        except EXPECTED as error:
            yield wire.line("error", explained(error)[1])
        yield wire.DONE

    unbuffered = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(lines(), media_type="text/event-stream", headers=unbuffered)


@router.post("/history")
def history_default(asked: HistoryInput, service: Served) -> History:
    return history(ADVISOR, asked, service)


@router.post("/{agent}/history")
def history(agent: Id, asked: HistoryInput, service: Served) -> History:
    """The whole thread, whichever agents answered on it."""
    _check_agent(agent)
    turns = service.store.threads.since(asked.thread_id)
    return History(messages=[message for turn in turns for message in wire.messages_of(turn)])


@router.post("/feedback")
def give_score(given: Score, service: Served) -> Recorded:
    """With the key `human-feedback-stars`, a score up to 1 also rates the analysis."""
    store = service.store
    turn, analysis = store.threads.turn(given.run_id), store.analysis(given.run_id)
    if not (turn or analysis):
        raise NotFoundError(f"Não existe a execução {given.run_id}.")
    store.threads.score(given.run_id, given.key, given.score)
    rated = given.run_id if analysis else turn.details.get("analysis_id") if turn else None
    if rated and given.key == STARS and 0 <= given.score <= 1:
        store.rate(rated, max(round(given.score * 5), 1))
    return Recorded()


def _check_agent(agent: str) -> None:
    if agent not in AGENTS:
        raise NotFoundError(f"Não existe o agente {agent}. Há: {', '.join(AGENTS)}.")


async def _start(agent: str, asked: UserInput, service: Service, *, streams: bool) -> str:
    _check_agent(agent)
    config, thread_id = asked.agent_config or AgentConfig(), asked.thread_id or str(uuid.uuid4())
    if agent == ASSISTANT:
        if not config.workflow_id:
            raise BadInputError("Falta agent_config.workflow_id.")
        if not asked.message.strip():
            raise BadInputError("A mensagem está vazia.")
        return await service.turns.start(
            config.workflow_id, thread_id, asked.message, asked.model, streams=streams
        )
    if config.workflow_id:
        raise BadInputError(f"workflow_id só vale nas rotas /{ASSISTANT}/…")
    request = service.settings.request(asked.message, config.as_of, config.source, thread_id)
    if asked.model:
        model = await asyncio.to_thread(known_model, asked.model, service.settings)
        request = request.with_model(model)
    return (await service.runs.start(request)).id


async def _answered(run_id: str, service: Service) -> Turn:
    if run_id.startswith(ASSISTANT_RUN):
        turn = await service.turns.finished(run_id)
        if not turn.reply:
            raise UnavailableError(turn.details["error"])
        return turn
    analysis = await service.runs.finished(await service.runs.stored(run_id))
    found = await asyncio.to_thread(service.store.threads.turn, run_id)
    if not (analysis.answer and found):
        raise UnavailableError(analysis.reply)
    return found


async def _of_analysis(analysis_id: str, service: Service) -> AsyncIterator[str]:
    async for _, event in service.runs.events(analysis_id):
        yield wire.progress(event, analysis_id)


async def _of_turn(run_id: str, service: Service) -> AsyncIterator[str]:
    async for frame in service.turns.frames(run_id):
        match frame.kind:
            case "token":
                yield wire.line("token", frame.text)
            case "reset":
                yield wire.custom("reset", run_id, {"reset": True})
            case "stage":
                yield wire.custom("node", run_id, {"node": frame.text})
            case "analysis":
                async for line in _of_analysis(frame.text, service):
                    yield line
