"""Large payloads travel by reference, so that no plan can reach Temporal's limits."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from temporalio.api.common.v1 import Payload
from temporalio.converter import PayloadCodec

from advisor.store.database import OUTAGES
from advisor.store.payloads import Payloads

MAX_INLINE_BYTES = 128_000
OUTAGE_SECONDS = 60
T = TypeVar("T")
R = TypeVar("R")
_ENCODING = b"forex-advisor/stored"


class LargePayloads(PayloadCodec):
    def __init__(self, stored: Payloads) -> None:
        self._stored = stored

    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [await self._kept(p) if p.ByteSize() > MAX_INLINE_BYTES else p for p in payloads]

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [
            await self._fetched(p) if p.metadata.get("encoding") == _ENCODING else p
            for p in payloads
        ]

    async def _kept(self, payload: Payload) -> Payload:
        id = await _patiently(self._stored.keep, payload.SerializeToString())
        return Payload(metadata={"encoding": _ENCODING}, data=id.encode())

    async def _fetched(self, reference: Payload) -> Payload:
        content = await _patiently(self._stored.content, reference.data.decode())
        return Payload.FromString(content)


async def _patiently(work: Callable[[T], R], given: T) -> R:
    """Failing at once would spend an activity's few attempts during a database's restart."""
    for _ in range(OUTAGE_SECONDS):
        with suppress(*OUTAGES):
            return await asyncio.to_thread(work, given)
        await asyncio.sleep(1)
    return await asyncio.to_thread(work, given)
