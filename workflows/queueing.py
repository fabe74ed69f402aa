"""Waits for a run's turn on its thread."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from temporalio import workflow

T = TypeVar("T")

# Between looks that no signal asked for, in case one was lost.
FIRST_WAIT, LONGEST_WAIT = 10, 300


class Queue:
    def __init__(self) -> None:
        self.is_woken = False

    async def until(self, look: Callable[[], Awaitable[T | None]]) -> T:
        wait = FIRST_WAIT
        while True:
            self.is_woken = False
            if found := await look():
                return found
            with suppress(TimeoutError):
                await workflow.wait_condition(
                    lambda: self.is_woken, timeout=wait, timeout_summary="Espera"
                )
            wait = min(2 * wait, LONGEST_WAIT)
