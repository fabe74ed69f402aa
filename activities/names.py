"""Names that persist in Temporal histories. Workflows import these, not the activities."""

from advisor.models.run import Role

TAKE_TURN = "take_turn"
RUN_STEP = "run_step"
DESCRIBE_DATA = "describe_data"
RUN_CODE = "run_code"
FINISH = "finish"
ROLE_ACTIVITIES: dict[Role, str] = {
    "planner": "plan",
    "coder": "write_code",
    "writer": "write",
    "verifier": "verify",
}

PREPARE_FIRING = "prepare_firing"
CHECK_CONDITION = "check_condition"
RECORD_READING = "record_reading"
RECORD_RUN = "record_run"
NOTIFY = "notify"
REFRESH_NEWS = "refresh_news"

AWAIT_TURN = "await_turn"
CHAT = "chat"
PREPARE_ANALYSIS = "prepare_analysis"
RECORD_ANALYSIS = "record_analysis"
READ_ANALYSIS = "read_analysis"
END_TURN = "end_turn"
TOKENS = "tokens"
"""The signal by which `chat` streams to its workflow."""

# The type of a failure whose message was written for users.
EXPLAINED = "Explained"
