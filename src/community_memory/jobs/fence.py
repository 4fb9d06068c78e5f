"""Tie an import's commit to its job, so that an upload is stored at most once, and only if wanted.

A second import is not harmless. It would bring back what was purged meanwhile, and with
``replace`` it would undo later writes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from community_memory.administration.uploads import Cancelled
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.jobs.claims import Claim
from community_memory.knowledge.text import digest

SQL = load_sql(__file__)


class Lost(BaseException):
    """The job is no longer ours. Not an ``Exception``, which a reader would blame on the file."""


@dataclass(frozen=True, slots=True)
class _FencedTeam(Team):
    claim: Claim = field(repr=False, compare=False)
    key_id: str | None

    @contextmanager
    def transaction(self, *, locks: bool = False, **options: Any) -> Iterator[Transaction]:
        with self.claim.team.transaction(locks=locks, **options) as tx:
            yield tx
            # An import stores everything in the one transaction that takes the team's lock.
            if locks:
                if not self.claim.note_stored(tx):
                    raise Lost
                check_key(tx, self.key_id)
                _check_profiles(tx, self.claim.import_id)


def fenced_team(claim: Claim, key_id: str | None) -> Team:
    """A handle whose import commits only while the claim holds, and marks the job as stored."""
    team = claim.team
    return _FencedTeam(team.name, team.database, team.id, team.ids, claim, key_id)


def check_key(tx: Transaction, key_id: str | None) -> None:
    if key_id and tx.value(SQL["is_revoked"], key=tx.ids.match("key", key_id)):
        raise Cancelled("The key that sent this upload has been revoked, so nothing was stored.")


def _check_profiles(tx: Transaction, import_id: str) -> None:
    """A file's rows may name an owner other than its uploader."""
    purged = tx.value(SQL["purged_profiles"], id=import_id)
    if purged and not set(purged).isdisjoint(map(digest, tx.column(SQL["profiles"]))):
        raise Cancelled(
            "A profile was purged after this upload was sent, and would have rows again, so "
            "nothing was stored. Send it again, without that profile's rows."
        )
