"""Messages and stream lines, in the formats of agent-service-toolkit."""

import json
from collections.abc import Iterator
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints

from advisor.domain.analysis import Event
from advisor.domain.thread import Turn
from api.fields import TEXT, Name

MAX_MESSAGE_LENGTH = 100_000
DONE = "data: [DONE]\n\n"


class AgentConfig(BaseModel):
    workflow_id: Name | None = Field(None, description="Required by `workflow-agent`.")
    as_of: date | None = Field(None, description="For `forex-advisor`.")
    source: Name | None = Field(None, description="For `forex-advisor`.")


class UserInput(BaseModel):
    message: Annotated[
        str, StringConstraints(min_length=1, max_length=MAX_MESSAGE_LENGTH, pattern=TEXT)
    ] = Field(examples=["Quanto o dólar subiu em 2024?"])
    thread_id: Name | None = Field(
        None, description="By default a new one; see `response_metadata`."
    )
    user_id: Name | None = Field(None, description="Accepted, and not used.")
    model: Name | None = Field(None, description="For every role, or each node that names none.")
    agent_config: AgentConfig | None = None


class StreamInput(UserInput):
    stream_tokens: bool = True


class ChatMessage(BaseModel):
    type: Literal["human", "ai", "tool", "custom"]
    content: str
    tool_calls: list[dict[str, Any]] = []
    tool_call_id: str | None = None
    run_id: str | None = None
    response_metadata: dict[str, Any] = {}
    custom_data: dict[str, Any] = {}


def reply_of(turn: Turn) -> ChatMessage:
    metadata = {"thread_id": turn.thread_id, **turn.details}
    return ChatMessage(
        type="ai", content=turn.reply or "", run_id=turn.run_id, response_metadata=metadata
    )


def messages_of(turn: Turn) -> Iterator[ChatMessage]:
    yield ChatMessage(type="human", content=turn.message, run_id=turn.run_id)
    if turn.reply:
        yield reply_of(turn)


def line(kind: Literal["token", "message", "error"], content: str | ChatMessage) -> str:
    fields = content if isinstance(content, str) else content.model_dump(mode="json")
    return f"data: {json.dumps({'type': kind, 'content': fields})}\n\n"


def custom(name: str, run_id: str, data: dict[str, Any], result: str | None = None) -> str:
    state = "complete" if result else "running"
    task = {"name": name, "run_id": run_id, "state": state, "result": result, "data": data}
    return line("message", ChatMessage(type="custom", content="", run_id=run_id, custom_data=task))


def progress(event: Event, analysis_id: str) -> str:
    result = None
    if event.phase == "complete":
        result = "error" if event.data["status"] in ("failed", "cancelled") else "success"
    return custom(event.phase, analysis_id, event.data, result)
