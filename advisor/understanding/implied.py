"""What a message's findings ask for by themselves, so that none of them goes unanswered."""

from dataclasses import dataclass
from datetime import date

from advisor.answers.refusals import NARROW
from advisor.calendars.business_days import ONE_DAY
from advisor.domain.query import Query, Unread
from advisor.portuguese.period_phrases import days_in
from advisor.understanding.message import Message
from advisor.understanding.money import MOVES
from advisor.understanding.requests import ABOUT_AMOUNTS
from advisor.understanding.timing import VERSUS

OF_A_SUM = {"quantity", "times", "split", "share", "markup", "discount", "fee", "less"}
# Beside the conversion at a past day, the change since then only adds a sentence.
LIKELY_GAIN = -0.7
_STEPS = ("week", "month", "quarter", "year")


@dataclass
class Reading:
    message: Message
    query: Query
    earlier: Query
    today: date

    def add(self, request: str, *, unless: tuple[str, ...] = ()) -> None:
        if not self.query.asks(request, *unless):
            self.query.requests.append(request)

    def drop(self, *requests: str) -> None:
        self.query.requests = [each for each in self.query.requests if each not in requests]

    def has(self, *roles: str) -> bool:
        return any(number.role in roles for number in self.query.numbers)

    @property
    def new_roles(self) -> list[str]:
        return [number.role for number in self.query.numbers if not number.is_inherited]

    @property
    def is_in_parts(self) -> bool:
        return self.query.asks("each_month") or self.has("part")

    @property
    def looks_back(self) -> bool:
        return any(span.first < self.today for span in self.query.periods)

    @property
    def has_a_start(self) -> bool:
        return any(span.grain == "between_days" for span in self.query.periods)


def imply(reading: Reading) -> None:
    for rule in (
        _amounts,
        _hypotheses,
        _indicators,
        _events,
        _sums,
        _gains,
        _rules,
        _tables,
        _rest,
    ):
        rule(reading)


def _amounts(reading: Reading) -> None:
    """An amount is there to be converted, and so is the last one, if a follow-up has none."""
    message, query = reading.message, reading.query
    is_about_money = query.asks(*ABOUT_AMOUNTS, *NARROW, "explain", "real_terms", "table")
    is_supposed = set(MOVES) & set(reading.new_roles)
    if is_supposed and not query.asks("scenario", "window_moves", *NARROW - {"total"}):
        reading.drop("convert")
        reading.add("scenario")
    elif is_about_money:
        return
    elif message.says("same") and query.amounts and message.of("figure", "cost"):
        query.requests = ["convert", *(each for each in query.requests if each == "mean")]
    elif message.amounts and message.requests:
        reading.add("gain_loss" if query.asks("change") else "convert")
    elif reading.earlier.asks(*ABOUT_AMOUNTS) and not message.of("currency", "pair"):
        for about_a_rate, about_it in (("quote", "convert"), ("change", "gain_loss")):
            if query.amounts and query.periods and query.asks(about_a_rate):
                reading.add(about_it)


def _hypotheses(reading: Reading) -> None:
    """Stated rates or moves make a hypothesis, and dates a gain."""
    query, earlier = reading.query, reading.earlier
    rates = sum(n.role in ("booked", "rate", "level", "target") for n in query.numbers)
    is_bare = not (reading.message.of("figure") or earlier.periods)
    is_a_path = query.requests == ["change"] and rates == 2 and not query.periods
    if is_a_path or (query.requests == ["gain_loss"] and earlier.asks("scenario") and is_bare):
        query.requests = ["scenario"]
    elif query.requests == ["scenario"] and query.amounts and not query.numbers:
        query.requests = ["gain_loss" if reading.looks_back else "scenario"]


def _indicators(reading: Reading) -> None:
    message, query = reading.message, reading.query
    others = NARROW - {"advice", "forecast"}
    if message.of("indicator") and not query.asks("technical", "backtest", "explain", *others):
        query.requests = ["technical"] if message.says("same") else [*query.requests, "technical"]


def _events(reading: Reading) -> None:
    query, events = reading.query, reading.message.of("event")
    if (
        events
        and not reading.has_a_start
        and query.asks("quote", "change", "overview", "volatility")
    ):
        reading.add(
            "event", unless=("event_series", "headlines", "meetings", "seasonality", *NARROW)
        )
    elif events and not query.periods and set(query.requests) <= {"mean", "max", "min"}:
        query.unread += [Unread(kind="unknown_period", text=event.text) for event in events]


