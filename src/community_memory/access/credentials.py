"""Check a key or a sign-in. Only its hash is stored.

Each secret starts with its team's number, so the check runs inside that one team, and needs no
transaction that can see across teams.
"""

import hashlib
import re
from typing import Any

from community_memory.database.connection import Database
from community_memory.database.ids import TeamId
from community_memory.database.scope import Plans, Queries
from community_memory.database.statements import Sql


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def look_up(
    database: Database, statement: Sql, form: re.Pattern[str], secret: str, *, writes: bool = False
) -> Any:
    """The statement's row for a secret, or None. The first group of ``form`` is the team."""
    found = form.fullmatch(secret)
    if found is None:
        return None
    claimed = TeamId(int(found[1]))
    with database.begin(team=claimed, snapshot=not writes, plans=Plans.KEPT) as connection:
        return Queries(connection).row(statement, team=claimed, digest=digest(secret))
