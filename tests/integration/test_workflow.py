"""The loop, its limits and its signals, on a real Temporal server with scripted roles."""

import asyncio
import json
import sys
import threading
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy.exc import OperationalError
from temporalio.client import WorkflowFailureError
from temporalio.worker import Worker

from activities import heartbeats
from advisor.errors import ModelUnavailableError, NoDataError
from tests.support.replays import SANDBOX
from tests.support.scripted import (
    DRAFT,
    MODEL,
    PATIENCE,
    Script,
    ended,
    marks,
    plan,
    progress,
    request,
    run_past_deadline,
    step,
    steps_ended,
    until,
)
from worker import activities_of
from workflows import client as workflows
from workflows import policies
from workflows.analysis import AnalysisWorkflow

OTHER_DRAFT = "{{s1.quote}}"
INVENTED = "A cotação foi de R$ 9,1234."


@pytest.fixture
def running(temporal, task_queue, store):
    @asynccontextmanager
    async def running(script, **settings):
        async with script.worker(temporal, task_queue, store):
            handle = await workflows.start(temporal, request(**settings), task_queue)
            yield handle
            await ended(handle)

    return running


@pytest.fixture
def run(running, store):
    async def run(script, **settings):
        async with running(script, **settings) as handle:
            pass
        return store.analysis(handle.id)

    return run


def verdicts(analysis):
    return [verification.verdict for verification in analysis.verifications]


def phases(store, id):
    return [event.phase for event in store.events(id) if event.phase != "step_complete"]


def statuses(analysis):
    return {result.step_id: result.status for result in analysis.executions}


async def history(handle, kind):
    """Each event of a kind, as its attributes and its summary."""
    return [
        (getattr(event, name), json.loads(event.user_metadata.summary.data or "null"))
        for event in (await handle.fetch_history()).events
        if event.HasField(name := f"{kind}_event_attributes")
    ]


# Verdicts


async def test_approved_draft_is_delivered(running, store):
    async with running(Script()) as handle:
        await ended(handle)
    analysis = store.analysis(handle.id)
    assert (analysis.status, verdicts(analysis)) == ("complete", ["APPROVED"])
    assert analysis.answer.markdown == "USD/BRL valia R$ 5,7850. Foi um dia calmo."
    assert (analysis.usage.model_calls, analysis.usage.input_tokens) == (3, 270)
    assert phases(store, handle.id) == ["planning", "executing", "verifying", "complete"]


async def test_needs_improvement_amends_the_plan_and_runs_only_new_and_failed_steps(run, store):
    script = Script(
        [plan(step(1), step(2, "EUR")), plan(step(1), step(2, "EUR"), step(3, "GBP"))],
        verdicts=[marks(0.6, ["Falta a libra."]), marks(1)],
        failures={2: [NoDataError("Sem dados.")]},
    )
    analysis = await run(script)
    assert (analysis.status, verdicts(analysis)) == ("complete", ["NEEDS_IMPROVEMENT", "APPROVED"])
    assert sorted(script.steps) == [1, 2, 2, 3]
    amending = script.briefs["plan"][1]
    assert amending.plan and "Falta a libra." in amending.critique
    assert len(script.briefs["write"][1].facts) == 3
    assert "improving" in phases(store, analysis.id)


async def test_amended_step_that_keeps_its_id_runs_again_with_its_dependents(run):
    script = Script(
        [plan(step(1, currency), step(2, "GBP", after=[1])) for currency in ("USD", "EUR")],
        verdicts=[marks(0.6), marks(1)],
    )
    analysis = await run(script)
    assert script.steps == [1, 2, 1, 2]
    assert analysis.answer.markdown == "EUR/BRL valia R$ 6,3039. Foi um dia calmo."


async def test_failed_gate_alone_goes_straight_to_a_rewrite(run):
    script = Script(drafts=[INVENTED, DRAFT])
    analysis = await run(script)
    assert [v.gates.grounding for v in analysis.verifications] == [False, True]
    assert (len(script.briefs["plan"]), len(script.briefs["verify"]), script.steps) == (1, 1, [1])
    assert "9,1234" in " ".join(script.briefs["write"][1].critique)
    assert analysis.status == "complete"
    assert "9,1234" not in analysis.model_dump_json()


