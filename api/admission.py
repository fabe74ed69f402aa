"""What analyses and assistants' turns share on their way from the store to Temporal."""

from datetime import timedelta

# A record is written a moment before its workflow starts.
START_GRACE = timedelta(seconds=30)
LOST = "A execução terminou no Temporal sem guardar um resultado."
