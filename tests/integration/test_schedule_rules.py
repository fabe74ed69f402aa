"""Calendars, conditions and notices, with no Temporal."""

from datetime import UTC, datetime, timedelta

import pytest

from advisor.domain.answer import Answer
from advisor.domain.schedule import Definition, Firing, Slot
from advisor.errors import BadInputError
from advisor.portuguese.printing import day
from advisor.schedules.conditions import check, in_words
from advisor.schedules.cron import Cron, check_calendar, read_cron
from advisor.schedules.notices import notice_of
from advisor.settings import Settings, today
from advisor.store.schedules import ScheduleTables
from tests.support.scheduling import Desk


@pytest.fixture
def desk(fresh_store):
    return Desk(None, fresh_store, "unused")


def checked(alert, desk):
    given = (alert.definition.condition, alert.request, alert.slot.scheduled_at)
    return check(*given, desk.services.executor)


def firing(kind, direction, threshold, name="Teto", **more):
    condition = {"kind": kind, "direction": direction, "threshold": threshold, **more}
    request = Settings().request("Qual a cotação do dólar?", source="mesa")
    return Firing(
        slot=Slot(schedule_id="sc", scheduled_at=datetime.now(UTC), analysis_id=request.id),
        definition=Definition(name=name, question="?", cron="* * * * *", condition=condition),
        revision=0,
        request=request,
        delivery_attempts=1,
    )


def test_cron_reads_lists_ranges_steps_and_names():
    expected = Cron([0, 20, 40], [9, 10, 18], [25, 28, 31], [1, 2, 3], [0, 5, 6])
    assert read_cron("*/20 9-10,18 25/3 JAN-mar fri-sun") == expected
    assert read_cron("0 0 * * 7").weekdays == [0]


@pytest.mark.parametrize(
    ("cron", "zone", "message"),
    [
        ("@daily", "UTC", "cinco campos"),
        ("* * * * * *", "UTC", "cinco campos"),
        ("60 * * * *", "UTC", "minuto"),
        ("*/0 * * * *", "UTC", "minuto"),
        ("٣ * * * *", "UTC", "minuto"),
        ("0 18-9 * * *", "UTC", "hora"),
        ("0 0 L * *", "UTC", "dia do mês"),
        ("0 0 * * seg", "UTC", "dia da semana"),
        ("0 0 31 2,4 *", "UTC", "nunca dispara"),
        ("30 2 8-14 3 sun", "America/New_York", "nunca dispara"),
        ("0 0 * * *", "Brasília", "fuso"),
        ("0 0 * * *", "localtime", "fuso"),
    ],
)
def test_a_calendar_that_cannot_work_is_refused(cron, zone, message):
    with pytest.raises(BadInputError, match=message):
        check_calendar(cron, zone)


@pytest.mark.parametrize(
    ("condition", "closes", "met", "value"),
    [
        (("price", "above", 6), [5, 6.01], True, "R$ 6,0100"),
        (("price", "above", 6), [7, 6], False, "R$ 6,0000"),
        (("price", "below", 6), [7, 5.9], True, "R$ 5,9000"),
        (("change", "up", 1), [5, 5.05], False, "alta de 1,00%"),
        (("change", "up", 1), [5, 5.1], True, "alta de 2,00%"),
        (("change", "up", 1), [5, 4.9], False, "queda de 2,00%"),
        (("change", "down", 1), [5, 4.9], True, "queda de 2,00%"),
        (("change", "either", 1), [5, 4.9], True, "queda de 2,00%"),
        # Seven gains of 0,3 and seven losses of 0,1.
        (("rsi", "above", 70), [5 + n // 2 * 0.2 + n % 2 * 0.3 for n in range(15)], True, "75,00"),
        (("rsi", "below", 30), [5 + n // 2 * 0.2 + n % 2 * 0.3 for n in range(15)], False, "75,00"),
    ],
)
def test_a_condition_is_checked_and_says_its_value(desk, condition, closes, met, value):
    desk.quote(*closes)
    reading = checked(firing(*condition), desk)
    assert reading.met is met
    assert value in reading.text and day(today()) in reading.text and "mesa" in reading.text


def test_a_change_reaches_back_its_number_of_quotes(desk):
    desk.quote(1, 5, 9, 9, 5.5)
    alert = firing("change", "either", 2.5, quotes=3)
    fact = checked(alert, desk).fact
    assert (fact.value, fact.start) == (pytest.approx(10), today() - timedelta(3))
    said = "alta ou queda do dólar de mais de 2,5% em 3 pregões"
    assert in_words(alert.definition.condition) == said


@pytest.mark.parametrize(
    ("condition", "days_ago"),
    [(("price", "above", 1), 6), (("change", "up", 1), 6), (("rsi", "above", 70), 0)],
)
def test_old_or_too_few_quotes_are_missing_data(desk, condition, days_ago):
    desk.quote(5, 6, days_ago=days_ago)
    reading = checked(firing(*condition), desk)
    assert (reading.met, reading.fact) == (None, None)
    assert ("Não tenho a cotação" if days_ago else "ao menos 15 pregões") in reading.text


def test_a_retry_keeps_the_alert_and_a_check_of_an_edited_condition_is_void(desk, fresh_store):
    desk.quote(7)
    tables = ScheduleTables(fresh_store.engine)
    first, second = firing("price", "above", 6), firing("price", "above", 6)
    id = tables.add(first.definition, limit=1).id
    for each in (first, second):
        each.slot.schedule_id, each.reading = id, checked(each, desk)
    assert [tables.record_reading(each) for each in (first, first, second)] == [True, True, False]
    tables.edit(id, {"source": "ecb"})
    assert not tables.record_reading(second) and tables.get(id).condition_state is None


def test_a_notice_is_plain_text_that_calls_nobody_and_fits(desk):
    desk.quote(6.1)
    alert = firing("price", "above", 6, name="@everyone <!channel>")
    alert.reading = checked(alert, desk)
    markdown = (
        "**Subiu** \\*muito\\*.\n\n- [Manchete](https://jornal.example/a)\n\n" + "R$ 6,1000 " * 99
    )
    analysis = alert.request.queued().model_copy(update={"answer": Answer(markdown=markdown)})
    notice = notice_of(alert, analysis)
    assert "Subiu *muito*.\n\n• Manchete (https://jornal.example/a)" in notice.text
    assert "@everyone" not in notice.text and "<!" not in notice.text
    assert "everyone" in notice.text and "everyone" not in notice.title
    for limit in range(600, 610):
        text, footer = notice.body(limit).split("…\n\n")
        assert len(notice.body(limit)) <= limit and text.endswith(("R$", "6,1000"))
        assert "Não é recomendação" in footer
