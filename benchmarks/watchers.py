"""How much fifty watchers slow a run."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.rig import QUESTION, model_server

WATCHERS, ROUNDS = 50, 7


def main() -> None:
    with model_server() as (server, _), ThreadPoolExecutor(WATCHERS) as pool:

        def seconds(watchers: int) -> float:
            began = time.perf_counter()
            id = server.start(QUESTION)["id"]
            seen = pool.map(server.all_events, [id] * watchers)
            server.read(id, wait=True)
            took = time.perf_counter() - began
            assert list(seen) == [server.all_events(id)] * watchers
            return took

        seconds(1)
        alone, watched = map(
            median, zip(*[(seconds(0), seconds(WATCHERS)) for _ in range(ROUNDS)], strict=True)
        )
    print(
        f"watched {watched:.2f} s / unwatched {alone:.2f} s = {watched / alone:.2f} (at most 1.3)"
    )


if __name__ == "__main__":
    main()
