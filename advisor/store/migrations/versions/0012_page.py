"""What kind of run each analysis was, searchable chats, ended sessions, and notices still owed."""

import sqlalchemy as sa
from alembic import op

from advisor.portuguese.text import fold

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column(
        "analyses", sa.Column("kind", sa.String, nullable=False, server_default="question")
    )
    analyses = sa.table("analyses", sa.column("kind"), sa.column("request", sa.JSON))
    is_a_rerun = analyses.c.request[("rerun", "of")].as_string().is_not(None)
    op.execute(analyses.update().where(is_a_rerun).values(kind="rerun"))
    op.create_index("ix_analyses_outcome", "analyses", ["kind", "created_at", "status", "rating"])

    op.add_column("turns", sa.Column("words", sa.String, nullable=False, server_default=""))
    turns = sa.table("turns", sa.column("run_id"), sa.column("message"), sa.column("words"))
    chats = sa.select(turns.c.run_id, turns.c.message).where(turns.c.run_id.startswith("run"))
    for run_id, message in op.get_bind().execute(chats).all():
        op.execute(turns.update().where(turns.c.run_id == run_id).values(words=fold(message)))

    op.create_table(
        "ended_sessions",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.create_table(
        "owed_notices",
        sa.Column("schedule_id", sa.String, primary_key=True),
        sa.Column("channel", sa.String, primary_key=True),
        sa.Column("is_met", sa.Boolean, primary_key=True),
        sa.Column("analysis_id", sa.String, nullable=False),
        sa.Column("firing", sa.JSON, nullable=False),
        sa.Column("is_sent", sa.Boolean, nullable=False),
    )
