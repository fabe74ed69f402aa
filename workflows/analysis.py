import asyncio
from contextlib import suppress
from typing import Literal

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

from activities import WAKE
from activities.analysis import AnalysisActivities
from advisor.domain.analysis import Event, Phase
from advisor.domain.fact import Fact
from advisor.domain.plan import Plan, StepResult, reusable_results
from advisor.domain.run import (
    MAX_FEEDBACK_LENGTH,
    MAX_FEEDBACK_MESSAGES,
    Brief,
    Closing,
    Ending,
    Outcome,
    Progress,
    Request,
    Review,
)
from advisor.domain.verdict import Verification
from workflows.control import Control, CutShortError
from workflows.journal import Journal
from workflows.policies import STORE, TOOL, TURN, is_current
from workflows.queueing import Queue
from workflows.roles import RoleCaller
from workflows.steps import run_steps

Move = Literal["replan", "amend", "rewrite"]


# Without failure_exception_types, a bug here would retry forever instead of failing the run.
@workflow.defn(name="Analysis", failure_exception_types=[Exception])
class AnalysisWorkflow:
    """Plan, execute, write and verify, until a draft is approved or a limit is reached.

    Signals: `pause`, `resume`, `feedback(message)`, `cancel`, `wake`.
    Queries: `progress`, `events`.
    """

    @workflow.init
    def __init__(self, request: Request) -> None:
        self._settings = request.settings
        self._analysis = request.queued()
        self._brief = Brief(request=request)
        on_a_thread = bool(request.thread_id or request.within_turn)
        self._control = Control(request.settings, awaits_turn=on_a_thread)
        self._journal = Journal(self._analysis, self._control)
        self._roles = RoleCaller(request.settings, self._analysis, self._control.checkpoint)
        self._queue = Queue()
        self._feedback_planned = 0

    @workflow.run
    async def run(self, request: Request) -> Outcome:
        began = workflow.now()
        research = asyncio.create_task(self._research())
        ending, self._analysis.reason = await self._control.supervise(research)
        self._analysis.seconds = (workflow.now() - began).total_seconds()
        finishing = asyncio.create_task(self._finish(ending))
        # A cancellation from Temporal comes too late now, and must not leave the run unrecorded.
        with suppress(asyncio.CancelledError):
            await asyncio.shield(finishing)
        return await finishing

    async def _research(self) -> None:
        if self._control.awaits_turn:
            await self._take_turn()
        move: Move = "replan"
        refused: list[tuple[str | None, list[Fact]]] = []
        review: Review | None = None
        for iteration in range(1, self._settings.max_iterations + 1):
            self._analysis.iteration = iteration
            if review:
                phase: Phase = "replanning" if move == "replan" else "improving"
                self._journal.enter(phase, "planning", issues=review.verification.issues)
            while move != "rewrite" or self._feedback_waits:
                kept = await self._plan(move, review.for_planner if review else [])
                await self._execute(kept)
                move = "rewrite"
                await self._control.checkpoint()
            review = await self._write_and_verify(review.for_writer if review else [])
            await self._control.checkpoint()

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
            elif self._verifier_objected(verification):
                move = "amend"
        raise CutShortError("Nenhum texto passou na verificação dentro do limite de tentativas.")

    def _verifier_objected(self, refused: Verification) -> bool:
        if workflow.patched("gates-before-verifier"):
            return refused.gates.passed
        # Release 0.1.0 had the verifier mark a draft that a gate had stopped, too.
        lowest = min(refused.score, refused.dimensions.get("compliance", 1))
        return lowest < self._settings.min_score

    async def _take_turn(self) -> None:
        request = self._brief.request
        summary = "Aguardar a vez na conversa"
        if is_current():
            context = await self._queue.until(
                lambda: TURN.execute_soon(AnalysisActivities.look_at_turn, request, summary)
            )
        else:
            context = await TURN.execute(AnalysisActivities.take_turn, request, summary)
        read = {"question": context.question, "query": context.query}
        self._brief.request = request.model_copy(update=read)
        self._brief.history, self._control.awaits_turn = context.history, False

    async def _plan(self, move: Move, critique: list[str]) -> dict[int, StepResult]:
        """Get a plan, and return the earlier results that it can keep."""
        self._journal.enter("planning", "planning")
        await self._control.checkpoint()
        self._feedback_planned = len(self._brief.user_feedback)
        brief = self._brief.model_copy(update={"critique": critique, "draft": None}, deep=True)
        if move == "replan":
            brief.plan, brief.results = None, []
        plan = brief.request.rerun.plan if brief.request.rerun else None
        reads_first = self._roles.has_model("planner") or brief.is_long
        if not (plan or self._analysis.plan) and reads_first and is_current():
            plan = await self._read(brief)
        while plan is None:
            plan = await self._roles.call("planner", AnalysisActivities.plan, brief)
        kept = reusable_results(brief.plan, brief.results, plan) if brief.plan else {}
        self._analysis.plan = self._brief.plan = plan
        self._brief.request = brief.request.model_copy(update={"query": plan.query})
        self._brief.results = list(kept.values())
        self._analysis.executions = list(kept.values())
        return kept

    async def _read(self, brief: Brief) -> Plan | None:
        """Before the first model call, since a simple question then needs no round trip at all."""
        execute = TOOL.execute if brief.is_long else TOOL.execute_soon
        with suppress(ActivityError):
            reading = await execute(AnalysisActivities.read_question, brief, "Ler")
            brief.request = brief.request.model_copy(update={"query": reading.query})
            if reading.plan:
                self._roles.do_without_models()
            return reading.plan
        # The planner reads it again, and says what failed. A cancellation stops at its checkpoint.
        return None

    async def _execute(self, kept: dict[int, StepResult]) -> None:
        plan = self._brief.plan
        assert plan
        self._journal.enter("executing", "executing", plan=plan.model_dump(mode="json"))
        await run_steps(
            self._brief.request, plan, self._roles, kept, self._control.checkpoint, self._step_ended
        )

    async def _write_and_verify(self, critique: list[str]) -> Review:
        assert self._brief.plan
        # No review means that the verifier fell back to builtin, which then writes too.
        review = None
        while review is None:
            self._analysis.status = "executing"
            brief = self._brief.model_copy(update={"critique": critique})
            if (draft := await self._roles.call("writer", AnalysisActivities.write, brief)) is None:
                continue
            self._brief.draft = draft
            self._step_ended(StepResult(step_id=self._brief.plan.steps[-1].id, status="success"))
            self._journal.enter("verifying", "verifying")
            review = await self._roles.call("verifier", AnalysisActivities.verify, self._brief)
        self._analysis.verifications.append(review.verification)
        return review

    async def _finish(self, ending: Ending) -> Outcome:
        limitations = list(self._roles.limitations)
        if self._feedback_waits:
            limitations.append("Seu último comentário chegou tarde demais para ser considerado.")
        closing = Closing(
            ending=ending,
            analysis=self._analysis,
            brief=self._brief.model_copy(update={"results": []}),
            limitations=limitations,
            events=self._journal.events,
        )
        execute = STORE.execute if self._analysis.is_large else STORE.execute_soon
        outcome = await execute(AnalysisActivities.finish, closing, "Guardar a análise")
        self._analysis.status = outcome.status
        self._journal.events.append(outcome.last_event)
        if ending == "failed":
            raise ApplicationError(self._analysis.reason or ending, non_retryable=True)
        return outcome

    @workflow.signal
    def pause(self) -> None:
        """Activities in flight finish; no new one starts."""
        self._set_paused(True)

    @workflow.signal
    def resume(self) -> None:
        self._set_paused(False)

    @workflow.signal
    def feedback(self, message: str) -> None:
        if message.strip() and len(self._brief.user_feedback) < MAX_FEEDBACK_MESSAGES:
            self._brief.user_feedback.append(message[:MAX_FEEDBACK_LENGTH])

    @workflow.signal
    def cancel(self) -> None:
        self._control.cancelled = True

    @workflow.signal(name=WAKE)
    def wake(self) -> None:
        self._queue.is_woken = True

    @workflow.query
    def progress(self, after: int) -> Progress:
        """The analysis so far, without any draft, and the events past the first `after`."""
        return self._journal.progress(after)

    @workflow.query
    def events(self, after: int) -> list[Event]:
        """For watchers, who poll often and need none of the results."""
        return self._journal.events[after:]

    def _set_paused(self, paused: bool) -> None:
        if paused != self._control.paused and not self._control.closing:
            self._control.paused = paused
            self._journal.announce()

    @property
    def _feedback_waits(self) -> bool:
        return len(self._brief.user_feedback) > self._feedback_planned

    def _step_ended(self, result: StepResult) -> None:
        assert self._brief.plan
        self._journal.step_ended(result)
        writer = self._brief.plan.steps[-1].id
        self._brief.results = [r for r in self._analysis.executions if r.step_id != writer]
