"""How each tool's time grows with the history: python -m benchmarks.tools"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

from currency_converter import CURRENCY_FILE

from advisor.domain.plan import Step
from advisor.domain.run import StepCall
from advisor.errors import NoDataError
from advisor.market import ecb_history
from advisor.market.market import open_market
from advisor.market.sources.ecb import Ecb
from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.records import Store
from advisor.tools import TOOLS
from advisor.wiring import open_services
from tests.support.samples import QUESTION, tool_calls


def best_ms(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=9)) * 1000


def main() -> None:
    history = ecb_history.bundled_history()
    long = history[history["BRL"].notna()]
    short = long.iloc[-(len(long) // 10) :]
    as_of = long.index[-1].date()
    with TemporaryDirectory() as home:
        settings = Settings(advisor_home=Path(home), live_data=False, database_url=None)
        store, request = Store(open_database(settings)), settings.request(QUESTION, as_of)
        print(f"{'tool':20} {len(short):>6} days {len(long):>6} days   ratio (target: at most 12)")
        times = {}
        for name, args in tool_calls("USD/BRL", as_of).items():
            if name == "event_study":
                args = {**args, "kind": "copom", "day": short.index[len(short) // 2].date()}
            step = Step(id=1, action=TOOLS[name].action, description="", tool=name, args=args)
            call = StepCall(request=request, step=step, inputs=[])
            markets = (open_market(settings, store, Ecb(history=t)) for t in (short, long))
            runs = [partial(open_services(settings, store, m).executor.run, call) for m in markets]
            try:
                few, times[name] = map(best_ms, runs)
            except NoDataError:
                print(f"{name:20} its sample needs more than the short history")
                continue
            print(f"{name:20} {few:8.1f} ms {times[name]:8.1f} ms {times[name] / few:7.1f}")
        executor, end = open_services(settings, store).executor, str(as_of)
        daily = {"assets": ["EUR/USD"], "period": {"start": f"{as_of.year - 25}-01-01", "end": end}}
        year = {"start": f"{as_of.year}-01-01", "end": end}
        for name, args in (
            ("by_period", daily | {"unit": "day", "measures": ["close", "change"]}),
            ("ranking", {"group": "all", "period": year}),
        ):
            step = Step(id=1, action=TOOLS[name].action, description="", tool=name, args=args)
            run = partial(executor.run, StepCall(request=request, step=step, inputs=[]))
            rows = len(run().result.tables[0].rows)
            print(f"{name}, {rows} rows: {best_ms(run):.0f} ms (target: under 1,000)")
    reading = best_ms(partial(ecb_history.read_history, CURRENCY_FILE))
    print(
        f"\nwhole-history backtest {times['backtest']:.1f} ms / reading the ECB file "
        f"{reading:.1f} ms = {times['backtest'] / reading:.2f} (target: under 1)"
    )


if __name__ == "__main__":
    main()
