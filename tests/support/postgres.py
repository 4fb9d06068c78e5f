"""A real PostgreSQL for tests: the embedded server, in a home folder of its own."""

import itertools
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
from psycopg import sql

from community_memory.database.connections.session import direct_transaction
from community_memory.database.embedded import server as embedded
from community_memory.database.embedded.cluster import ROLE, SUPERUSER, find_cluster
from community_memory.database.migrate import migrate

# Copying the files takes less than half as long as the default, which logs every page.
_COPY = "CREATE DATABASE {} TEMPLATE {} OWNER {} STRATEGY FILE_COPY"


@contextmanager
def scratch_folder():
    """A folder that any user can enter, unlike ``tmp_path``. Its servers are stopped afterwards."""
    folder = Path(tempfile.mkdtemp(prefix="cm-test-")).resolve()
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        for record in list(folder.rglob("cluster.json")):
            embedded.stop(record.parent)
            shutil.rmtree(find_cluster(record.parent).data)
        shutil.rmtree(folder)


def migrated(url):
    """Does what ``db migrate`` does, without which an old release's database won't open by URL."""
    with direct_transaction(url) as connection:
        migrate(connection)
    return url


class Server:
    """Makes and drops databases, each owned by the product's ordinary role."""

    def __init__(self, home):
        embedded.start(home)
        self.home = home
        self.cluster = find_cluster(home)
        self._numbers = itertools.count()

    def superuser(self, database="postgres"):
        url = self.cluster.url(role=SUPERUSER, database=database)
        return psycopg.connect(url, autocommit=True)

    def create_database(self, name, template="template1"):
        """Gives the new database's URL."""
        self._administer(_COPY, name, template, ROLE)
        return self.cluster.url(database=name)

    @contextmanager
    def temporary_database(self, template="template1"):
        """Gives the URL of a database that is empty, unless it has a template."""
        name = f"test_{next(self._numbers)}"
        url = self.create_database(name, template)
        try:
            yield url
        finally:
            self._administer("DROP DATABASE {} WITH (FORCE)", name)

    def _administer(self, statement, *names):
        with self.superuser() as connection:
            connection.execute(sql.SQL(statement).format(*map(sql.Identifier, names)))
