"""Retryable wrappers around the domain. A method's name persists in Temporal's histories."""

# The type of a failure whose message was written for users.
EXPLAINED = "Explained"
# The type of such a failure that says nothing about the work: the database was away.
OUTAGE = "Outage"
FORESEEN = (EXPLAINED, OUTAGE)
# The signal by which `chat` streams to its workflow.
TOKENS = "tokens"
# The signal that tells a run on a thread to look again whether its turn has come.
WAKE = "wake"