def _sums(reading: Reading) -> None:
    query, roles = reading.query, reading.new_roles
    is_one_foreign = [amount.currency != "BRL" for amount in query.amounts] == [True]
    has_costs = query.requests == ["my_rate"] and reading.has("fee", "spread", "iof")
    if query.asks("convert") and OF_A_SUM & set(roles):
        reading.add("arithmetic", unless=tuple(NARROW))
    if reading.is_in_parts and query.asks("convert", "scenario"):
        reading.add("total", unless=("average_rate", "gain_loss"))
    if is_one_foreign and (query.requests == ["iof"] or has_costs):
        reading.add("convert")
    if {"paid", "received"} <= {amount.role for amount in query.amounts} and query.asks("convert"):
        reading.add("total")
    has_two_offers = max(roles.count("spread"), roles.count("fee")) > 1 and len(query.amounts) == 1
    if has_two_offers and query.asks("convert"):
        reading.add("better_offer")


def _gains(reading: Reading) -> None:
    message, query = reading.message, reading.query
    if query.amounts and message.means_that_rate:
        # "Se eu tivesse vendido nesse dia", after a high.
        for extreme in {"max", "min"} & set(reading.earlier.requests):
            reading.add(extreme)
    if query.amounts and query.asks("gain_loss") and query.asks("mean", "max", "min"):
        reading.add("convert")
    is_one_foreign = [amount.currency != "BRL" for amount in query.amounts] == [True]
    is_likely = reading.has_a_start or message.margins["gain_loss"] > LIKELY_GAIN
    if query.requests == ["convert"] and is_one_foreign and is_likely and not query.numbers:
        query.requests += ["gain_loss"] * reading.looks_back
    if query.asks("table") and reading.earlier.asks("gain_loss"):
        reading.add("gain_loss", unless=("mean", "quote"))
    is_by_month = query.asks("table") or query.named("step") == ["month"]
    if is_by_month and query.asks("gain_loss"):
        query.traits.append("monthly")


def _rules(reading: Reading) -> None:
    """The day's rate must not pass for the one that the law asks for."""
    query, has_own_rate = reading.query, reading.has("rate", "booked")
    if not any(trait.startswith("for_") for trait in query.traits):
        is_a_closing = any((span.last + ONE_DAY).day == 1 for span in query.periods)
        query.traits += ["for_balance"] * (
            is_a_closing and reading.message.margins["legal_rate"] > 0
        )
    elif query.asks("convert", "quote") and not has_own_rate:
        reading.add("legal_rate")
    elif has_own_rate and query.asks("gain_loss", "my_rate") and not query.asks("for_balance"):
        reading.drop("convert")
        reading.add("legal_rate")


def _tables(reading: Reading) -> None:
    """No one figure is "a variação semanal em dois anos", nor both sides of a month's PTAX."""
    query = reading.query
    is_by_units = set(query.named("unit")[:1]) - {"day"} and not reading.has("length")
    if query.asks("window_moves") and is_by_units and reading.has("number", "claim", *MOVES):
        reading.add("table")
    if query.amounts or not query.asks("change", "quote", "mean", "history"):
        return
    steps = [days_in(step) for step in query.named("step") if step in _STEPS]
    longest = max(((span.last - span.first).days for span in query.periods), default=0)
    is_by_steps = steps and longest > 2 * steps[0] and len(query.requests) == 1
    has_both_sides = len(query.named("side")) > 1 and longest
    if is_by_steps or has_both_sides or query.asks("each_month"):
        reading.add("table")


def _rest(reading: Reading) -> None:
    message, query = reading.message, reading.query
    dated = message.of("period")
    is_a_base = len(dated) == 1 and {*VERSUS, "compara"} & set(message.words_before(dated[0], 2))
    is_of_a_day = [span.grain for span in query.periods] == ["day"] and not query.is_follow_up
    if query.asks("than") and query.requests == ["versus_past"] and not query.periods:
        query.requests = ["quote"] if len(message.of("currency")) > 1 else query.requests
    elif query.requests in (["quote"], ["change"]) and is_a_base and is_of_a_day:
        # "Quanto está contra ontem?"
        query.requests = ["versus_past"]
    elif query.requests == ["change"] and reading.earlier.requests == ["quote"] and not dated:
        # After a past day's rate, "subiu quanto?" may mean since then.
        query.requests += ["versus_past"] * (reading.looks_back and query.periods[0].grain == "day")
    if (
        message.says("same")
        and message.of("official_rate")
        and not query.asks("real_terms", "focus")
    ):
        query.requests = ["interest"]
    elif (
        query.requests == ["interest"] and set(query.subjects) - {"BRL"} and message.of("currency")
    ):
        reading.add("change" if any(span.grain != "day" for span in query.periods) else "quote")
    if message.says("same") and not query.requests and (query.subjects or query.unread):
        reading.add("overview" if any(span.grain != "day" for span in query.periods) else "quote")