async def test_rejected_replans_from_scratch_and_no_result_leaks(run, store):
    script = Script(
        [plan(step(1), step(2), step(3)), plan(step(1, "EUR"), step(2))],
        verdicts=[marks(0.2, ["Moeda errada."]), marks(1)],
    )
    analysis = await run(script)
    assert verdicts(analysis) == ["REJECTED", "APPROVED"]
    replanning = script.briefs["plan"][1]
    assert (replanning.plan, replanning.results) == (None, [])
    assert "Moeda errada." in replanning.critique
    assert sorted(script.steps) == [1, 1, 2, 2, 3]
    assert list(statuses(analysis)) == [1, 2, 99]
    assert analysis.answer.markdown == "EUR/BRL valia R$ 6,3039. Foi um dia calmo."
    assert "replanning" in phases(store, analysis.id)


@pytest.mark.parametrize("veto", ["correctness", "compliance"])
async def test_a_zero_beside_four_perfect_marks_is_not_delivered(run, veto):
    analysis = await run(Script(verdicts=[marks(1, **{veto: 0})]), max_iterations=1)
    [verification] = analysis.verifications
    assert (verification.score, verification.can_deliver) == (0.8, False)
    assert analysis.status == "partial"
    assert "dia calmo" not in analysis.model_dump_json()


async def test_invalid_plan_goes_back_to_the_planner_with_the_reason(run):
    script = Script([plan(step(1, after=[2]), step(2, after=[1])), plan(step(1))])
    analysis = await run(script)
    assert "ciclo" in script.briefs["plan"][1].problem
    assert (analysis.status, analysis.iteration, script.steps) == ("complete", 1, [1])


# Steps and failures


async def test_all_independent_steps_of_the_largest_plan_overlap(run):
    everyone = threading.Barrier(9)

    class Meeting(Script):
        def run_tool(self, call):
            everyone.wait(PATIENCE / 4)
            return super().run_tool(call)

    analysis = await run(Meeting([plan(*map(step, range(1, 10)))]))
    assert list(statuses(analysis).values()) == ["success"] * 10


async def test_failing_step_is_retried(run):
    script = Script(failures={1: [ConnectionError(), ConnectionError()]})
    assert (await run(script)).status == "complete"
    assert script.steps == [1, 1, 1]


@pytest.mark.slow
async def test_a_step_outlasts_more_outages_than_it_has_attempts_up_to_a_limit(run, monkeypatch):
    monkeypatch.setattr(heartbeats, "LONGEST_DATABASE_WAIT", 0.01)
    away = OperationalError("", (), OSError())
    failures = {1: [away] * 11, 2: [away] * 12}
    analysis = await run(Script([plan(step(1), step(2, "EUR"))], failures=failures))
    assert statuses(analysis) == {1: "success", 2: "error", 99: "success"}
    assert "O banco de dados não respondeu." in analysis.reason


@pytest.mark.slow
async def test_builtin_outlasts_outages_too(run, monkeypatch):
    monkeypatch.setattr(heartbeats, "LONGEST_DATABASE_WAIT", 0.01)
    script = Script([*[OperationalError("", (), OSError())] * 5, plan(step(1))])
    analysis = await run(script, models=dict.fromkeys(("planner", "writer", "verifier"), "builtin"))
    assert (analysis.status, len(script.briefs["plan"])) == ("complete", 6)


@pytest.mark.slow
async def test_a_step_outlasts_four_workers_that_fall_silent(running, store, monkeypatch):
    monkeypatch.setattr(policies, "HEARTBEAT_TIMEOUT", timedelta(seconds=0.5))
    monkeypatch.setattr(heartbeats, "HEARTBEAT_SECONDS", PATIENCE)
    async with running(script := Script(hold=[1])) as handle:
        await until(lambda: len(script.steps) > 4)
        monkeypatch.undo()
        script.release()
    assert store.analysis(handle.id).status == "complete"


