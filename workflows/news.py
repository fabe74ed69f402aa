from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from activities.schedules import ScheduleActivities
from workflows.policies import Policy

# The next refresh is retry enough for a feed that is down.
FEEDS = Policy(RetryPolicy(maximum_attempts=3), per_attempt=timedelta(minutes=10))


@workflow.defn(name="NewsRefresh", failure_exception_types=[Exception])
class NewsRefreshWorkflow:
    """Read the feeds. The worker then embeds what is new, in the background."""

    @workflow.run
    async def run(self) -> str:
        return await FEEDS.execute(
            ScheduleActivities.refresh_news, None, "Ler os feeds de notícias"
        )
