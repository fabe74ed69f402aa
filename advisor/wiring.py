"""Builds a process's services from its settings. Each part is then handed only those it uses."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Self

from advisor.executor import Executor
from advisor.market.market import Market, open_market
from advisor.news.newsroom import Newsroom, open_newsroom
from advisor.sandbox.connect import sandbox_if_any
from advisor.settings import Settings
from advisor.side_processes import SideProcesses
from advisor.store.database import open_database
from advisor.store.records import Store


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    market: Market
    newsroom: Newsroom
    executor: Executor
    aside: SideProcesses

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.aside.close()
        self.newsroom.close()


def open_services(
    settings: Settings,
    store: Store | None = None,
    market: Market | None = None,
    newsroom: Newsroom | None = None,
    *,
    is_shared: bool = False,
) -> Services:
    """A process that `is_shared` by many users does its heavy work in others."""
    store = store or Store(open_database(settings))
    market = market or open_market(settings, store)
    newsroom = newsroom or open_newsroom(settings, store)
    executor = Executor(store, market, newsroom, cache(partial(sandbox_if_any, settings)))
    aside = SideProcesses(executor, partial(_open_executor, settings) if is_shared else None)
    return Services(settings, store, market, newsroom, executor, aside)


def _open_executor(settings: Settings) -> Executor:
    return open_services(settings).executor
