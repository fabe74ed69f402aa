"""The builtin planner: steps for what the query asks, and a reason for whatever is left."""

from collections import defaultdict

from pydantic import ValidationError

from advisor.answers.refusals import nearest, refusal
from advisor.domain.answer import Choice
from advisor.domain.plan import Plan, Step, writer_step
from advisor.domain.query import Query
from advisor.domain.run import Brief
from advisor.portuguese.currencies import currency_name
from advisor.toolkit.measures import MEASURES
from advisor.toolkit.outline import Outline
from advisor.tools import TOOLS
from advisor.understanding.requests import ABOUT_AMOUNTS, ON_A_BOOK, REFUSED, SMALL_TALK, choices

RECENT_QUOTES = 60
# Beside one of these, any other figure would pass for the one that was refused.
_NO_SUBSTITUTE = {
    "unclear",
    *("other_rule", "unknown_period", "bad_date", "unpaired", "which_currency"),
}
_ABOUT_NO_ASSET = ("iof", "legal_rate", "focus", "meetings", "business_days", "ranking")
_OF_THE_AMOUNT = ("quantity", "times", "less", "share", "part")
_WITH_NO_VERDICT = {
    *("quote", "convert", "total", "arithmetic", "overview", "history", "interest", *MEASURES)
} - {"change"}


def plan_query(brief: Brief) -> Plan:
    query, today = brief.query, brief.request.as_of
    outline = Outline(query.model_copy(deep=True), today, assumptions=list(query.assumptions))
    declined = _declined(query)
    is_subject_unknown = "unknown_asset" in declined and not _has_subject(query)
    if not (_NO_SUBSTITUTE & declined.keys() or is_subject_unknown):
        if query.asks("advice", "forecast"):
            outline.query.periods = [span for span in query.periods if span.first <= today]
        taken = {k for tool in TOOLS.values() if query.asks(*tool.serves) for k in tool.takes_over}
        outline.measures = [request for request in query.requests if request in taken]
        outline.query.requests = [request for request in query.requests if request not in taken]
        asked = outline.query.model_copy(deep=True)
        for tool in TOOLS.values():
            if tool.plan and asked.asks(*tool.serves, *tool.helps_with):
                tool.plan(outline)
        if query.asks("advice", "forecast"):
            _offer_facts(outline)
        elif query.proposal and (level := query.proposal.condition) and not outline.steps:
            outline.call("quote", asset=level.asset, day=today)
        elif query.asks("tourist_rate") and not outline.steps:
            outline.on_days("quote")
        _report_unused(outline)
    outline.gaps[:0] = [refusal(kind, excerpts) for kind, excerpts in declined.items()]
    steps = _valid_steps(outline, brief.request.settings.max_steps)
    if not steps and not outline.gaps:
        outline.gaps.append(refusal("unclear"))
    if query.certainty == "doubtful" and not outline.gaps:
        outline.gaps.append(refusal("doubtful"))
    options = [Choice(label=k, question=text) for k, text in query.currency_options.items()]
    near = [each for each in nearest(declined) if not (steps and query.asks(each))]
    is_in_doubt = {refusal("doubtful"), refusal("unclear")} & set(outline.gaps)
    writer = writer_step(steps[-1].id + 1 if steps else 1, [step.id for step in steps])
    offers = [*outline.offers, *(query.candidates[:3] if is_in_doubt else []), *near]
    return Plan(
        task_understanding="; ".join(step.description for step in steps) or "Nada a calcular",
        complexity="low" if len(steps) <= 1 else "medium" if len(steps) <= 3 else "high",
        steps=[*steps, writer],
        gaps=list(dict.fromkeys(outline.gaps)),
        assumptions=list(dict.fromkeys(outline.assumptions)) if steps else [],
        choices=options or choices(offers, query, today),
    )


