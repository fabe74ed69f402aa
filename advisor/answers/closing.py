"""Gives a run its final status and answer, and stores it."""

from advisor.answers import long_tables
from advisor.answers.composition import compose, gaps, plain_draft, status_of
from advisor.domain.analysis import Analysis, Event, FinalStatus
from advisor.domain.answer import Answer, Chart
from advisor.domain.run import Brief, Closing, Outcome
from advisor.store.records import Store

NOT_REPRODUCED = (
    "Não reproduzi os valores de uma etapa, cujo método pode ter mudado ou cuja planilha foi "
    "apagada. Mostro os da análise original, sem recalcular."
)


def deliver(closing: Closing, store: Store) -> Outcome:
    analysis, brief = closing.analysis.model_copy(), closing.brief
    tool_steps = {step.id for step in brief.plan.tool_steps} if brief.plan else set()
    brief.results = [result for result in analysis.executions if result.step_id in tool_steps]
    status: FinalStatus
    if closing.ending == "approved":
        analysis.answer, _ = compose(brief.draft or "", brief)
        status, analysis.reason = status_of(brief), " ".join(gaps(brief)) or None
    elif closing.ending == "cut_short":
        status, analysis.answer = "partial", _facts_so_far(brief, analysis.reason or "")
    else:
        status = closing.ending

    if analysis.answer:
        charts = [id for step in brief.results for id in step.artifacts]
        analysis.answer.charts = [Chart.model_validate_json(store.artifact(id)) for id in charts]
        long_tables.restore(analysis.answer, store)
        analysis.answer.limitations += closing.limitations
        if brief.query.is_follow_up:
            analysis.answer.limitations.append("Li a pergunta como continuação da anterior.")
    analysis.status, analysis.comments = status, brief.user_feedback
    if analysis.answer and analysis.rerun_of and (original := store.analysis(analysis.rerun_of)):
        analysis.matches_original = _matches(analysis, original)
    score = analysis.verifications[-1].score if closing.ending == "approved" else None
    last_event = Event(phase="complete", data={"status": status, "score": score})
    if brief.query.comments:
        store.threads.note_query(brief.request.within_turn or analysis.id, brief.query)
    store.close(brief.request, analysis, [*closing.events, last_event])
    return Outcome(status=status, last_event=last_event)


def _matches(rerun: Analysis, original: Analysis) -> bool:
    """A step that was computed again has been compared already, or says that it could not be."""
    found = {step.step_id: step.result for step in rerun.executions if step.result}
    is_whole = all(step.step_id in found for step in original.executions if step.result)
    return is_whole and all(NOT_REPRODUCED not in each.limitations for each in found.values())


def _facts_so_far(brief: Brief, reason: str) -> Answer:
    """The honest ending: what the tools computed, in their own words, and what is missing."""
    ended = {step.step_id for step in brief.results}
    unfinished = [s for s in (brief.plan.tool_steps if brief.plan else []) if s.id not in ended]
    notes = [reason, *(f"A etapa {step.id} ({step.tool}) não terminou." for step in unfinished)]
    answer, _ = compose(plain_draft(brief), brief)
    lead = (
        "Falta um texto verificado; seguem os valores calculados até aqui."
        if brief.findings
        else "Nenhum valor chegou a ser calculado."
    )
    answer.markdown = f"**Resposta parcial.** {' '.join(notes)} {lead}\n\n{answer.markdown}".strip()
    answer.limitations = [*notes, *answer.limitations]
    return answer
