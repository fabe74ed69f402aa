"""When stored content was last used, so that pruning spares what a running analysis needs."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    for table in ("artifacts", "book_contents"):
        op.add_column(table, sa.Column("used_at", sa.DateTime(timezone=True)))
