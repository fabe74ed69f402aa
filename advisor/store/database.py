"""Opens the database and brings its schema up to date."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError

from advisor.errors import AdvisorError
from advisor.locks import locked
from advisor.settings import Settings


def open_database(settings: Settings) -> sa.Engine:
    try:
        engine = sa.create_engine(settings.store_url)
        if engine.name == "sqlite":
            sa.event.listen(engine, "connect", _tune_sqlite)
        with locked(settings.advisor_home / "run" / "migrations.lock"):
            _migrate(engine)
    except CommandError as error:
        raise AdvisorError(
            "O banco de dados foi gravado por uma versão mais nova. Atualize o programa."
        ) from error
    except (SQLAlchemyError, ImportError) as error:
        where = "DATABASE_URL" if settings.database_url else settings.advisor_home
        cause = getattr(error, "orig", error)
        raise AdvisorError(f"Não foi possível abrir o banco de dados ({where}): {cause}") from error
    return engine


def insert(engine: sa.Engine, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that offers ON CONFLICT, on either database."""
    return sqlite.insert(table) if engine.name == "sqlite" else postgresql.insert(table)


def in_utc(moment: datetime) -> datetime:
    """SQLite drops the zone of what was stored in UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _tune_sqlite(connection: Any, _record: Any) -> None:
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=NORMAL"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(engine: sa.Engine) -> None:
    config = Config()
    config.set_main_option("script_location", "advisor.store:migrations")
    with engine.begin() as connection:
        if engine.name == "sqlite":
            # The driver opens no transaction for DDL, so a kill could leave half a schema.
            connection.exec_driver_sql("BEGIN")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
