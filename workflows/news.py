from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from activities.names import REFRESH_NEWS
from workflows.policies import Policy

# The next refresh is retry enough for a feed that is down.
FEEDS = Policy(RetryPolicy(maximum_attempts=3), per_attempt=timedelta(minutes=10))


@workflow.defn(name="NewsRefresh", failure_exception_types=[Exception])
class NewsRefreshWorkflow:
    """Read the feeds. The worker then embeds what is new, in the background."""

    @workflow.run
    async def run(self) -> str:
        return await FEEDS.execute(REFRESH_NEWS, None, str, "Ler os feeds de notícias")
