"""What the tools draw on, opened once for a process."""

import logging
from functools import cached_property
from typing import Self

from advisor.market.market import Market, open_market
from advisor.news.newsroom import open_newsroom
from advisor.sandbox.base import Sandbox, SandboxUnavailableError
from advisor.sandbox.connect import open_sandbox
from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.records import Store

logger = logging.getLogger(__name__)


class Toolbox:
    def __init__(self, settings: Settings, store: Store, market: Market | None = None) -> None:
        self.settings, self.store = settings, store
        self.market = market or open_market(settings, store)
        self.newsroom = open_newsroom(settings, store)

    @cached_property
    def sandbox(self) -> Sandbox | None:
        try:
            return open_sandbox(self.settings)
        except SandboxUnavailableError as error:
            if self.settings.sandbox != "off":
                logger.warning("Generated code is off: %s", error)
            return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.newsroom.close()


def open_toolbox(settings: Settings) -> Toolbox:
    return Toolbox(settings, Store(open_database(settings)))