async def test_permanent_failure_is_not_retried_and_later_steps_are_skipped(run):
    script = Script(
        [plan(step(1), step(2), step(3, after=[2]), step(4, after=[1, 3]))],
        failures={2: [NoDataError("Não há essa série.")]},
    )
    analysis = await run(script)
    assert sorted(script.steps) == [1, 2]
    assert statuses(analysis) == {
        1: "success",
        2: "error",
        3: "skipped",
        4: "skipped",
        99: "success",
    }
    assert analysis.status == "partial"
    assert "Não há essa série." in analysis.answer.markdown


async def test_unforeseen_failure_names_its_step_and_hides_its_text(run):
    script = Script([plan(step(1), step(2))], failures={2: [KeyError("segredo")] * 9})
    analysis = await run(script)
    assert script.steps.count(2) == 4
    assert "A etapa 2 (quote) falhou" in analysis.reason
    assert "segredo" not in analysis.model_dump_json()


async def test_verifier_that_is_down_hands_the_writing_to_builtin_too(run):
    down = ModelUnavailableError("chave recusada", permanent=True)
    script = Script(drafts=[DRAFT, OTHER_DRAFT], verdicts=[down, marks(1)])
    analysis = await run(script, models={"planner": MODEL, "writer": MODEL, "verifier": "openai:v"})
    assert [brief.model for brief in script.briefs["verify"]] == ["openai:v", "builtin"]
    assert [brief.model for brief in script.briefs["write"]] == [MODEL, "builtin"]
    assert analysis.answer.markdown == "USD/BRL valia R$ 5,7850."
    assert "chave recusada" in analysis.answer.limitations[-1]


async def test_run_fails_with_the_cause_when_builtin_fails_too(running, store):
    with pytest.raises(WorkflowFailureError):
        async with running(Script([NoDataError("sem calendário")])) as handle:
            pass
    analysis = store.analysis(handle.id)
    assert (analysis.status, analysis.answer) == ("failed", None)
    assert "sem calendário" in analysis.reason


@pytest.mark.slow
async def test_killed_workers_run_is_finished_by_another_with_no_step_repeated(
    temporal, task_queue, store
):
    doomed = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "tests.support.scripted"),
        *(temporal.service_client.config.target_host, task_queue),
        cwd=Path(__file__).parents[2],
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        handle = await workflows.start(temporal, request(), task_queue)
        await asyncio.wait_for(doomed.stdout.readuntil(b"in step 2"), PATIENCE)
    finally:
        doomed.kill()
        await doomed.wait()
    heir = Script(drafts=["{{s1.quote}} {{s2.quote}}"])
    async with heir.worker(temporal, task_queue, store):
        await ended(handle)
    assert (heir.briefs["plan"], heir.steps) == ([], [2])
    text = store.analysis(handle.id).answer.markdown
    assert text == "USD/BRL valia R$ 5,7850. EUR/BRL valia R$ 6,3039."


# Limits


def assert_partial_with_the_facts(analysis, cause):
    assert analysis.status == "partial"
    assert cause in analysis.reason and analysis.reason in analysis.answer.markdown
    assert "USD/BRL valia R$ 5,7850." in analysis.answer.markdown
    assert [fact.id for fact in analysis.answer.facts] == ["s1.quote"]


async def test_iteration_cap_ends_partial_with_the_facts(run):
    analysis = await run(Script(drafts=[INVENTED, f"{INVENTED} Só.", DRAFT]), max_iterations=2)
    assert_partial_with_the_facts(analysis, "limite de tentativas")
    assert len(analysis.verifications) == 2
    assert "9,1234" not in analysis.model_dump_json()


async def test_deadline_ends_partial_with_the_facts_so_far(temporal, task_queue, store):
    analysis = store.analysis((await run_past_deadline(temporal, task_queue, store)).id)
    assert_partial_with_the_facts(analysis, "prazo")
    assert "A etapa 2 (quote) não terminou." in analysis.answer.limitations


