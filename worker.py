"""Wiring: settings → services → Temporal worker."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import lru_cache, partial
from typing import Any

from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.analysis import AnalysisActivities
from activities.schedules import ScheduleActivities
from activities.turns import TurnActivities
from advisor.agent.model_roles import ModelRoles
from advisor.agent.roles import Roles
from advisor.agent.simple_mode import SimpleFirst
from advisor.builtin.roles import BuiltinRoles
from advisor.llm.connect import open_model
from advisor.models.run import BUILTIN
from advisor.tools.toolbox import Toolbox
from workflows.analysis import AnalysisWorkflow
from workflows.firing import FiringWorkflow
from workflows.news import NewsRefreshWorkflow
from workflows.turn import TurnWorkflow

WORKFLOWS: list[type] = [AnalysisWorkflow, FiringWorkflow, NewsRefreshWorkflow, TurnWorkflow]


def build_activities(toolbox: Toolbox) -> AnalysisActivities:
    settings = toolbox.settings
    has_sandbox = settings.frozen().models["coder"] != BUILTIN and toolbox.sandbox is not None

    @lru_cache
    def roles(model: str) -> Roles:
        if model == BUILTIN:
            return SimpleFirst(BuiltinRoles())
        return SimpleFirst(ModelRoles(open_model(model, settings), has_sandbox))

    # Now, so that a wrong name fails at start and no run's deadline pays for importing an SDK.
    for model in settings.language_models:
        roles(model)
    return AnalysisActivities(roles, toolbox)


def service_activities(toolbox: Toolbox) -> list[Callable[..., Any]]:
    """What a worker needs for schedules and stored agents, beyond analyses."""
    models = lru_cache(partial(open_model, settings=toolbox.settings))
    return [*ScheduleActivities(toolbox).all(), *TurnActivities(models, toolbox).all()]


def build_worker(
    client: Client,
    task_queue: str,
    activities: AnalysisActivities,
    others: Sequence[Callable[..., Any]] = (),
    drain_seconds: float = 0,
) -> Worker:
    return Worker(
        client,
        task_queue=task_queue,
        workflows=WORKFLOWS if others else [AnalysisWorkflow],
        activities=[*activities.all(), *others],
        # The sandbox imports the workflows again for every run. The replay tests run them in it.
        workflow_runner=UnsandboxedWorkflowRunner(),
        # Most activities only wait for a model.
        max_concurrent_activities=500,
        graceful_shutdown_timeout=timedelta(seconds=drain_seconds),
        # Cancellation reaches an activity only through its heartbeats.
        max_heartbeat_throttle_interval=timedelta(seconds=1),
        # After a crash, another worker takes the run this soon.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
    )
