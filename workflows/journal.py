"""What a run shows of itself while it lasts. No draft enters here."""

from typing import Any

from temporalio import workflow

from advisor.domain.analysis import Analysis, Event, Phase, Status
from advisor.domain.plan import StepResult
from advisor.domain.run import Progress
from workflows.control import Control


class Journal:
    def __init__(self, analysis: Analysis, control: Control) -> None:
        self._analysis, self._control = analysis, control
        self._stage: Event | None = None
        self.events: list[Event] = []

    def enter(self, phase: Phase, status: Status, **data: Any) -> None:
        self._analysis.status = status
        self._stage = Event(phase=phase, data={"iteration": self._analysis.iteration, **data})
        workflow.set_current_details(f"Iteração {self._analysis.iteration}: {phase}")
        if not self._control.paused:
            self.announce()

    def announce(self) -> None:
        """The pause that has begun, or else the stage that the run is in."""
        paused = self._control.paused
        if event := Event(phase="paused") if paused else self._stage:
            self.events.append(event)
        # The memo can be read with no worker. Each write costs the server, so it is coarse.
        status = "paused" if paused else "executing" if self._stage else "queued"
        if status != workflow.memo_value("status", "queued"):
            workflow.upsert_memo({"status": status})

    def step_ended(self, result: StepResult) -> None:
        assert self._analysis.plan
        steps = {step.id: step for step in self._analysis.plan.steps}
        results = {ended.step_id: ended for ended in [*self._analysis.executions, result]}
        self._analysis.executions = [results[id] for id in steps if id in results]
        data = steps[result.step_id].model_dump(include={"id", "action", "description", "tool"})
        data |= result.model_dump(include={"step_id", "status", "stderr"})
        self.events.append(Event(phase="step_complete", data={"step": data}))

    def progress(self, after: int) -> Progress:
        is_paused = self._control.paused and not self._control.closing
        analysis = self._analysis.model_copy(update={"status": "paused"} if is_paused else {})
        return Progress(analysis=analysis, events=self.events[after:])
