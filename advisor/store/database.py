"""Opens the database and brings its schema up to date."""

from importlib.resources import files
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from advisor.errors import AdvisorError, BadInputError, UnavailableError
from advisor.home import check_home
from advisor.locks import locked
from advisor.settings import Settings

_VERSIONS = files("advisor.store").joinpath("migrations", "versions").iterdir()
REVISIONS = sorted(path.name[:4] for path in _VERSIONS if path.name.endswith(".py"))
# Down, too busy to give a connection, or read-only after a failover.
OUTAGES = (sa.exc.OperationalError, sa.exc.TimeoutError, sa.exc.InternalError)
# Any number, as long as every process uses the same.
MIGRATION_LOCK = 4_217_001
# A connection that a restart or a failover has cut is noticed in seconds, and replaced.
_POSTGRES: dict[str, Any] = {
    "pool_pre_ping": True,
    "connect_args": {"connect_timeout": 3, "tcp_user_timeout": 10_000},
}
_SQLITE_CAUSES = {
    "SQLITE_FULL": "o disco está cheio",
    "SQLITE_IOERR": "a gravação em disco falhou; veja se há espaço e cota",
    "SQLITE_READONLY": "o arquivo é só de leitura",
}


def open_database(settings: Settings) -> sa.Engine:
    check_home(settings.advisor_home)
    engine = _engine(settings.store_url)
    try:
        # A home's processes take turns here, since SQLite's own lock doesn't cover going to WAL.
        with locked(settings.advisor_home / "run" / "migrations.lock"):
            _migrate(engine)
    except SQLAlchemyError as error:
        where = "DATABASE_URL" if settings.database_url else settings.advisor_home
        raise UnavailableError(
            f"Não foi possível abrir o banco de dados ({where}): {cause_of(error)}."
        ) from error
    return engine


def cause_of(error: SQLAlchemyError) -> str:
    """The driver's own reason, which holds neither the password nor the statement."""
    original = getattr(error, "orig", None) or error
    kind = "_".join(getattr(original, "sqlite_errorname", "").split("_")[:2])
    return _SQLITE_CAUSES.get(kind) or str(original).partition("\n")[0]


def _engine(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address)
        if url.get_backend_name() in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
            return sa.create_engine(url, hide_parameters=True, **_POSTGRES)
        if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
            engine = sa.create_engine(url, hide_parameters=True)
            sa.event.listen(engine, "connect", _tune_sqlite)
            return engine
    except (SQLAlchemyError, ValueError):
        pass
    raise BadInputError(
        "DATABASE_URL deve ser postgresql://usuário:senha@servidor:porta/banco ou sqlite:///arquivo."
    )


def _tune_sqlite(connection: Any, _record: Any) -> None:
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=NORMAL"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(engine: sa.Engine) -> None:
    with engine.begin() as connection:
        if engine.name == "sqlite":
            # The driver opens no transaction for DDL, so a kill could leave half a schema.
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        revision = None
        if sa.inspect(connection).has_table("alembic_version"):
            revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if revision and revision not in REVISIONS:
            raise AdvisorError(
                "O banco de dados foi gravado por uma versão mais nova. Atualize o programa."
            )
        if revision != REVISIONS[-1]:
            _upgrade(connection)


def _upgrade(connection: sa.Connection) -> None:
    # Imported here, since most starts need no migration.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "advisor.store:migrations")
    command.upgrade(config, "head")
