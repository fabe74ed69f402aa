"""Shares one upstream reader of a run among its watchers, and drops those who leave."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from typing import Generic, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

T = TypeVar("T")


async def while_connected(request: Request, wait: Awaitable[T]) -> T:
    """The server never cancels a handler, so a wait would last as long as its run."""

    async def left() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    waiting, leaving = asyncio.ensure_future(wait), asyncio.create_task(left())
    try:
        await asyncio.wait([waiting, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not waiting.done():
            raise HTTPException(400)
        return waiting.result()
    finally:
        waiting.cancel()
        leaving.cancel()


class _Feed(Generic[T]):
    def __init__(self, source: AsyncIterator[T]) -> None:
        self.items: list[T] = []
        self.listeners = 0
        self.changed = asyncio.Event()
        self.reader = asyncio.create_task(self._read(source))
        self.reader.add_done_callback(lambda _: self._announce())

    async def _read(self, source: AsyncIterator[T]) -> None:
        async for item in source:
            self.items.append(item)
            self._announce()

    def _announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()


class Relay(Generic[T]):
    """Each listener gets every item, at its own pace. The last one out stops the reader."""

    def __init__(self, upstream: Callable[[str], AsyncIterator[T]]) -> None:
        self._upstream = upstream
        self._feeds: dict[str, _Feed[T]] = {}

    async def listen(self, key: str) -> AsyncGenerator[T]:
        feed = self._feeds.get(key) or self._feeds.setdefault(key, _Feed(self._upstream(key)))
        feed.listeners += 1
        try:
            position = 0
            while position < len(feed.items) or not feed.reader.done():
                if position < len(feed.items):
                    yield feed.items[position]
                    position += 1
                else:
                    await feed.changed.wait()
            feed.reader.result()
        finally:
            feed.listeners -= 1
            if not feed.listeners:
                del self._feeds[key]
                feed.reader.cancel()
