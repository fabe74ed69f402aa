"""What the routes work with."""

from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection
from temporalio.client import Client

from advisor.tools.toolbox import Toolbox
from api.runs import Runs
from api.schedules import Schedules
from api.turns import Turns


class Service:
    def __init__(self, client: Client, toolbox: Toolbox, web_ui: str | None) -> None:
        self.client, self.toolbox, self.web_ui = client, toolbox, web_ui
        self.settings, self.store = toolbox.settings, toolbox.store
        self.runs = Runs(client, toolbox, self.settings.task_queue)
        self.turns = Turns(client, toolbox)
        self.schedules = Schedules(client, toolbox)


async def _of(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


Served = Annotated[Service, Depends(_of)]
