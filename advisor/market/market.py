"""Chooses where prices come from. docs/data.md gives the order and its reasons."""

from dataclasses import replace
from datetime import date

from advisor.domain.asset import Asset
from advisor.domain.query import Query
from advisor.domain.run import Request
from advisor.errors import BadInputError, NoDataError
from advisor.market.cache import QuoteCache
from advisor.market.loading import (
    Need,
    UnreachableError,
    beyond_reach,
    from_import,
    from_source,
    quotes_asset,
)
from advisor.market.prices import Prices
from advisor.market.ptax_files import from_ptax
from advisor.market.sources.base import PriceSource
from advisor.market.sources.coingecko import CoinGecko
from advisor.market.sources.ecb import Ecb
from advisor.market.sources.focus import Focus
from advisor.market.sources.ptax import Ptax
from advisor.market.sources.sgs import Sgs
from advisor.market.sources.yahoo import Yahoo
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day, listed
from advisor.settings import Settings
from advisor.store.imports import ImportedSeries, Imports, Side
from advisor.store.quotes import QuoteTables
from advisor.store.records import Store

ONE_COLUMN = (
    "Um arquivo importado guarda uma só coluna, em geral a de venda; para ter a de compra, "
    "importe-o de novo, escolhendo essa coluna."
)
ONE_SIDE = "Calculo um lado por vez: peça a PTAX de compra em outra pergunta."


class Market:
    """The one door to prices. Nothing dated after the request's `as_of` comes through it."""

    def __init__(self, sources: list[PriceSource], cache: QuoteCache, imports: Imports) -> None:
        """`sources` are in order of preference. A later one replaces another of its name."""
        self._sources = {source.name: source for source in sources}
        self._cache, self._imports = cache, imports

    def load(
        self,
        request: Request,
        assets: list[Asset],
        since: date | None,
        until: date,
        *,
        latest: bool = False,
        only: str | None = None,
    ) -> list[Prices]:
        """Each asset up to `until`, from the last quote before `since`, or all of it for None.

        `latest` prefers the price right now, when `until` is today. `only` is the one source
        that has what the tool needs. `only="ptax"` overrides the source and side that the user
        names: the closes are selling rates, and `extras["buy"]` has the buying rates, or NaN.
        """
        need = Need(
            since, min(until, request.as_of), request.settings.live_data, is_one_quote=latest
        )
        if only == "ptax":
            return [_with_buy(self._from_named(self._sources[only], a, need)) for a in assets]
        # Code reads the source from the user's words, so no planner can swap it.
        query = request.query or Query()
        named, sides = query.named("source"), set(query.named("side"))
        wanted = [request.source] if request.source else named
        # Selic beside "PTAX" in one question comes from where it can.
        is_rate = only is not None and not self._sources[only].has_prices
        if not wanted or (is_rate and not request.source):
            if only:
                return [self._from_named(self._sources[only], asset, need) for asset in assets]
            return self._from_best(assets, need, latest and need.until == self._cache.today)

        name = wanted[0].lower()
        if only and name != only:
            title = self._sources[only].short_title
            raise NoDataError(f"Não leio esses dados da fonte pedida, só do {title}.")
        others = [self._title(other) for other in named if other.lower() != name]
        if imported := self._imports.get(name):
            imported, gaps = _file_on_side(imported, sides)
            loaded = [from_import(imported, asset, need, request.as_of) for asset in assets]
            note = [f"Não verifico se o arquivo traz dados de {title}." for title in others]
            return [replace(p, notes=p.notes + note, gaps=p.gaps + gaps) for p in loaded]
        self.check_source(wanted[0])
        source = self._sources[name]
        need = replace(need, side="compra") if sides == {"compra"} else need
        loaded = [self._from_named(source, asset, need) for asset in assets]
        if name == "ptax":
            loaded = [_on_side(prices, sides, shows_both=latest) for prices in loaded]
        gaps = [
            f"Uso uma fonte por análise: os valores são de {source.short_title}, não de {title}."
            for title in others
        ]
        return [replace(prices, gaps=prices.gaps + gaps) for prices in loaded]

    def check_source(self, name: str) -> None:
        if name.lower() not in self._sources and not self._imports.get(name):
            known = [*self._sources, *(series.name for series in self._imports.all())]
            raise BadInputError(f"Não existe a fonte “{name[:40]}”. Há: {', '.join(known)}.")

    def _title(self, name: str) -> str:
        return self._sources[name].short_title if name in self._sources else f"“{name}”"

    def _from(self, source: PriceSource, asset: Asset, need: Need) -> Prices:
        if source.name == "ptax":
            return from_ptax(source, asset, need, self._cache, self._imports)
        return from_source(source, asset, need, self._cache)

    def _from_named(self, source: PriceSource, asset: Asset, need: Need) -> Prices:
        """A source that the user names is never swapped for another."""
        if not quotes_asset(source, asset):
            raise NoDataError(f"A fonte {source.short_title} não tem dados {of_pair(asset)}.")
        try:
            return self._from(source, asset, need)
        except UnreachableError as error:
            message = f"A fonte {source.short_title} não está disponível ({error})."
            raise NoDataError(f"{message} {source.advice_if_down}".rstrip()) from error

    def _from_best(self, assets: list[Asset], need: Need, right_now: bool) -> list[Prices]:
        candidates = [s for s in self._sources.values() if all(quotes_asset(s, a) for a in assets)]
        if right_now:
            candidates.sort(key=lambda source: not source.is_real_time)
        try:
            return self._first_that_serves(candidates, assets, need)
        except NoDataError:
            if len(assets) == 1:
                raise
        loaded = [
            prices for asset in assets for prices in self._from_best([asset], need, right_now)
        ]
        note = ["As séries vêm de fontes diferentes, que fixam o preço em horários diferentes."]
        mixed = len({prices.source for prices in loaded}) > 1
        return [replace(prices, notes=prices.notes + note * mixed) for prices in loaded]

    def _first_that_serves(
        self, sources: list[PriceSource], assets: list[Asset], need: Need
    ) -> list[Prices]:
        """The first source with all that is needed; failing that, the one that gets furthest."""
        need = replace(need, has_alternatives=True)
        skipped: dict[str, str] = {}
        partial: list[tuple[PriceSource, list[Prices]]] = []
        empty: NoDataError | None = None
        for source in sources:
            try:
                loaded = [self._from(source, asset, need) for asset in assets]
            except UnreachableError as error:
                skipped[source.short_title] = str(error)
                continue
            except NoDataError as error:
                empty, skipped[source.short_title] = empty or error, "sem cotações no período"
                continue
            shortfall = self._shortfall(source, loaded, need)
            if not shortfall:
                return _as_fallback(loaded, source, skipped)
            skipped[source.short_title] = shortfall
            partial.append((source, loaded))
        if not partial:
            raise empty or NoDataError(_nothing_on(assets[0], skipped))
        source, loaded = max(partial, key=lambda found: min(p.last_day for p in found[1]))
        preferred = [other.short_title for other in sources[: sources.index(source)]]
        return _as_fallback(loaded, source, {title: skipped[title] for title in preferred})

    def _shortfall(self, source: PriceSource, loaded: list[Prices], need: Need) -> str | None:
        """Why the source did not give all that was asked."""
        for prices in loaded:
            if cause := prices.stopped_by or beyond_reach(source, need, self._cache.today):
                return cause
            is_stale = need.until - prices.last_day > prices.longest_closure
            starts_late = need.since and prices.first_day - need.since > prices.longest_closure
            if is_stale or starts_late or prices.gaps:
                return "não cobre todo o período"
        return None


