"""An imported file may keep selling and buying rates that stand for the PTAX."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("imports", sa.Column("ptax_sell", sa.LargeBinary))
    op.add_column("imports", sa.Column("ptax_buy", sa.LargeBinary))