async def test_repeated_refused_draft_stops_early(run):
    analysis = await run(Script(drafts=[INVENTED]))
    assert_partial_with_the_facts(analysis, "repetiu")
    assert analysis.iteration == 2


async def test_same_wording_over_other_facts_is_no_repetition(run):
    plans = [plan(step(1, currency)) for currency in ("USD", "EUR", "GBP")]
    analysis = await run(Script(plans, verdicts=[marks(0), marks(0), marks(1)]))
    assert analysis.answer.markdown == "GBP/BRL valia R$ 7,5101. Foi um dia calmo."


async def test_token_budget_stops_the_model_calls(run):
    analysis = await run(Script(), token_budget=200)
    assert_partial_with_the_facts(analysis, "tokens")
    assert analysis.usage.model_calls == 2


# Signals and what clients see


@pytest.mark.parametrize("during", ["plan", "verify"])
async def test_feedback_reaches_the_next_plan_and_draft(running, store, during):
    script = Script([plan(step(1)), plan(step(1, "EUR"))], hold=[during])
    async with running(script) as handle:
        await until(lambda: script.briefs[during])
        await handle.signal("feedback", "Quero o euro.")
        script.release()
    assert [brief.user_feedback for brief in script.briefs["plan"]] == [[], ["Quero o euro."]]
    assert script.briefs["write"][-1].user_feedback == ["Quero o euro."]
    assert store.analysis(handle.id).answer.markdown == "EUR/BRL valia R$ 6,3039. Foi um dia calmo."


async def test_feedback_after_the_last_draft_is_reported_as_late(running, store):
    script = Script(hold=["verify"])
    async with running(script, max_iterations=1) as handle:
        await until(lambda: script.briefs["verify"])
        await handle.signal("feedback", "Quero o euro.")
        script.release()
    assert "tarde demais" in store.analysis(handle.id).answer.limitations[-1]


async def test_pause_lets_a_step_end_and_starts_no_other_until_resume(running, store):
    script = Script([plan(step(1), step(2, after=[1]))], hold=[1])
    async with running(script) as handle:
        await until(lambda: script.steps)
        await handle.signal("pause")
        script.release()
        await until(lambda: steps_ended(handle))
        assert (await progress(handle)).analysis.status == "paused"
        assert len(await history(handle, "activity_task_scheduled")) == 2
        await handle.signal("resume")
    assert store.analysis(handle.id).status == "complete"
    assert phases(store, handle.id)[1:4] == ["executing", "paused", "executing"]


async def test_deadline_counts_running_time_and_not_paused_time(
    temporal, task_queue, store, monkeypatch
):
    # Each timer then stands for all the time that is left.
    monkeypatch.setattr("workflows.control.DEADLINE_PARTS", 1)
    handle = await workflows.start(temporal, request(timeout=600), task_queue)

    async def signal(name, timers):
        async def timer_started():
            return len(await history(handle, "timer_started")) == timers

        await handle.signal(name)
        await until(timer_started)

    await handle.signal("pause")
    script = Script(hold=["plan"])
    async with script.worker(temporal, task_queue, store):
        for timers, name in enumerate(["pause", "resume", "pause", "resume"], 1):
            await signal(name, timers)
        script.release()
        await ended(handle)
    timers = await history(handle, "timer_started")
    after_pausing, after_running = [t.start_to_fire_timeout.ToTimedelta() for t, _ in timers[1::2]]
    assert after_running < after_pausing == timedelta(seconds=600)


async def test_run_paused_past_the_limit_is_cancelled(running, store):
    async with running(Script(hold=["plan"]), pause_limit=timedelta(milliseconds=50)) as handle:
        await handle.signal("pause")
    analysis = store.analysis(handle.id)
    assert analysis.status == "cancelled" and "pausada" in analysis.reason


CANCELS = pytest.mark.parametrize(
    "cancel",
    [lambda handle: handle.signal("cancel"), lambda handle: handle.cancel()],
    ids=["signal", "temporal"],
)


