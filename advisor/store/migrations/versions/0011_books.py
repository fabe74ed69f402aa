"""Users' spreadsheets of invoices, with their versions and working papers."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "books",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("version", sa.String, nullable=False),
        sa.Column("summary", sa.JSON, nullable=False),
    )
    op.create_table(
        "book_contents",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("book", sa.String, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
