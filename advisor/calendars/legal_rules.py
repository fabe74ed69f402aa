"""Which day's PTAX, and which side of it, each legal purpose takes."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Literal

from dateutil.relativedelta import relativedelta

from advisor.calendars.business_days import on_or_before, shifted

Purpose = Literal[
    "income", "deduction", "import", "export", "shipment", "remittance", "balance", "investment"
]


@dataclass(frozen=True)
class Rule:
    use: str
    sides: tuple[Literal["compra", "venda"], ...]
    which_day: str
    basis: str
    day_for: Callable[[date], date]
    """From the day of the event."""
    is_monthly: bool = False
    caveat: str = ""
    since: date = date.min


def _mid_month_before(day: date) -> date:
    return on_or_before(day + relativedelta(months=-1, day=15))


_FORTNIGHT = "do último dia útil da primeira quinzena do mês anterior ao do"
_CARNE_LEAO = "IN RFB 1.500/2014, art. 53"
RULES: dict[Purpose, Rule] = {
    "income": Rule(
        "os rendimentos e o imposto pago no exterior, no carnê-leão",
        ("compra",),
        f"{_FORTNIGHT} recebimento",
        _CARNE_LEAO,
        _mid_month_before,
        is_monthly=True,
        caveat="Desde 2024, dividendos e aplicações no exterior seguem a Lei 14.754/2023, "
        "e não o carnê-leão.",
    ),
    "deduction": Rule(
        "as deduções do carnê-leão",
        ("venda",),
        f"{_FORTNIGHT} pagamento",
        _CARNE_LEAO,
        _mid_month_before,
        is_monthly=True,
    ),
    "import": Rule(
        "a declaração de importação, no Siscomex",
        ("venda",),
        "do dia útil anterior ao registro",
        "Portaria SRF 87/1999 e Notícia Siscomex 016/2019",
        partial(shifted, count=-1),
    ),
    "export": Rule(
        "a nota fiscal de exportação",
        ("compra",),
        "do dia útil anterior à emissão",
        "guias de despachantes aduaneiros",
        partial(shifted, count=-1),
        caveat="A regra da nota de exportação vem de guias de despachantes, e não de uma "
        "norma que eu tenha conferido.",
    ),
    "shipment": Rule(
        "a receita de exportação, na contabilidade",
        ("compra",),
        "do boletim de abertura do dia do embarque",
        "Portaria MF 356/1988",
        on_or_before,
    ),
    "remittance": Rule(
        "o imposto retido em uma remessa",
        ("venda",),
        "do segundo dia útil anterior ao contrato de câmbio",
        "Lei 9.816/1999, art. 3º",
        partial(shifted, count=-2),
        caveat="Se a taxa do contrato de câmbio for maior que essa PTAX, vale a do contrato.",
    ),
    "balance": Rule(
        "o balanço",
        ("compra", "venda"),
        "do último dia útil do mês",
        "Atos Declaratórios mensais da Cosit",
        lambda day: on_or_before(day + relativedelta(day=31)),
        is_monthly=True,
        caveat="O usual é a taxa de compra para ativos e a de venda para passivos; não "
        "confirmei isso em norma.",
    ),
    "investment": Rule(
        "as aplicações financeiras no exterior, desde 2024",
        ("venda",),
        "do dia do fato gerador",
        "Lei 14.754/2023, art. 15",
        on_or_before,
        caveat="Não confirmei essa regra no texto da Lei 14.754/2023.",
        since=date(2024, 1, 1),
    ),
}
