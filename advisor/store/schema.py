"""The tables as they are today. Every change here needs a migration."""

from datetime import UTC, datetime

import sqlalchemy as sa


class Moment(sa.TypeDecorator[datetime]):
    """A time that is read back in UTC. SQLite drops the zone of what was stored."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = sa.MetaData()

analyses = sa.Table(
    "analyses",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("created_at", Moment, nullable=False, index=True),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("analysis", sa.JSON, nullable=False),
    sa.Column("events", sa.JSON, nullable=False),
    # The question in lower case without accents, for search.
    sa.Column("words", sa.String, nullable=False, server_default=""),
    sa.Column("thread_id", sa.String),
    sa.Column("schedule_id", sa.String),
    sa.Column("rating", sa.Integer),
    # How many messages it was sent while it ran.
    sa.Column("feedback", sa.Integer, nullable=False, server_default="0"),
    # A question, a rerun, or a proposal of a schedule.
    sa.Column("kind", sa.String, nullable=False, server_default="question"),
    sa.Index("ix_analyses_outcome", "kind", "created_at", "status", "rating"),
    sa.Index("ix_analyses_status", "status"),
    sa.Index("ix_analyses_thread", "thread_id", "created_at"),
    sa.Index("ix_analyses_schedule", "schedule_id", "created_at"),
)

threads = sa.Table(
    "threads",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("length", sa.Integer, nullable=False),
)

turns = sa.Table(
    "turns",
    metadata,
    sa.Column("thread_id", sa.String, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("run_id", sa.String, nullable=False, unique=True),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("is_open", sa.Boolean, nullable=False),
    sa.Column("message", sa.String, nullable=False),
    sa.Column("reading", sa.String),
    sa.Column("reply", sa.String),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Column("query", sa.JSON),
    sa.Column("words", sa.String, nullable=False, server_default=""),
    sa.Index("ix_turns_open", "is_open", "thread_id", "number"),
)

tallies = sa.Table(
    "tallies",
    metadata,
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("label", sa.String, primary_key=True),
    sa.Column("total", sa.Double, nullable=False),
)

# Quotes and charts, named by the hash of their bytes so that analyses share them.
artifacts = sa.Table(
    "artifacts",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Column("used_at", Moment),
)

payloads = sa.Table(
    "payloads",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Column("used_at", Moment, nullable=False, index=True),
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
    sa.Column("ptax_sell", sa.LargeBinary),
    sa.Column("ptax_buy", sa.LargeBinary),
)

# Users' spreadsheets of invoices. The id is the name in lower case.
books = sa.Table(
    "books",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("version", sa.String, nullable=False),
    sa.Column("summary", sa.JSON, nullable=False),
)

# A book's versions and working papers, compressed, and named by the hash of their JSON.
book_contents = sa.Table(
    "book_contents",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("book", sa.String, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Column("used_at", Moment),
)

# The cache of what sources answered. A series is "source:symbol".
quotes = sa.Table(
    "quotes",
    metadata,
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

# Days already asked for, with or without a quote. A range that never expires is closed.
fetched_ranges = sa.Table(
    "fetched_ranges",
    metadata,
    sa.Column("series", sa.String, nullable=False, index=True),
    sa.Column("first_day", sa.Date, nullable=False),
    sa.Column("last_day", sa.Date, nullable=False),
    sa.Column("expires", sa.Double),
)

source_pauses = sa.Table(
    "source_pauses",
    metadata,
    sa.Column("source", sa.String, primary_key=True),
    sa.Column("cause", sa.String, nullable=False),
    sa.Column("until", sa.Double, nullable=False),
)

# Articles are numbered 1, 2, 3… as they arrive. `id` and `link` are hashes that catch repeats.
articles = sa.Table(
    "articles",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("id", sa.String, nullable=False, unique=True),
    sa.Column("link", sa.String, unique=True),
    sa.Column("day", sa.Date, nullable=False, index=True),
    sa.Column("article", sa.JSON, nullable=False),
)

# One row. `id` tells this store's vectors from another's on a shared Chroma server.
article_count = sa.Table(
    "article_count",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("total", sa.Integer, nullable=False),
)

# The keyword index. `weight` is how prominent the term is in the article.
article_terms = sa.Table(
    "article_terms",
    metadata,
    sa.Column("term", sa.String, primary_key=True),
    sa.Column("day", sa.Date, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("weight", sa.Double, nullable=False),
    sqlite_with_rowid=False,
)

term_counts = sa.Table(
    "term_counts",
    metadata,
    sa.Column("term", sa.String, primary_key=True),
    sa.Column("total", sa.Integer, nullable=False),
)

# What the news service was already asked, by the hash of the address.
news_requests = sa.Table(
    "news_requests",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("expires", sa.Double, nullable=False),
)

# Temporal holds each one's clock, and whether it is paused.
schedules = sa.Table(
    "schedules",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("definition", sa.JSON, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    # The analysis of the firing that found the condition true. Null: the alert is armed.
    sa.Column("met_by", sa.String),
    sa.Column("condition_state", sa.JSON),
    sa.Column("last_run", sa.JSON),
    sa.Column("last_analysis", sa.JSON),
)

# Notices that a channel has taken.
deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("analysis_id", sa.String, primary_key=True),
    sa.Column("channel", sa.String, primary_key=True),
)

# An alert's last news for each channel: that it was met, or could not be checked.
owed_notices = sa.Table(
    "owed_notices",
    metadata,
    sa.Column("schedule_id", sa.String, primary_key=True),
    sa.Column("channel", sa.String, primary_key=True),
    sa.Column("is_met", sa.Boolean, primary_key=True),
    sa.Column("analysis_id", sa.String, nullable=False),
    sa.Column("firing", sa.JSON, nullable=False),
    sa.Column("is_sent", sa.Boolean, nullable=False),
)

# The page's cookies that were signed out before their time. The id is a hash of the cookie.
ended_sessions = sa.Table(
    "ended_sessions",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("expires", sa.Double, nullable=False),
)

assistants = sa.Table(
    "flows",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("description", sa.String),
    sa.Column("flow_data", sa.JSON, nullable=False),
    sa.Column("is_active", sa.Boolean, nullable=False),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("updated_at", Moment, nullable=False),
)

# What /feedback was told about a run.
scores = sa.Table(
    "scores",
    metadata,
    sa.Column("run_id", sa.String, primary_key=True),
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("score", sa.Double, nullable=False),
)