def _as_fallback(loaded: list[Prices], used: PriceSource, skipped: dict[str, str]) -> list[Prices]:
    if not skipped:
        return loaded
    causes = listed(f"{title} ({cause})" for title, cause in skipped.items())
    note = f"Sem {causes}, usei a fonte {used.short_title}."
    return [replace(prices, notes=[note, *prices.notes]) for prices in loaded]


def _nothing_on(asset: Asset, skipped: dict[str, str]) -> str:
    causes = "; ".join(f"{title}: {cause}" for title, cause in skipped.items())
    return f"Não tenho dados {of_pair(asset)} ({causes or 'nenhuma fonte cota esse ativo'})."


def _on_side(prices: Prices, sides: set[str], *, shows_both: bool) -> Prices:
    """PTAX is the selling rate, unless only the buying rate is asked for."""
    if sides == {"compra"}:
        # Only the first, since a file's name may follow.
        title, credit = (t.replace("venda", "compra", 1) for t in (prices.title, prices.credit))
        prices = replace(prices, title=title, credit=credit)
    elif "compra" in sides and not shows_both:
        prices = replace(prices, gaps=[*prices.gaps, ONE_SIDE])
    elif "compra" in sides and "buy" not in prices.extras:
        gap = f"Falta a PTAX de compra {of_pair(prices.asset)} de {day(prices.last_day)}."
        prices = replace(prices, gaps=[*prices.gaps, gap])
    return replace(prices, notes=[f"Os cálculos foram feitos {prices.credit}.", *prices.notes])


def _file_on_side(file: ImportedSeries, sides: set[str]) -> tuple[ImportedSeries, list[str]]:
    """A named file on the side that is asked for, and the gaps if it cannot give that."""
    if not file.ptax or not sides:
        return file, [ONE_COLUMN] * ("compra" in sides)
    side: Side = "compra" if sides == {"compra"} else "venda"
    if side not in file.ptax:
        raise NoDataError(f"O arquivo “{file.name}” não traz a PTAX de {side}.")
    notes = [f"Usei a taxa de {side} do arquivo.", *file.warnings]
    return replace(file, closes=file.ptax[side], warnings=notes), [ONE_SIDE] * (len(sides) > 1)


def _with_buy(prices: Prices) -> Prices:
    return replace(prices, extras=prices.extras.reindex(prices.closes.index, columns=["buy"]))


def open_market(settings: Settings, store: Store, *stand_ins: PriceSource) -> Market:
    """The real sources, except where `stand_ins` has one of the same name."""
    key = settings.coingecko_api_key
    real = [
        Ptax(),
        Ecb(),
        CoinGecko(key.get_secret_value() if key else None, settings.coingecko_plan),
        Yahoo(settings.advisor_home / "yahoo"),
        Sgs(),
        Focus(),
    ]
    cache = QuoteCache(QuoteTables(store.engine), settings.advisor_home / "run" / "sources")
    return Market([*real, *stand_ins], cache, Imports(store.engine))
