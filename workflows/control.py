"""When a run may go on: pause, cancellation and the deadline."""

import asyncio
from functools import partial

from temporalio import workflow

from advisor.domain.run import Ending, RunSettings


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
        while not (research.done() or self.cancelled):
            held, since = self._is_held, workflow.now()
            try:
                await workflow.wait_condition(
                    partial(changed, held),
                    timeout=self._settings.pause_limit if held else max(remaining, 0.001),
                    timeout_summary="Limite da espera" if held else "Prazo da análise",
                )
            except TimeoutError:
                if held:
                    return "cancelled", "A análise ficou pausada ou em espera além do limite."
                return "cut_short", "O prazo da análise se esgotou."
            except asyncio.CancelledError:
                self.cancelled = True
            if not held:
                remaining -= (workflow.now() - since).total_seconds()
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
