"""Which columns of a PTAX file hold the selling and the buying rates."""

import re

from advisor.analytics.series import Series, at
from advisor.domain.asset import Asset
from advisor.errors import BadInputError
from advisor.importing.headerless import sides_by_shape
from advisor.importing.labels import fit
from advisor.importing.layout import Layout, Table, may_be_close
from advisor.portuguese.printing import day
from advisor.store.imports import Side

_LABELS: dict[Side, re.Pattern[str]] = {
    "venda": re.compile(r"venda\b|\b(?:sell|selling|ask)\b"),
    "compra": re.compile(r"compra\b|\b(?:buy|buying|bid)\b"),
}
# The PTAX's two sides lie far closer than this; a bank's counter rates do not.
_WIDEST_SPREAD = 1.02


def side_columns(layout: Layout, asset: Asset, stated: Side | None) -> dict[Side, int]:
    """The close's side, and the other if one column has it. A side is never assumed."""
    found = {
        column: side
        for column, side in _sides(layout.table).items()
        if column == layout.close or fit(layout.table.label(column), asset) != "other"
    }
    side = found.get(layout.close, stated)
    if not side:
        raise BadInputError(
            "O arquivo não diz se a cotação é a PTAX de compra ou a de venda. Diga qual é com "
            "--side, ou escolha outra coluna com --column."
        )
    if stated and stated != side:
        raise BadInputError(
            f"A coluna lida traz a taxa de {side}, não a de {stated}. Deixe --side de fora."
        )
    # Among more columns, as with several currencies, the close's partner would be a guess.
    if layout.close in found and sorted(found.values()) == ["compra", "venda"]:
        return {each: column for column, each in found.items()}
    return {side: layout.close}


def check_spread(sell: Series, buy: Series) -> None:
    ratios = (sell / buy).dropna()
    for wrong, fault in ((ratios < 1, "acima"), (ratios > _WIDEST_SPREAD, "muito abaixo")):
        if wrong.any():
            raise BadInputError(
                f"Em {day(at(ratios[wrong], 0).day)}, a taxa de compra está {fault} da de venda, "
                "o que não ocorre na PTAX. Confira o arquivo."
            )


def _sides(table: Table) -> dict[int, Side]:
    if not table.header:
        pair = sides_by_shape(table.dated, table.numbers)
        return {pair[0]: "compra", pair[1]: "venda"} if pair else {}
    named = {
        column: [side for side, label in _LABELS.items() if label.search(table.name(column))]
        for column in table.numbers
        if may_be_close(table.name(column))
    }
    return {column: sides[0] for column, sides in named.items() if len(sides) == 1}
