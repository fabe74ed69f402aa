"""What a tool declares. The planners, MCP, the docs and the common tests follow from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from advisor.domain.plan import Action
from advisor.toolkit.arguments import Arguments
from advisor.toolkit.outline import Outline
from advisor.toolkit.workbench import Workbench

A = TypeVar("A", bound=Arguments)


class Offer(NamedTuple):
    """A request as a choice. `understanding/requests.py` fills its fields from the query."""

    label: str
    question: str


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    title: str
    description: str
    """For the planner and the docs, in Portuguese."""
    arguments: type[A]
    run: Callable[[A, Workbench], None]
    """Records its facts and statements on the workbench."""
    sample: dict[str, Any]
    """A demanding call, on the dollar, as of 2025-06-18."""
    position: int
    """In an answer, a lower one comes first."""
    action: Action = "INDICATOR_CALC"
    stands_alone: bool = True
    """Its sample needs no live source, model or earlier step, so the common tests run it."""
    is_heavy: bool = False
    """Its work grows with the rows that it prints, so a service runs it in another process."""
    serves: dict[str, Offer] = field(default_factory=dict)
    """By the label that the reader's examples give each request."""
    reads: tuple[Literal["period", "amount", "length"], ...] = ()
    """What the reader looks for in those requests, and asks about if it cannot read it."""
    helps_with: tuple[str, ...] = ()
    """Other requests to which it may add a step."""
    takes_over: tuple[str, ...] = ()
    """Requests that, beside one of its own, only name its measure. No other tool then sees them."""
    plan: Callable[[Outline], None] | None = None
    """Adds its calls to the outline of a query that has one of those requests."""
