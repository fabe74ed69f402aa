"""What only a book's items together can tell: their signs, their repeats and odd rates."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

import pandas as pd

from advisor.domain.asset import Asset
from advisor.domain.book import SIDE_NAMES, Item, Payment, Side
from advisor.importing.books.items import Remarks
from advisor.importing.books.layout import AMOUNTS, Layout
from advisor.importing.books.words import side_in
from advisor.importing.cells import Faults
from advisor.market.reference import reference_rates
from advisor.portuguese.printing import number

BY_SIGN = "Li os valores negativos como saídas (a pagar), e os positivos como entradas (a receber)."
CREDIT_NOTES = "Li o valor negativo como um abatimento"
INSTALMENTS = "Juntei ao item anterior, como mais uma liquidação, o documento repetido"
DISCOUNTED = "Dei por liquidado por inteiro o que consta como pago com uma pequena diferença"
ODD = "Confira a taxa, que está a mais de 8% da do dia"
REPEATED = "Mantive o que repete o documento, a data e o valor de outra linha"
# A contract's rate may lie well away from the day's, but an inverted or misplaced one lies further.
FURTHEST_RATE, ODD_RATE = 1.5, 1.08
LARGEST_DISCOUNT = Decimal("0.1")


def with_sides(items: list[Item], layout: Layout, notes: list[str], remarks: Remarks) -> list[Item]:
    """Where no cell says the side, the header, the title or the signs may."""
    if not any(item.side for item in items):
        if side := _named_side(layout):
            notes.append(
                f"Pelo cabeçalho ou pelo título, li os itens como {SIDE_NAMES[side]}; --side "
                "escolhe o outro lado."
            )
            items = [item._replace(side=side) for item in items]
        elif any(item.amount < 0 for item in items):
            notes.append(BY_SIGN)
            items = [i._replace(side="payable" if i.amount < 0 else "receivable") for i in items]
    # A side with no positive amount only writes its direction as a sign.
    unsigned = {item.side for item in items if item.amount > 0}
    items = [item if item.side in unsigned else _negated(item) for item in items]
    for item in items:
        if item.amount < 0:
            remarks[CREDIT_NOTES].append(item.line)
    return items


def _named_side(layout: Layout) -> Side | None:
    """A title may be a company's name, so only its plainest words count."""
    named = layout.columns("settled_on", "settled_amount", *AMOUNTS)
    # Both sides have a "data de pagamento" and a "valor pago".
    names = [layout.name(n) for n in named if "pag" not in layout.name(n).lower()]
    return (
        side_in(layout.title, 5, beyond_doubt=True)
        or layout.party_side
        or side_in(" ".join([layout.sheet.name, *names]), 5)
    )


def _negated(item: Item) -> Item:
    payments = tuple(paid._replace(amount=-paid.amount) for paid in item.payments)
    return item._replace(amount=-item.amount, payments=payments)


def with_instalments(
    items: list[Item], layout: Layout, closed: set[str], remarks: Remarks, faults: Faults
) -> list[Item]:
    """An item that is repeated for each partial payment is one item."""
    joined: list[Item] = []
    places: dict[Item, int] = {}
    # Each row's payment then comes from its balance, and includes the earlier ones.
    is_running = layout.columns("balance") and not layout.columns("settled_amount")
    for item in items:
        key = item._replace(line="", due=None, rate=None, payments=())
        if item.document and key in places:
            first = joined[places[key]]
            if payments := _together(first, item, is_running=bool(is_running)):
                joined[places[key]] = first._replace(payments=payments)
                if item.rate not in (None, first.rate):
                    faults.add(item.line, "o documento se repete com outra taxa (--column)")
                closed |= {first.line} if item.line in closed else set()
                remarks[INSTALMENTS].append(item.line)
                continue
            remarks[REPEATED].append(item.line)
        places[key] = len(joined)
        joined.append(item)
    return [_closed(item, remarks, faults) if item.line in closed else item for item in joined]


def _together(first: Item, other: Item, *, is_running: bool) -> tuple[Payment, ...]:
    """Empty if they are two items."""
    if not (first.payments and other.payments):
        return ()
    [paid], before = other.payments, first.amount - first.open_on(date.max)
    if is_running:
        paid = paid._replace(amount=paid.amount - before)
    fits = paid.amount * first.amount > 0 and abs(before + paid.amount) <= abs(first.amount)
    return tuple(sorted((*first.payments, paid), key=lambda each: each.day)) if fits else ()


def _closed(item: Item, remarks: Remarks, faults: Faults) -> Item:
    if not (left := item.open_on(date.max)):
        return item
    if not item.payments or left / item.amount > LARGEST_DISCOUNT:
        faults.add(item.line, "consta como liquidado, mas o valor liquidado é bem menor")
        return item
    remarks[DISCOUNTED].append(item.line)
    *earlier, last = item.payments
    return item._replace(payments=(*earlier, last._replace(amount=last.amount + left)))


def check_rates(items: list[Item], remarks: Remarks, faults: Faults) -> None:
    stated: dict[str, list[tuple[str, date, Decimal]]] = defaultdict(list)
    for item in items:
        for day, rate in [(item.day, item.rate), *((p.day, p.rate) for p in item.payments)]:
            if day and rate:
                stated[item.currency].append((item.line, day, rate))
    for currency, found in stated.items():
        lines, days, rates = zip(*found, strict=True)
        # Weekends take Friday's rate.
        weekdays = pd.DatetimeIndex(days) - pd.to_timedelta(
            [max(day.weekday() - 4, 0) for day in days], unit="D"
        )
        references = reference_rates(Asset(f"{currency}/BRL")).reindex(weekdays)
        for line, rate, reference in zip(lines, rates, references.tolist(), strict=True):
            ratio = float(rate) / reference
            if ratio > FURTHEST_RATE or ratio < 1 / FURTHEST_RATE:
                faults.add(
                    line,
                    f"a taxa {number(float(rate), 4)} está longe da do dia, de cerca de "
                    f"{number(reference, 4)} reais por {currency} (--column)",
                )
            elif ratio > ODD_RATE or ratio < 1 / ODD_RATE:
                remarks[ODD].append(line)
