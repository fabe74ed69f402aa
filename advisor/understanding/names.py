"""The names in a message: its sources, events, costs, units, groups and seasons."""

import re

from advisor.domain.query import Query
from advisor.portuguese.currency_groups import find_groups
from advisor.portuguese.glossary import find_terms
from advisor.portuguese.period_phrases import MONTHS, WEEKDAYS
from advisor.portuguese.text import fold, words
from advisor.portuguese.units import find_steps, unit_named
from advisor.understanding.message import Message
from advisor.understanding.money import waived
from advisor.understanding.traits import named_operations

_SIDE = re.compile(
    r"(?:p-?tax|taxa|cotacao|dolar|euro)\b[^?.]*?(?:\bde|,|(?<=tax)|\() ?(compra|venda)\b"
    r"(?: e (?:a )?(?:de )?(compra|venda))?"
)
_NO_TOPIC = {
    *("noticia", "noticias", "manchetes", "imprensa", "jornais", "materias", "ultimas", "saiu"),
    *("sobre", "que", "quais", "o", "a", "os", "as", "de", "do", "da", "em", "no", "na", "e"),
}
_BY_UNITS = ("table", "streak", "record_change", "window_moves")
_SEASONS = {
    **{
        f"month {n}": words(*(f"{k}s?" for k in MONTHS if MONTHS[k] == n and k[3:]))
        for n in range(1, 13)
    },
    **{f"weekday {n + 1}": words(f"{name}s?") for name, n in WEEKDAYS.items() if name[-1] in "ao"},
    "weekday": words("dias? da semana", "weekdays?", "(?:qual|que|melhor|pior) dia"),
    "month": words(
        "(?:qual|quais|que|melhor|pior|cada|por) (?:o |os )?mes(?:es)?",
        "meses do ano",
        "epoca",
        "sazonal\\w*",
    ),
    "election_year": words("eleic\\w+(?! municipa)", "eleitora(?:l|is)", "elections?"),
    "day_of_month": words(
        "dia (?:\\d+|do mes)", "(?:fim|final|inicio|comeco|virada) d[eo] mes", "quinzena"
    ),
}


def read_names(message: Message, query: Query, earlier: Query) -> None:
    names = {
        kind: [token.value for token in message.of(kind)]
        for kind in ("indicator", "event", "official_rate", "cost")
    }
    # The Banco Central is often only mentioned. Its rate, and the other sources, hardly ever are.
    names["source"] = [
        token.value
        for token in message.of("source", "file")
        if token.role == "source" or token.kind == "file" or "tax" in fold(token.text)
    ]
    names["side"] = [side for both in _SIDE.findall(fold(message.text)) for side in both if side]
    if message.says("same", "continues") and not (names["side"] or earlier.amounts):
        names["side"] = [t.value for t in message.tokens if t.value in ("compra", "venda")]
    names["operation"] = named_operations(message)
    text = fold(message.text)
    names["step"] = find_steps(text)
    if query.asks(*_BY_UNITS):
        names["unit"] = _units(message)
    names["group"] = find_groups(text) if query.asks("ranking") else []
    seasons = [name for name, pattern in _SEASONS.items() if pattern.search(text)]
    names["season"] = seasons if query.asks("seasonality") else []
    names["term"] = find_terms(message.text)
    names["window"] = [t.text for t in message.of("shift") if t.value in ("back", "forward")]
    dropped = {token.value for token in message.tokens if token.role == "without"}
    dropped -= {token.value for token in message.of("cost")}
    dropped |= waived(message)
    if "ptax" in dropped and not names["source"]:
        names["source"] = ["ecb"]
    inherited = earlier.names
    if not message.says("same"):
        lasting = [
            "source",
            "side",
            "indicator",
            "group",
            "season",
            *([] if message.of("period") else ["event"]),
        ]
        lasting += ["step", "unit"] * any(query.asks(request) for request in earlier.requests)
        lasting += ["counterparty", "document"] * message.says("continues")
        inherited = {kind: earlier.named(kind) for kind in lasting}
    is_another_move = earlier.asks("record_change") and message.of("period")
    if names.get("step") or names.get("unit") or is_another_move or not earlier.asks(*_BY_UNITS):
        inherited = {kind: kept for kind, kept in inherited.items() if kind not in ("step", "unit")}
    names |= {"counterparty": [], "document": []}
    for kind, found in names.items():
        kept = inherited.get(kind, []) if not found or message.says("adds") else []
        if values := [name for name in dict.fromkeys([*kept, *found]) if name not in dropped]:
            query.names[kind] = values
    if query.asks("headlines"):
        kinds = ("word", "currency", "pair", "event", "official_rate", "place", "source", "cost")
        topic = [token.text for token in message.of(*kinds) if token.value not in _NO_TOPIC]
        query.topic = " ".join(topic)[:200]


def _units(message: Message) -> list[str]:
    """Not those of a period or a length: "o melhor mês do ano", "quantas semanas seguidas"."""
    counted = (token.value.unit for token in message.of("length") if message.says("streak"))
    named = (unit_named(word or "") for word in (*(t.value for t in message.of("word")), *counted))
    return [unit for unit in named if unit]
