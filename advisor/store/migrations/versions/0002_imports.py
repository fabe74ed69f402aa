"""Series imported from files."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("asset", sa.String, nullable=False),
        sa.Column("frequency", sa.String, nullable=False),
        sa.Column("closes", sa.LargeBinary, nullable=False),
        sa.Column("warnings", sa.JSON, nullable=False),
    )
