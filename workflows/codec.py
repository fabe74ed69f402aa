"""Large payloads travel by reference, so that no plan can reach Temporal's limits."""

import asyncio
from collections.abc import Sequence

from temporalio.api.common.v1 import Payload
from temporalio.converter import PayloadCodec

from advisor.store.payloads import Payloads

MAX_INLINE_BYTES = 128_000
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
        id = await asyncio.to_thread(self._stored.keep, payload.SerializeToString())
        return Payload(metadata={"encoding": _ENCODING}, data=id.encode())

    async def _fetched(self, reference: Payload) -> Payload:
        content = await asyncio.to_thread(self._stored.content, reference.data.decode())
        return Payload.FromString(content)
