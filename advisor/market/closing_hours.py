"""When each series takes its day's price, and so which news that price already holds."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from advisor.calendars.business_days import ONE_DAY
from advisor.calendars.events import CalendarEvent
from advisor.market.prices import Prices
from advisor.portuguese.currencies import CRYPTO

_NEW_YORK = ZoneInfo("America/New_York")
_BY_SOURCE = {
    "ptax": time(13, 10, tzinfo=ZoneInfo("America/Sao_Paulo")),
    "ecb": time(14, 15, tzinfo=ZoneInfo("Europe/Berlin")),
}
_BY_ASSET = {
    # The exchange moves its hours to close with New York.
    "IBOV": time(16, tzinfo=_NEW_YORK),
    "DXY": time(17, tzinfo=_NEW_YORK),
    "GOLD": time(13, 30, tzinfo=_NEW_YORK),
    **dict.fromkeys(("BRENT", "WTI"), time(14, 30, tzinfo=_NEW_YORK)),
    **dict.fromkeys(CRYPTO, time(23, 59, tzinfo=ZoneInfo("UTC"))),
}
ECB_MORNING = (
    "O BCE fixa a sua taxa na manhã do Brasil, por volta das 9h ou 10h. A variação de um dia "
    "vai de uma manhã à outra, e pode diferir muito da que a PTAX ou o fechamento mostram."
)


def last_day_before(event: CalendarEvent, prices: Prices) -> date:
    """The last day whose price was taken before the news. An unknown hour counts as before."""
    hour = _BY_SOURCE.get(prices.source) or _BY_ASSET.get(prices.asset.base)
    is_after = event.moment and hour and datetime.combine(event.day, hour) > event.moment
    return event.day - ONE_DAY if is_after else event.day
