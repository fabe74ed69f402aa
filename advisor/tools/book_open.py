from datetime import date, timedelta

from pydantic import Field

from advisor.book.closing import sign_of
from advisor.domain.book import SIDE_NAMES, Item, Side
from advisor.domain.fact import Fact
from advisor.domain.query import NO_END
from advisor.errors import NoDataError
from advisor.portuguese.printing import (
    between_days,
    day,
    listed,
    month_name,
    sentence,
)
from advisor.toolkit import charts
from advisor.toolkit.arguments import Day
from advisor.toolkit.book_position import COLUMNS, METHOD, Open, open_items
from advisor.toolkit.book_work import (
    MEASURES,
    BookArguments,
    BookWork,
    grouped,
    scope_of,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import by_sign, cite, size
from advisor.toolkit.workbench import Workbench

# Later due dates share a row.
MONTHS_AHEAD = 12
DAYS_AHEAD = 30
_NET = f"{METHOD}; a pagar é negativo"


class OpenArguments(BookArguments):
    day: Day | None = Field(None, description="O dia da posição. Vazio: a data de referência.")
    due_from: Day | None = Field(None, description="Só o que vence a partir deste dia.")
    due_until: Day | None = Field(None, description="Só o que vence até este; ontem, se vencido.")


def book_open(arguments: OpenArguments, bench: Workbench) -> None:
    work, when = BookWork(bench, arguments), bench.past_day(arguments.day)
    items, which = _falling_due(work, arguments, when)
    bench.reading = f"itens da planilha em aberto{which}"
    found = open_items(work, items, when)
    if not found:
        text = f"Em {day(when)}, a planilha não tem itens{work.scope} em aberto{which}."
        bench.text.say("nothing", text)
        return
    totals = (f"{cite(_value(work, '', group))}{_side(side)}" for side, group in _sides(found))
    text = (
        f"{work.opening}em {day(when)}, a planilha tem {work.count(len(found))} em "
        f"aberto{work.narrowed}{which}: {listed(totals)}, "
        f"pelas taxas de {day(max(o.rate.day for o in found))}."
    )
    bench.text.say("total", sentence(text))
    if len(_sides(found)) > 1:
        signed = (sign_of(each.item) * each.value for each in found)
        net = work.reais("Posição líquida", signed, _NET, is_result=True)
        bench.text.say("net", f"O líquido é de {_owed(net)}.")
    _by_currency(work, found)
    overdue = [each for each in found if each.item.due and each.item.due < when]
    if overdue and not which:
        totals = (f"{cite(_value(work, 'vencido', g))}{_side(side)}" for side, g in _sides(overdue))
        bench.text.say("overdue", f"Disso, já venceram {listed(totals)}.")
    work.tell_source()
    _by_month(work, found, when)
    work.rates_table((each.item, each.rate) for each in found)
    work.counterparty_table("Em aberto", [(each.item, each.value) for each in found])
    work.paper("Itens em aberto", COLUMNS, [each.cells for each in found], METHOD)


def _falling_due(work: BookWork, arguments: OpenArguments, when: date) -> tuple[list[Item], str]:
    first, last = arguments.due_from, arguments.due_until
    if not (first or last):
        return work.items, ""
    if not any(item.due for item in work.book.items):
        raise NoDataError("A planilha não traz os vencimentos.")
    unpaid = [item for item in work.items if item.open_on(when)]
    if undated := sum(not item.due for item in unpaid):
        work.bench.gaps.append(f"Itens em aberto que ficaram de fora, sem vencimento: {undated}.")
    late = sum(item.due < min(first, when) for item in unpaid if item.due and first)
    if late:
        work.bench.limitations.append(f"Itens já vencidos, que não entram nesse período: {late}.")
    if first and last:
        which = between_days(first, last)
    else:
        which = f"desde {day(first)}" if first else f"até {day(last or when)}"
    due = [i for i in unpaid if i.due and (first or date.min) <= i.due <= (last or date.max)]
    return due, f" com vencimento {which}"


def _sides(found: list[Open]) -> list[tuple[Side | None, list[Open]]]:
    return sorted(grouped(found, lambda each: each.item.side).items(), key=lambda g: g[0] or "")


def _side(side: Side | None) -> str:
    return f" {SIDE_NAMES[side]}" if side else ""


def _owed(net: Fact) -> str:
    return size(net) + by_sign(net, " a receber", " a pagar", "")


def _value(work: BookWork, label: str, group: list[Open]) -> Fact:
    name = " ".join(f"Saldo{_side(group[0].item.side)} {label}".split())
    return work.reais(name, (each.value for each in group), METHOD)


def _amount(work: BookWork, label: str, group: list[Open]) -> Fact:
    item = group[0].item
    name = " ".join(f"Saldo{_side(item.side)} em {item.currency} {label}".split())
    return work.foreign(name, (each.amount for each in group), item.currency)


def _by_currency(work: BookWork, found: list[Open]) -> None:
    for currency, held in sorted(grouped(found, lambda each: each.item.currency).items()):
        sides = _sides(held)
        parts = (
            f"{cite(_amount(work, '', group))}{_side(side)} "
            f"({cite(_value(work, f'em {currency}, em reais', group))})"
            for side, group in sides
        )
        text = f"Em {currency}, são {listed(parts)}"
        if len(sides) > 1:
            signed = (sign_of(each.item) * each.amount for each in held)
            net = work.foreign(f"Posição líquida em {currency}", signed, currency, kind="change")
            text += f"; o líquido é de {_owed(net)}"
        work.bench.text.item(f"in_{currency.lower()}", f"{text}.")


def _by_month(work: BookWork, found: list[Open], when: date) -> None:
    def month(each: Open) -> str:
        if not (due := each.item.due):
            return "Sem vencimento"
        if (due.year - when.year) * 12 + due.month - when.month > MONTHS_AHEAD:
            return "Mais tarde"
        return "Vencido" if due < when else sentence(month_name(due))

    if not any(each.item.due for each in found):
        return
    rows: list[list[str | Fact]] = []
    bars = []
    for name, due in grouped(found, month).items():
        for side, group in _sides(due):
            label = f"({name.lower()})"
            for currency, held in sorted(grouped(group, lambda each: each.item.currency).items()):
                sums = [_amount(work, label, held), _value(work, f"em {currency} {label}", held)]
                rows.append([name, _side(side).strip() or "–", *sums])
        signed = (sign_of(each.item) * each.value for each in due)
        bars.append((name, work.reais(f"Líquido ({name.lower()})", signed, _NET, is_result=True)))
    columns = ["Vencimento", "Tipo", "Em aberto", "Em reais"]
    work.bench.table("Em aberto por mês de vencimento e moeda", columns, rows)
    if len(bars) > 1:
        title = "A receber menos a pagar" if work.has_sides else "Em aberto"
        work.bench.chart(f"{title}, por vencimento", work.rates.used, charts.bars(bars))


def plan(outline: Outline) -> None:
    query, today, scope = outline.query, outline.today, scope_of(outline)
    outline.take("count")
    if not query.asks("book_due"):
        for span in query.periods:
            if span.first > today and not span.edge_of:
                outline.call("book_open", due_from=span.first, due_until=span.last, **scope)
            else:
                outline.call("book_open", day=min(span.last, today), **scope)
        if not query.periods:
            outline.call("book_open", **scope)
        return
    if query.asks("book_open") and all(span.last == today for span in query.periods):
        outline.call("book_open", **scope)
    yesterday, is_late = today - timedelta(days=1), query.asks("overdue")
    past = [span for span in query.periods if is_late and span.first < today]
    for span in query.periods:
        if is_late and (span.first, span.last) == (today, today) and len(query.periods) == 1:
            continue  # "O que está vencido hoje"
        if span not in past:
            outline.call("book_open", **_due(span.first, span.last), **scope)
        elif span.grain == "day":
            until = span.last - timedelta(days=1)
            outline.call("book_open", day=span.last, due_until=until, **scope)
        else:
            outline.call("book_open", **_due(span.first, min(span.last, yesterday)), **scope)
    if is_late and not past:
        outline.call("book_open", due_until=yesterday, **scope)
    elif not query.periods:
        outline.assumptions.append(f"A pergunta não dá o prazo; usei {DAYS_AHEAD} dias.")
        outline.call("book_open", **_due(today, today + timedelta(DAYS_AHEAD)), **scope)


def _due(first: date, last: date) -> dict[str, date]:
    ends = {"due_from": first, "due_until": last}
    return {name: end for name, end in ends.items() if date.min < end < NO_END}


TOOL = Tool(
    name="book_open",
    title="Em aberto na planilha",
    description="O que a planilha do usuário tem em aberto, ou a vencer, por moeda e vencimento.",
    arguments=OpenArguments,
    run=book_open,
    sample={},
    stands_alone=False,
    position=76,
    is_heavy=True,
    serves={
        "book_open": Offer("O que está em aberto", "O que está em aberto na minha planilha?"),
        "book_due": Offer("O que vai vencer", "O que vence nos próximos 30 dias na planilha?"),
    },
    reads=("period", "length"),
    takes_over=MEASURES,
    plan=plan,
)
