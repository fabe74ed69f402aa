"""What the routes work with."""

from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection
from temporalio.client import Client

from advisor.wiring import Services
from api.runs import Runs
from api.schedules import Schedules
from api.sessions import Sessions
from api.turns import Turns


class Service:
    def __init__(self, client: Client, services: Services, web_ui: str | None) -> None:
        settings, store, market = services.settings, services.store, services.market
        self.client, self.web_ui, self.settings, self.store = client, web_ui, settings, store
        self.newsroom, self.executor = services.newsroom, services.executor
        self.runs = Runs(client, settings, store, market, settings.task_queue)
        self.aside = services.aside
        self.sessions = Sessions(settings, store)
        self.turns = Turns(client, settings, store)
        self.schedules = Schedules(client, settings, store, market)


async def _of(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


Served = Annotated[Service, Depends(_of)]
