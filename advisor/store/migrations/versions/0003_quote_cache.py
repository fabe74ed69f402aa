"""The cache of live sources."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "quotes",
        sa.Column("series", sa.String, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("close", sa.Double, nullable=False),
        sa.Column("open", sa.Double),
        sa.Column("high", sa.Double),
        sa.Column("low", sa.Double),
        sa.Column("buy", sa.Double),
        sa.Column("repeated", sa.Boolean, nullable=False),
        sa.Column("unfinished", sa.Boolean, nullable=False),
    )
    op.create_table(
        "fetched_ranges",
        sa.Column("series", sa.String, nullable=False, index=True),
        sa.Column("first_day", sa.Date, nullable=False),
        sa.Column("last_day", sa.Date, nullable=False),
        sa.Column("expires", sa.Double),
    )
    op.create_table(
        "source_pauses",
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("cause", sa.String, nullable=False),
        sa.Column("until", sa.Double, nullable=False),
    )
