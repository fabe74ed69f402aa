"""Runs heavy work in other processes, at a lower priority.

In a thread it would hold Python's one lock, and with it every request and heartbeat.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

from advisor.errors import PassingError
from advisor.executor import Executor

Ts = TypeVarTuple("Ts")
T = TypeVar("T")

PROCESSES = min(max(os.cpu_count() or 2, 2), 4)
NICENESS = 15

_own_executor: Executor


class SideProcesses:
    """Each starts when it is first needed. With no `open_executor`, threads stand in for them."""

    def __init__(
        self, executor: Executor, open_executor: Callable[[], Executor] | None = None
    ) -> None:
        self._executor, self._open_executor = executor, open_executor
        self._pool: ProcessPoolExecutor | None = None

    async def run(self, work: Callable[[Executor, *Ts], T], *args: *Ts, is_heavy: bool = True) -> T:
        """`work` is a module's function, and gets that process's executor first.

        Light work is not worth a wait for a process, and gets a thread.
        """
        if not (is_heavy and self._open_executor):
            return await asyncio.to_thread(work, self._executor, *args)
        # One that died while idle is only found out by the next job.
        for _ in range(2):
            pool = self._pool = self._pool or ProcessPoolExecutor(
                PROCESSES, multiprocessing.get_context("spawn"), _begin, (self._open_executor,)
            )
            with suppress(BrokenProcessPool):
                return await asyncio.wrap_future(pool.submit(_work, work, *args))
            self._pool = None if self._pool is pool else self._pool
        raise PassingError("Um processo auxiliar foi encerrado, talvez por memória.")

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)


def _begin(open_executor: Callable[[], Executor]) -> None:
    global _own_executor
    os.nice(NICENESS)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("advisor").setLevel(logging.INFO)
    # Ctrl-C is for the parent, which lets running work finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _own_executor = open_executor()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _work(work: Callable[..., T], *args: object) -> T:
    return work(_own_executor, *args)