def _declined(query: Query) -> dict[str, list[str]]:
    """The user's words behind each kind of refusal."""
    declined: dict[str, list[str]] = defaultdict(list)
    declined |= {request: [] for request in query.requests if request in REFUSED}
    if not query.requests:
        return {"unclear": []}
    if len(declined) < len(query.requests) and not query.asks("explain", *SMALL_TALK):
        for part in query.unread:
            if query.asks("headlines") and part.kind not in ("unknown_period", "bad_date"):
                continue  # Any words can be searched for.
            # An event that the calendar lacks is studied on the day that the user gave.
            is_dated = any(span.grain == "day" for span in query.periods) or query.named("event")
            if not (part.kind == "unknown_event" and is_dated):
                declined[part.kind].append(part.text)
    return dict(declined)


def _has_subject(query: Query) -> bool:
    held = [amount.currency for amount in query.amounts]
    return bool({*query.subjects, *held} - {None, "BRL"})


def _offer_facts(outline: Outline) -> None:
    """In place of advice or a forecast: the recent quotes."""
    recent = {"end": outline.today, "last_quotes": RECENT_QUOTES}
    for asset in outline.assets():
        outline.call("quote", asset=asset, day=outline.today)
        outline.call("period_stats", asset=asset, period=recent, measures=["change", "max", "min"])


def _report_unused(outline: Outline) -> None:
    """A number or an amount that no step took. A refusal already says that a part is left out."""
    query = outline.query
    if REFUSED & set(query.requests) or query.asks("explain", "headlines", *SMALL_TALK):
        return
    # A new request may have no use for an earlier number, unless it is a part of the amount.
    left = [n for n in query.numbers if n not in outline.used]
    left = [n for n in left if not n.is_inherited or query.asks(*ABOUT_AMOUNTS)]
    unused = [n.text for n in left if not n.is_inherited or n.role in _OF_THE_AMOUNT]
    calls = str([step.args for step in outline.steps])
    if outline.steps and not (outline.gaps or query.is_follow_up):
        unused += [
            currency_name(code)[2:]
            for code in query.subjects
            if "/" not in code
            and code not in calls
            and not query.asks(*_ABOUT_NO_ASSET, *ON_A_BOOK)
        ]
    # A quote tells its own day, and so whether there is one yet.
    is_told = query.requests == ["quote"] and query.periods and not query.asks("than", "up", "down")
    is_told = is_told or any(step.args.get("yes_or_no") for step in outline.steps)
    is_owed = query.asks("whether") and set(query.requests) <= _WITH_NO_VERDICT and not is_told
    # "Consegue ver a volatilidade?" expects no yes.
    is_owed = is_owed and query.asks("up", "down", "than", "quote", "convert")
    if (is_owed or query.asks("qualified")) and not outline.gaps:
        outline.gaps.append(refusal("whether"))
    if query.is_follow_up and query.requests == ["quote"]:
        unused += [cost.replace("iof", "IOF") for cost in query.named("cost")]
    if unused:
        outline.gaps.append(refusal("condition", unused))
    if query.asks("convert", "gain_loss", "scenario") and any(
        not a.currency for a in query.amounts
    ):
        outline.gaps.append(refusal("which_currency"))


def _valid_steps(outline: Outline, max_steps: int) -> list[Step]:
    steps: list[Step] = []
    for id, (name, args, after) in enumerate(outline.steps[: max_steps - 1], 1):
        assets = args.get("assets") or [args.get("asset") or args.get("rate", "")]
        step = Step(
            id=id,
            action=TOOLS[name].action,
            description=f"{TOOLS[name].title} {', '.join(assets)}".strip(),
            dependencies=list(after),
            expected_output="Fatos com data, fonte e método",
            tool=name,
            args=args,
        )
        try:
            TOOLS[name].arguments.model_validate(args)
        except ValidationError as error:
            own = (str(e["ctx"]["error"]) for e in error.errors() if e["type"] == "value_error")
            cause = next(own, "o pedido passa dos limites aceitos")
            outline.gaps.append(f"{step.description}: {cause}.")
        else:
            if set(step.dependencies) <= {kept.id for kept in steps}:
                steps.append(step)
    if len(outline.steps) >= max_steps:
        outline.gaps.append(
            f"A pergunta pede {len(outline.steps)} cálculos, e o limite é {max_steps - 1}. "
            "Divida-a em perguntas menores."
        )
    return steps
