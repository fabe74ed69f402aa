"""The tables as they are today. Every change here needs a migration."""

import sqlalchemy as sa

metadata = sa.MetaData()

analyses = sa.Table(
    "analyses",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, index=True),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("analysis", sa.JSON, nullable=False),
    sa.Column("events", sa.JSON, nullable=False),
)

# Quotes and charts, named by the hash of their bytes so that analyses share them.
artifacts = sa.Table(
    "artifacts",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

# Series from the user's own files. The id is the name in lower case.
imports = sa.Table(
    "imports",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("asset", sa.String, nullable=False),
    sa.Column("frequency", sa.String, nullable=False),
    sa.Column("closes", sa.LargeBinary, nullable=False),
    sa.Column("warnings", sa.JSON, nullable=False),
)
