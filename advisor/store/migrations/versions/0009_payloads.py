"""Large messages of workflows, and each analysis's count of feedback messages."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("analyses", sa.Column("feedback", sa.Integer, nullable=False, server_default="0"))
    op.create_table(
        "payloads",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.Column("used_at", sa.DateTime(timezone=True), nullable=False, index=True),
    )
