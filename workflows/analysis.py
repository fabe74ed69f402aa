import asyncio
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from activities.names import FINISH, TAKE_TURN
from advisor.models.analysis import Event, Phase, Status
from advisor.models.fact import Fact
from advisor.models.plan import Plan, StepResult, reusable_results
from advisor.models.run import Brief, Closing, Ending, Outcome, Progress, Reply, Request, Review
from advisor.models.thread import Context
from advisor.models.verdict import marks_suffice
from workflows.policies import STORE, TURN
from workflows.roles import CutShortError, RoleCaller, RoleFailedError
from workflows.steps import run_steps

MAX_FEEDBACK_MESSAGES = 20
MAX_FEEDBACK_LENGTH = 2000

Move = Literal["replan", "amend", "rewrite"]


# Without failure_exception_types, a bug here would retry forever instead of failing the run.
@workflow.defn(name="Analysis", failure_exception_types=[Exception])
class AnalysisWorkflow:
    """Plan, execute, write and verify, until a draft is approved or a limit is reached.

    Signals: `pause`, `resume`, `feedback(message)`, `cancel`. Query: `progress(after)`.
    """

    @workflow.init
    def __init__(self, request: Request) -> None:
        self._settings = request.settings
        self._analysis = request.queued()
        self._brief = Brief(request=request)
        self._roles = RoleCaller(request.settings, self._analysis, self._checkpoint)
        self._events: list[Event] = []
        self._last_stage: Event | None = None
        self._feedback_planned = 0
        self._awaits_turn = bool(request.thread_id or request.within_turn)
        self._paused = False
        self._cancelled = False
        self._closing = False

    @workflow.run
    async def run(self, request: Request) -> Outcome:
        began = workflow.now()
        research = asyncio.create_task(self._research())
        ending, self._analysis.reason = await self._supervise(research)
        self._analysis.seconds = (workflow.now() - began).total_seconds()
        self._closing = True
        # The SDK can lose a cancellation that lands between two awaits. This lets every task
        # settle first, and from here on each checkpoint stops the research too.
        await workflow.wait_condition(lambda: True)
        research.cancel()
        # Returning while the cancelled task still issues commands would hang the workflow.
        await asyncio.gather(research, return_exceptions=True)
        finishing = asyncio.create_task(self._finish(ending))
        # A cancellation from Temporal comes too late now, and must not leave the run unrecorded.
        with suppress(asyncio.CancelledError):
            await asyncio.shield(finishing)
        return await finishing

    async def _research(self) -> None:
        if self._awaits_turn:
            await self._take_turn()
        move: Move = "replan"
        refused: list[tuple[str | None, list[Fact]]] = []
        review: Review | None = None
        for iteration in range(1, self._settings.max_iterations + 1):
            self._analysis.iteration = iteration
            if review:
                phase: Phase = "replanning" if move == "replan" else "improving"
                self._enter(phase, "planning", issues=review.verification.issues)
            while move != "rewrite" or self._feedback_waits:
                kept = await self._plan(move, review.for_planner if review else [])
                await self._execute(kept)
                move = "rewrite"
                await self._checkpoint()
            review = await self._write_and_verify(review.for_writer if review else [])
            await self._checkpoint()

            verification = review.verification
            if verification.can_deliver:
                if self._feedback_waits and iteration < self._settings.max_iterations:
                    continue
                return
            # A draft only cites, so over other facts the same words are another text.
            text = (self._brief.draft, self._brief.facts)
            if text in refused and not self._feedback_waits:
                raise CutShortError("O redator repetiu um texto que já havia sido reprovado.")
            refused.append(text)
            if verification.verdict == "REJECTED":
                move = "replan"
            elif not marks_suffice(verification.dimensions, self._settings.min_score):
                move = "amend"
        raise CutShortError("Nenhum texto passou na verificação dentro do limite de tentativas.")

    async def _take_turn(self) -> None:
        request = self._brief.request
        context = await TURN.execute(TAKE_TURN, request, Context, "Aguardar a vez na conversa")
        self._brief.request = request.model_copy(update={"question": context.question})
        self._brief.history, self._awaits_turn = context.history, False

    async def _plan(self, move: Move, critique: list[str]) -> dict[int, StepResult]:
        """Get a plan, and return the earlier results that it can keep."""
        self._enter("planning", "planning")
        await self._checkpoint()
        self._feedback_planned = len(self._brief.user_feedback)
        brief = self._brief.model_copy(update={"critique": critique, "draft": None}, deep=True)
        if move == "replan":
            brief.plan, brief.results = None, []
        plan = brief.request.rerun.plan if brief.request.rerun else None
        while plan is None:
            plan = await self._roles.call("planner", brief, Reply[Plan])
        kept = reusable_results(brief.plan, brief.results, plan) if brief.plan else {}
        self._analysis.plan = self._brief.plan = plan
        self._brief.results = list(kept.values())
        self._analysis.executions = list(kept.values())
        return kept

    async def _execute(self, kept: dict[int, StepResult]) -> None:
        plan = self._brief.plan
        assert plan
        self._enter("executing", "executing", plan=plan.model_dump(mode="json"))
        await run_steps(
            self._brief.request, plan, self._roles, kept, self._checkpoint, self._report_step
        )

    async def _write_and_verify(self, critique: list[str]) -> Review:
        assert self._brief.plan
        # No review means that the verifier fell back to builtin, which then writes too.
        review = None
        while review is None:
            self._analysis.status = "executing"
            brief = self._brief.model_copy(update={"critique": critique})
            if (draft := await self._roles.call("writer", brief, Reply[str])) is None:
                continue
            self._brief.draft = draft
            self._report_step(StepResult(step_id=self._brief.plan.steps[-1].id, status="success"))
            self._enter("verifying", "verifying")
            review = await self._roles.call("verifier", self._brief, Reply[Review])
        self._analysis.verifications.append(review.verification)
        return review

    async def _supervise(self, research: asyncio.Task[None]) -> tuple[Ending, str | None]:
        """Wait for the research under the deadline, whose clock stops while the run is held."""

        def changed(was_held: bool) -> bool:
            return research.done() or self._cancelled or self._is_held != was_held

        remaining = self._settings.timeout
        while not (research.done() or self._cancelled):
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
                self._cancelled = True
            if not held:
                remaining -= (workflow.now() - since).total_seconds()
        if self._cancelled:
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

    async def _finish(self, ending: Ending) -> Outcome:
        limitations = list(self._roles.limitations)
        if self._feedback_waits:
            limitations.append("Seu último comentário chegou tarde demais para ser considerado.")
        closing = Closing(
            ending=ending,
            analysis=self._analysis,
            brief=self._brief,
            limitations=limitations,
            events=self._events,
        )
        outcome = await STORE.execute(FINISH, closing, Outcome, "Guardar a análise")
        self._analysis.status = outcome.status
        self._events.append(outcome.last_event)
        if ending == "failed":
            raise ApplicationError(self._analysis.reason or ending, non_retryable=True)
        return outcome

    @workflow.signal
    def pause(self) -> None:
        """Activities in flight finish; no new one starts."""
        if not (self._paused or self._closing):
            self._paused = True
            self._events.append(Event(phase="paused"))
            self._show_status()

    @workflow.signal
    def resume(self) -> None:
        if self._paused and not self._closing:
            self._paused = False
            self._show_status()
            if self._last_stage:
                self._events.append(self._last_stage)

    @workflow.signal
    def feedback(self, message: str) -> None:
        if message.strip() and len(self._brief.user_feedback) < MAX_FEEDBACK_MESSAGES:
            self._brief.user_feedback.append(message[:MAX_FEEDBACK_LENGTH])

    @workflow.signal
    def cancel(self) -> None:
        self._cancelled = True

    @workflow.query
    def progress(self, after: int) -> Progress:
        """The analysis so far, without any draft, and the events past the first `after`."""
        paused = {"status": "paused"} if self._paused and not self._closing else {}
        return Progress(
            analysis=self._analysis.model_copy(update=paused), events=self._events[after:]
        )

    @property
    def _is_held(self) -> bool:
        return self._paused or self._awaits_turn

    @property
    def _feedback_waits(self) -> bool:
        return len(self._brief.user_feedback) > self._feedback_planned

    async def _checkpoint(self) -> None:
        """Passed before each activity: waits out a pause, and stops a run that is ending."""
        await workflow.wait_condition(lambda: not self._paused)
        if self._cancelled or self._closing:
            raise asyncio.CancelledError

    def _enter(self, phase: Phase, status: Status, **data: Any) -> None:
        self._analysis.status = status
        self._last_stage = Event(phase=phase, data={"iteration": self._analysis.iteration, **data})
        if not self._paused:
            self._events.append(self._last_stage)
        workflow.set_current_details(f"Iteração {self._analysis.iteration}: {phase}")
        self._show_status()

    def _show_status(self) -> None:
        """The memo can be read with no worker. Each write costs the server, so it is coarse."""
        status = "paused" if self._paused else "executing" if self._last_stage else "queued"
        if status != workflow.memo_value("status", "queued"):
            workflow.upsert_memo({"status": status})

    def _report_step(self, result: StepResult) -> None:
        assert self._brief.plan
        results = {r.step_id: r for r in [*self._analysis.executions, result]}
        steps = self._brief.plan.steps
        self._analysis.executions = [results[s.id] for s in steps if s.id in results]
        self._brief.results = [r for r in self._analysis.executions if r.step_id != steps[-1].id]
        step = next(step for step in steps if step.id == result.step_id)
        data = step.model_dump(include={"id", "action", "description", "tool"})
        data |= result.model_dump(include={"step_id", "status", "stderr"})
        self._events.append(Event(phase="step_complete", data={"step": data}))
