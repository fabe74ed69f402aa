"""What analyses and assistants' turns share on their way from the store to Temporal."""

from datetime import timedelta

from advisor.errors import BusyError
from advisor.settings import Settings
from advisor.store.records import Store

# A record is written a moment before its workflow starts.
START_GRACE = timedelta(seconds=30)
LOST = "A execução terminou no Temporal sem guardar um resultado."


def admit(store: Store, settings: Settings, run_id: str, what: str) -> None:
    """Call it right after storing a run, so that two callers cannot both take the last place."""
    limit = settings.max_runs_in_flight
    if store.in_flight() > limit:
        store.discard(run_id)
        raise BusyError(f"Já há {limit} {what} em andamento, que é o limite.")
