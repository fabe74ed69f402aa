import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor.analytics import backtest, indicators, risk, series
from advisor.errors import NoDataError
from advisor.market import ecb_history

PUBLISHED = Path(__file__).parents[3] / "shared" / "data" / "indicators"
STRATEGIES = [
    lambda closes: backtest.sma_crossover(closes, 3, 8),
    lambda closes: backtest.rsi_reversal(closes, 3),
    lambda closes: backtest.bollinger_bounce(closes, 8),
]
walks = st.lists(st.floats(-0.05, 0.05), min_size=30, max_size=60).map(
    lambda steps: closes(5 * np.exp(np.cumsum(steps)))
)


def closes(values):
    return pd.Series(list(values), pd.bdate_range("2024-01-01", periods=len(values)), dtype=float)


def test_volatility_is_the_annualised_sample_deviation():
    returns = series.log_returns(closes([1, math.exp(0.01), 1]))
    assert series.volatility(returns) == pytest.approx(0.01 * math.sqrt(2) * math.sqrt(252) * 100)


def test_drawdown_runs_from_the_peak_before_the_trough():
    peak, trough = risk.deepest_drawdown(closes([4, 5, 3, 6, 5]))
    assert (peak.value, trough.value) == (5, 3)


def test_backtest_pays_for_an_opening_position_and_no_final_exit():
    prices = closes([100, 110, 55, 110, 121])
    run = backtest.simulate(prices, pd.Series([1.0, 0, 0, 1, 0], prices.index), cost=0.01)
    assert run.equity.iloc[-1] == pytest.approx(1.1 * 1.1 * 0.99**3)
    assert run.trades == 3


def test_a_strategy_that_never_enters_has_no_sharpe():
    prices = closes([1, 2, 3])
    assert backtest.simulate(prices, prices * 0, cost=0).sharpe is None


@pytest.mark.parametrize(
    "compute",
    [
        lambda short: indicators.sma(short, 20),
        indicators.rsi,
        indicators.bollinger,
        indicators.macd,
        lambda short: series.volatility(series.log_returns(short)),
        lambda short: risk.correlation(short, short),
    ],
)
def test_too_little_data_is_a_stated_error(compute):
    with pytest.raises(NoDataError, match="exige ao menos"):
        compute(closes([5, 6]))


def test_correlation_with_a_flat_series_is_an_error_not_nan():
    with pytest.raises(NoDataError, match="não variou"):
        risk.correlation(closes([0, 0, 0]), closes([1, 2, 4]))


def test_bands_of_a_tiny_rate_keep_their_width():
    tiny = closes(np.linspace(1e-9, 2e-9, 20))
    width = indicators.bollinger(tiny).upper.iloc[-1] - tiny.mean()
    assert width == pytest.approx(2 * tiny.std(ddof=0), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("price", "rsi", "label"),
    [
        (111, 60, "Alta Volatilidade"),
        (89, 40, "Alta Volatilidade"),
        (103, 60, "Tendência de Alta"),
        (103, 71, "Neutro"),
        (102, 60, "Neutro"),
        (97, 40, "Tendência de Baixa"),
        (97, 29, "Neutro"),
    ],
)
def test_technical_summary_takes_the_first_match(price, rsi, label):
    assert indicators.classify(price, sma50=100, rsi14=rsi, lower=90, upper=110) == label


@given(walks, st.integers(15, 28), st.sampled_from(STRATEGIES), st.floats(0.5, 2))
def test_a_backtest_never_uses_a_price_before_it_is_known(prices, day, strategy, shock):
    altered = prices.copy()
    altered.iloc[day:] *= shock
    true, other = (backtest.simulate(p, strategy(p), 0).equity for p in (prices, altered))
    pd.testing.assert_series_equal(true.iloc[:day], other.iloc[:day])
    # The position held into the shock was chosen before it.
    held = strategy(prices).loc[prices.index[day - 1]]
    move = altered.iloc[day] / altered.iloc[day - 1] - 1
    assert other.iloc[day] / other.iloc[day - 1] == pytest.approx(1 + held * move)


@given(st.permutations(["USD", "BRL", "EUR", "JPY", "GBP", "MXN"]))
def test_inverting_a_pair_negates_its_log_returns(codes):
    one, other = (
        series.log_returns(ecb_history.cross_rate(ecb_history.bundled_history(), "/".join(pair)))
        for pair in (codes[:2], codes[1::-1])
    )
    assert one.abs().max() > 0
    np.testing.assert_allclose(one, -other, atol=1e-12)


@pytest.mark.skipif(not PUBLISHED.exists(), reason="the published tables are not in this project")
@pytest.mark.parametrize(
    ("file", "column", "compute", "tolerance"),
    [
        ("rsi_14", "rsi", indicators.rsi, 0.01),
        ("sma_ema_10", "sma", lambda c: indicators.sma(c, 10), 0.011),
        ("sma_ema_10", "ema", lambda c: indicators.ema(c, 10), 0.011),
        ("bollinger_20_2", "high", lambda c: indicators.bollinger(c).upper, 1e-6),
        ("bollinger_20_2", "low", lambda c: indicators.bollinger(c).lower, 1e-6),
    ],
)
def test_indicators_match_the_stockcharts_tables(file, column, compute, tolerance):
    table = pd.read_csv(PUBLISHED / f"stockcharts_{file}.csv").rename(columns=str.lower)
    published = table.filter(like=column).iloc[:, 0].dropna()
    np.testing.assert_allclose(compute(closes(table["close"])), published, atol=tolerance, rtol=0)
