"""When a run may go on: pause, cancellation and the deadline."""

import asyncio
from functools import partial

from temporalio import workflow

from advisor.domain.run import Ending, RunSettings
from workflows.policies import is_current

DEADLINE_PARTS = 8
# Temporal's timers are no finer.
SHORTEST_PART = 2


class CutShortError(Exception):
    """The run ends with the facts that it has. The message says why."""


class RoleFailedError(Exception):
    """Not even `builtin` answered."""


class Control:
    def __init__(self, settings: RunSettings, *, awaits_turn: bool) -> None:
        self._settings = settings
        self.awaits_turn = awaits_turn
        self.paused = False
        self.cancelled = False
        self.closing = False

    async def checkpoint(self) -> None:
        """Passed before each activity: waits out a pause, and stops a run that is ending."""
        await workflow.wait_condition(lambda: not self.paused)
        if self.cancelled or self.closing:
            raise asyncio.CancelledError

    async def supervise(self, research: asyncio.Task[None]) -> tuple[Ending, str | None]:
        """How the research ended, and why. It has stopped when this returns."""
        ending = await self._wait_for(research)
        self.closing = True
        # The SDK can lose a cancellation that lands between two awaits. This lets every task
        # settle first, and from here on each checkpoint stops the research too.
        await workflow.wait_condition(lambda: True)
        research.cancel()
        # Returning while the cancelled task still issues commands would hang the workflow.
        await asyncio.gather(research, return_exceptions=True)
        return ending

    @property
    def _is_held(self) -> bool:
        return self.paused or self.awaits_turn

    async def _wait_for(self, research: asyncio.Task[None]) -> tuple[Ending, str | None]:
        """Under the deadline, whose clock stops while the run is held."""

        def changed(was_held: bool) -> bool:
            return research.done() or self.cancelled or self._is_held != was_held

        remaining = self._settings.timeout
        # A timer's delay is not counted, so an outage of workers or of Temporal costs one part.
        part = max(remaining / DEADLINE_PARTS, SHORTEST_PART) if is_current() else remaining
        while not (research.done() or self.cancelled):
            held, since, wait = self._is_held, workflow.now(), max(min(remaining, part), 0.001)
            try:
                await workflow.wait_condition(
                    partial(changed, held),
                    timeout=self._settings.pause_limit if held else wait,
                    timeout_summary="Limite da espera" if held else "Prazo da análise",
                )
            except TimeoutError:
                if held:
                    return "cancelled", "A análise ficou pausada ou em espera além do limite."
                if remaining <= part:
                    return "cut_short", "O prazo da análise se esgotou."
            except asyncio.CancelledError:
                self.cancelled = True
            if not held:
                remaining -= min((workflow.now() - since).total_seconds(), wait)
        if self.cancelled:
            return "cancelled", "A análise foi cancelada a pedido."
        match research.exception():
            case None:
                return "approved", None
            case CutShortError() as error:
                return "cut_short", str(error)
            case RoleFailedError() as error:
                return "failed", f"A análise falhou: {error}."
            case error:
                workflow.logger.error("The research failed", exc_info=error)
                return "failed", f"A análise falhou: erro interno ({type(error).__name__})."
