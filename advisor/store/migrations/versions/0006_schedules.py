"""Recurring analyses, alerts and their notices."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "schedules",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("met_by", sa.String),
        sa.Column("condition_state", sa.JSON),
        sa.Column("last_run", sa.JSON),
        sa.Column("last_analysis", sa.JSON),
    )
    op.create_table(
        "deliveries",
        sa.Column("analysis_id", sa.String, primary_key=True),
        sa.Column("channel", sa.String, primary_key=True),
    )
