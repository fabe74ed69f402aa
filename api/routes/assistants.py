"""Assistants, which the wire calls "workflows": create, read, update and delete."""

import json
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from advisor.assistants.stages import stages_of
from advisor.domain.assistant import Assistant, Camel, Graph, Prose, Word
from advisor.errors import BadInputError
from api.fields import Id, edits
from api.service import Served, Service

router = APIRouter(prefix="/workflows", tags=["stored workflows"])

_EXAMPLE = {
    "nodes": [{"id": "a", "type": "analysis", "config": {"prompt": {"system": "Seja breve."}}}]
}


class NewAssistant(Camel):
    name: Word = Field(examples=["Boletim"])
    description: Prose | None = None
    flow_data: Graph = Field(examples=[_EXAMPLE])
    is_active: bool = True


class AssistantChanges(Camel):
    name: Word | None = None
    description: Prose | None = None
    flow_data: Graph | None = None
    is_active: bool | None = None


@router.post("", status_code=201)
def create_workflow(new: NewAssistant, service: Served) -> Assistant:
    """Refuses an unknown model or node type, and edges that are not one path."""
    return service.store.assistants.create(_checked(dict(new), service))


@router.get("")
def list_workflows(service: Served) -> list[Assistant]:
    return service.store.assistants.all()


@router.get("/{id}")
def read_workflow(id: Id, service: Served) -> Assistant:
    return service.store.assistants.get(id)


@router.patch("/{id}")
def update_workflow(id: Id, changes: AssistantChanges, service: Served) -> Assistant:
    """The next turn uses the new record."""
    return service.store.assistants.update(id, _checked(edits(changes, "description"), service))


@router.delete("/{id}", status_code=204)
def delete_workflow(id: Id, service: Served) -> None:
    """Its threads stay."""
    service.store.assistants.delete(id)


def _checked(fields: dict[str, Any], service: Service) -> dict[str, Any]:
    if graph := fields.get("flow_data"):
        stages_of(graph, service.settings)
        try:
            return fields | {"flow_data": json.loads(graph.model_dump_json())}
        except ValueError as error:
            raise BadInputError("flowData tem texto ilegível ou níveis demais.") from error
    return fields
