"""Builds the Temporal worker from a process's services."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import lru_cache, partial
from inspect import getmembers, iscoroutinefunction
from typing import Any

from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.analysis import AnalysisActivities
from activities.schedules import ScheduleActivities
from activities.turns import TurnActivities
from advisor.domain.run import BUILTIN
from advisor.llm.connect import open_model
from advisor.roles.builtin import BuiltinRoles
from advisor.roles.interface import Roles
from advisor.roles.model import ModelRoles
from advisor.wiring import Services
from workflows.analysis import AnalysisWorkflow
from workflows.firing import FiringWorkflow
from workflows.news import NewsRefreshWorkflow
from workflows.turn import TurnWorkflow

WORKFLOWS: list[type] = [AnalysisWorkflow, FiringWorkflow, NewsRefreshWorkflow, TurnWorkflow]


def build_activities(services: Services) -> AnalysisActivities:
    settings = services.settings
    has_sandbox = settings.frozen().models["coder"] != BUILTIN and bool(services.executor.sandbox())

    @lru_cache
    def roles(model: str) -> Roles:
        if model == BUILTIN:
            return BuiltinRoles()
        return ModelRoles(open_model(model, settings), has_sandbox)

    # Now, so that a wrong name fails at start and no run's deadline pays for importing an SDK.
    for model in settings.language_models:
        roles(model)
    return AnalysisActivities(roles, services.store, services.executor, services.aside)


def service_activities(services: Services) -> tuple[ScheduleActivities, TurnActivities]:
    """What a worker needs for schedules and stored agents, beyond analyses."""
    settings, store = services.settings, services.store
    return (
        ScheduleActivities(settings, store, services.newsroom, services.executor),
        TurnActivities(lru_cache(partial(open_model, settings=settings)), settings, store),
    )


def activities_of(*groups: object) -> list[Callable[..., Any]]:
    methods = (each for group in groups for each in getmembers(group, iscoroutinefunction))
    return [method for name, method in methods if not name.startswith("_")]


def build_worker(
    client: Client,
    task_queue: str,
    activities: AnalysisActivities,
    others: Sequence[object] = (),
    drain_seconds: float = 0,
) -> Worker:
    return Worker(
        client,
        task_queue=task_queue,
        workflows=WORKFLOWS if others else [AnalysisWorkflow],
        activities=activities_of(activities, *others),
        # The sandbox slows a quote by 15 to 25%. The replay tests run the workflows in it.
        workflow_runner=UnsandboxedWorkflowRunner(),
        # Most activities only wait for a model.
        max_concurrent_activities=500,
        # They share one core. With more in hand, a backlog's tasks run past their ten seconds.
        max_concurrent_workflow_tasks=24,
        graceful_shutdown_timeout=timedelta(seconds=drain_seconds),
        # Cancellation reaches an activity only through its heartbeats.
        max_heartbeat_throttle_interval=timedelta(seconds=1),
        # After a crash, another worker takes the run this soon.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
    )