@CANCELS
async def test_cancel_stops_the_activity_in_flight(running, store, cancel):
    script = Script(hold=["write"])
    async with running(script) as handle:
        await until(lambda: script.briefs["write"])
        await cancel(handle)
        await until(lambda: script.interrupted)
    analysis = store.analysis(handle.id)
    assert (analysis.status, analysis.answer, script.briefs["verify"]) == ("cancelled", None, [])


@CANCELS
async def test_run_cancelled_in_the_queue_calls_no_role(temporal, task_queue, store, cancel):
    handle = await workflows.start(temporal, request(), task_queue)
    await cancel(handle)
    script = Script()
    async with script.worker(temporal, task_queue, store):
        await ended(handle)
    assert (store.analysis(handle.id).status, script.briefs["plan"]) == ("cancelled", [])


@CANCELS
@pytest.mark.parametrize("held", ["plan", 1])
async def test_cancel_that_arrives_with_a_result_is_not_lost(
    temporal, task_queue, store, cancel, held
):
    def workflow_worker():
        return Worker(
            temporal,
            task_queue=task_queue,
            workflows=[AnalysisWorkflow],
            activities=activities_of(script.activities(store)),
            no_remote_activities=True,
            workflow_runner=SANDBOX,
            max_cached_workflows=0,
        )

    # With its workflow worker gone, the run gets the result and the cancellation in one task.
    script = Script(hold=[held])
    async with Worker(
        temporal, task_queue=task_queue, activities=activities_of(script.activities(store))
    ):
        async with workflow_worker():
            handle = await workflows.start(temporal, request(), task_queue)
            await until(lambda: script.briefs["plan"] if held == "plan" else script.steps)
        script.release()

        async def result_is_in():
            done = await history(handle, "activity_task_completed")
            return len(done) == (1 if held == "plan" else 2)

        await until(result_is_in)
        await cancel(handle)
        async with workflow_worker():
            await ended(handle)
    assert (store.analysis(handle.id).status, script.briefs["write"]) == ("cancelled", [])


async def test_temporal_cancel_does_not_interrupt_the_storing(running, store, monkeypatch):
    storing, go_on, close = threading.Event(), threading.Event(), store.close

    def slow_close(*arguments):
        storing.set()
        go_on.wait(PATIENCE)
        close(*arguments)

    monkeypatch.setattr(store, "close", slow_close)
    async with running(Script()) as handle:
        await until(storing.is_set)
        await handle.cancel()
        # A query is answered only after the workflow has seen the cancellation.
        await progress(handle)
        go_on.set()
    assert (await handle.result()).status == store.analysis(handle.id).status == "complete"


async def test_progress_never_holds_a_draft_even_quoted_by_the_verifier(running):
    draft = "{{s1.quote}} O câmbio lembrou uma jabuticaba muito madura."
    quoting = marks(0.6, ["O trecho “numa jabuticaba muito madura” é estranho.", "Falta clareza."])
    script = Script(drafts=[draft], verdicts=[quoting], hold=["verify"])
    async with running(script) as handle:
        await until(lambda: script.briefs["verify"])
        seen = [await progress(handle)]
        script.release()
        await ended(handle)
        seen.append(await progress(handle))
    assert [each.analysis.status for each in seen] == ["verifying", "partial"]
    assert "Falta clareza." in seen[1].analysis.verifications[0].issues
    for each in seen:
        assert "jabuticaba" not in each.model_dump_json()


async def test_summaries_make_the_history_readable(running):
    async with running(Script()) as handle:
        pass
    kinds = ("workflow_execution_started", "timer_started", "activity_task_scheduled")
    assert [summary for kind in kinds for _, summary in await history(handle, kind)] == [
        "`Qual foi a cotação?`",
        "Prazo da análise",
        f"Planejamento ({MODEL})",
        "Etapa 1: quote",
        f"Redação ({MODEL})",
        f"Verificação ({MODEL})",
    ]
    assert [summary for _, summary in await history(handle, "marker_recorded") if summary] == [
        "Ler",
        "Guardar a análise",
    ]
