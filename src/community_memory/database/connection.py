"""Open the database: the embedded server, or an external one."""

import logging
import os
from functools import partial
from pathlib import Path

from community_memory import variables
from community_memory.database.connections.pool import POOL_SIZE
from community_memory.database.connections.session import direct_connection
from community_memory.database.embedded import server as embedded
from community_memory.database.replicas import READ_DATABASE_URL
from community_memory.database.scope import Database

__all__ = ["Database", "connect", "database_url", "direct_connection"]

DATABASE_URL = "COMMUNITY_MEMORY_DATABASE_URL"
EMPTY_URL = (
    f"{DATABASE_URL} is set but empty, so the embedded database is being used. "
    "Is a secret missing? Unset it if you mean to use the embedded database."
)


def connect(url: str | None = None, *, home: str | os.PathLike[str] | None = None) -> Database:
    """Open the database and, unless ``COMMUNITY_MEMORY_AUTO_MIGRATE`` is false, migrate it.

    With no arguments this is the server at ``COMMUNITY_MEMORY_DATABASE_URL`` or, without that, the
    embedded server in ``COMMUNITY_MEMORY_HOME``. That is started if need be, and again if it dies.
    """
    place = url or _configured_place(home)
    if isinstance(place, str):
        return Database(place, read_url=variables.text(READ_DATABASE_URL), pool_size=POOL_SIZE)
    url = embedded.start(place)
    revive = partial(embedded.revive, place.expanduser().resolve())
    return Database(url, pool_size=POOL_SIZE, revive=revive)


def database_url(home: str | os.PathLike[str] | None = None) -> str:
    """Where ``connect`` would connect. Starts the embedded server if that is the place."""
    place = _configured_place(home)
    return place if isinstance(place, str) else embedded.start(place)


def external_url() -> str:
    """Empty if the embedded server is the database."""
    return variables.text(DATABASE_URL)


def _configured_place(home: str | os.PathLike[str] | None) -> str | Path:
    """An external server's URL, or the embedded server's home folder."""
    if home is not None:
        return Path(home)
    if url := external_url():
        return url
    if DATABASE_URL in os.environ:
        logging.getLogger(__name__).warning(EMPTY_URL)
    return embedded.default_home()
