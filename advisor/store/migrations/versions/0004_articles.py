"""News articles and their keyword index."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "articles",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("id", sa.String, nullable=False, unique=True),
        sa.Column("link", sa.String, unique=True),
        sa.Column("day", sa.Date, nullable=False, index=True),
        sa.Column("article", sa.JSON, nullable=False),
    )
    count = op.create_table(
        "article_count",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("total", sa.Integer, nullable=False),
    )
    op.bulk_insert(count, [{"id": uuid.uuid4().hex, "total": 0}])
    op.create_table(
        "article_terms",
        sa.Column("term", sa.String, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("weight", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "term_counts",
        sa.Column("term", sa.String, primary_key=True),
        sa.Column("total", sa.Integer, nullable=False),
    )
    op.create_table(
        "news_requests",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("expires", sa.Double, nullable=False),
    )
