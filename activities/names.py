"""Names that persist in Temporal histories. Workflows import these, not the activities."""

from advisor.models.run import Role

RUN_STEP = "run_step"
FINISH = "finish"
ROLE_ACTIVITIES: dict[Role, str] = {"planner": "plan", "writer": "write", "verifier": "verify"}

# The type of a failure whose message was written for users.
EXPLAINED = "Explained"
