"""A stored workflow, in the format of agent-service-toolkit's fork, and the messages of a turn."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel

from advisor.domain.analysis import Usage
from advisor.domain.run import RunSettings

MAX_NODES = 20
Word = Annotated[str, StringConstraints(min_length=1, max_length=128, pattern=r"^[^\x00]*$")]
Prose = Annotated[str, StringConstraints(max_length=50_000, pattern=r"^[^\x00]*$")]


class Camel(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
    )


class PromptConfig(Camel, extra="forbid"):
    system: Prose = ""
    variables: list[Word] | dict[Word, Prose] = []
    """A list only documents the prompt; a mapping adds `@name` values of its own."""


class LlmConfig(Camel, extra="forbid"):
    provider: Word | None = None
    model: Word | None = None
    temperature: float | None = Field(None, ge=0, le=2)


class Memory(Camel, extra="forbid"):
    type: Literal["buffer"] = "buffer"
    token_limit: int | None = Field(16_000, ge=1)
    message_limit: int | None = Field(None, ge=1, le=1_000_000)


class NodeConfig(Camel, extra="forbid"):
    prompt: PromptConfig = PromptConfig()
    llm: LlmConfig = LlmConfig()
    memory: Memory = Memory()
    tools: list[Any] = []


class Position(Camel):
    x: float = 0
    y: float = 0


class Node(Camel):
    id: Word
    type: Word = "agent"
    name: Prose = ""
    position: Position = Position()
    config: dict[str, Any] | None = {}
    """A NodeConfig in an `agent` or `analysis` node; unused in the others."""


class Edge(Camel):
    id: Word | None = None
    source: Word
    target: Word


class Graph(Camel):
    nodes: list[Node] = Field([], max_length=MAX_NODES)
    edges: list[Edge] = Field([], max_length=MAX_NODES)


class Assistant(Camel):
    id: str
    name: str
    description: str | None = None
    flow_data: Graph
    is_active: bool = True
    created_at: datetime
    updated_at: datetime


class Stage(BaseModel):
    """A node that does something, as one turn runs it."""

    name: str
    kind: Literal["agent", "analysis"]
    model: str | None
    """None leaves an analysis to the server's models."""
    config: NodeConfig


class TurnRequest(BaseModel):
    """The record is frozen here, so an edit changes only later turns."""

    id: str
    thread_id: str
    workflow_id: str
    message: str
    stages: list[Stage]
    streams: bool
    settings: RunSettings


class StageCall(BaseModel):
    turn_id: str
    thread_id: str
    number: int
    stage: Stage
    text: str
    """The user's message, or the output of the stage before."""
    streams: bool
    settings: RunSettings
    now: datetime


class Said(BaseModel):
    """A stage's output."""

    text: str
    attempt: int = 0
    usage: Usage = Usage()
    details: dict[str, Any] = {}


class Tokens(BaseModel):
    """A batch of a reply. With its attempt and offset, one that comes twice or late is known."""

    attempt: int
    offset: int
    text: str


class Frame(BaseModel):
    """What a client of a turn is told. An `analysis` frame's text is the id of the child run."""

    kind: Literal["stage", "token", "reset", "analysis"]
    text: str = ""


class TurnEnding(BaseModel):
    turn_id: str
    reply: str | None
    details: dict[str, Any]
    usage: Usage
