from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import ActivityError, ChildWorkflowError

from activities import TOKENS, WAKE
from activities.turns import TurnActivities
from advisor.domain.analysis import Usage
from advisor.domain.assistant import Frame, Said, StageCall, Tokens, TurnEnding, TurnRequest
from workflows.analysis import AnalysisWorkflow
from workflows.client import as_summary
from workflows.failures import explain
from workflows.policies import STORE, TURN, chat_policy, is_current
from workflows.queueing import Queue


@workflow.defn(name="AgentTurn", failure_exception_types=[Exception])
class TurnWorkflow:
    """One message to a stored workflow: wait for its turn, run each stage, save the reply.

    Signals: `tokens`, from the model's activity, and `wake`.
    Query: `frames(after)`, which the result repeats.
    """

    def __init__(self) -> None:
        self._frames: list[Frame] = []
        self._attempt, self._streamed = 0, 0
        self._queue = Queue()

    @workflow.run
    async def run(self, request: TurnRequest) -> list[Frame]:
        summary = "Aguardar a vez na conversa"
        if is_current():
            await self._queue.until(
                lambda: TURN.execute_soon(TurnActivities.is_turn_due, request.id, summary)
            )
        else:
            await TURN.execute(TurnActivities.await_turn, request.id, summary)
        said, usage = Said(text=request.message), Usage()
        reply: str | None = None
        try:
            for number, stage in enumerate(request.stages, 1):
                self._frames.append(Frame(kind="stage", text=stage.name))
                call = StageCall(
                    turn_id=request.id,
                    thread_id=request.thread_id,
                    number=number,
                    stage=stage,
                    text=said.text,
                    streams=request.streams and number == len(request.stages),
                    settings=request.settings,
                    now=workflow.now(),
                )
                said = await (self._chat(call) if stage.kind == "agent" else self._analyse(call))
                usage += said.usage
                if call.streams:
                    self.tokens(Tokens(attempt=said.attempt, offset=0, text=said.text))
            reply, details = said.text, said.details
        except ActivityError as error:
            details = {"error": f"O nó “{stage.name}” falhou: {explain(error).rstrip('.')}."}
        details = {"workflow_id": request.workflow_id, **details}
        ending = TurnEnding(turn_id=request.id, reply=reply, details=details, usage=usage)
        await STORE.execute(TurnActivities.end_turn, ending, "Guardar a resposta")
        return self._frames

    async def _chat(self, call: StageCall) -> Said:
        policy = chat_policy(call.settings.model_timeout)
        return await policy.execute(TurnActivities.chat, call, as_summary(call.stage.name))

    async def _analyse(self, call: StageCall) -> Said:
        request = await STORE.execute(TurnActivities.prepare_analysis, call, "Preparar a análise")
        child = await workflow.start_child_workflow(
            AnalysisWorkflow.run, request, id=request.id, static_summary=as_summary(call.text)
        )
        # Only now: a record with no workflow is taken for lost.
        await STORE.execute(TurnActivities.record_analysis, request, "Registrar a análise")
        self._frames.append(Frame(kind="analysis", text=request.id))
        # The store says why it failed.
        with suppress(ChildWorkflowError):
            await child
        return await STORE.execute(TurnActivities.read_analysis, request.id, "Ler a análise")

    @workflow.signal(name=TOKENS)
    def tokens(self, batch: Tokens) -> None:
        if batch.attempt < self._attempt:
            return
        if batch.attempt > self._attempt:
            self._frames += [Frame(kind="reset")] * bool(self._streamed)
            self._attempt, self._streamed = batch.attempt, 0
        if batch.offset <= self._streamed and (new := batch.text[self._streamed - batch.offset :]):
            self._frames.append(Frame(kind="token", text=new))
            self._streamed += len(new)

    @workflow.signal(name=WAKE)
    def wake(self) -> None:
        self._queue.is_woken = True

    @workflow.query
    def frames(self, after: int) -> list[Frame]:
        return self._frames[after:]
