"""Threads, ratings, search and the figures of /metrics."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("analyses", sa.Column("words", sa.String, nullable=False, server_default=""))
    op.add_column("analyses", sa.Column("thread_id", sa.String))
    op.add_column("analyses", sa.Column("schedule_id", sa.String))
    op.add_column("analyses", sa.Column("rating", sa.Integer))
    op.create_index("ix_analyses_status", "analyses", ["status"])
    op.create_index("ix_analyses_thread", "analyses", ["thread_id", "created_at"])
    op.create_index("ix_analyses_schedule", "analyses", ["schedule_id", "created_at"])
    op.create_table(
        "threads",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("length", sa.Integer, nullable=False),
    )
    op.create_table(
        "turns",
        sa.Column("thread_id", sa.String, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.String, nullable=False, unique=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("is_open", sa.Boolean, nullable=False),
        sa.Column("message", sa.String, nullable=False),
        sa.Column("reading", sa.String),
        sa.Column("reply", sa.String),
        sa.Column("details", sa.JSON, nullable=False),
    )
    op.create_index("ix_turns_open", "turns", ["is_open", "thread_id", "number"])
    op.create_table(
        "tallies",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("label", sa.String, primary_key=True),
        sa.Column("total", sa.Double, nullable=False),
    )
