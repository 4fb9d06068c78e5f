"""Tie an import's commit to its job, so that an upload is stored at most once.

A second import is not harmless. It would bring back what was purged meanwhile, and with
``replace`` it would undo later writes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from community_memory.database.scope import Team, Transaction
from community_memory.jobs.claims import Claim


class Lost(BaseException):
    """The job is no longer ours. Not an ``Exception``, which a reader would blame on the file."""


@dataclass(frozen=True, slots=True)
class _FencedTeam(Team):
    claim: Claim = field(repr=False, compare=False)

    @contextmanager
    def transaction(self, *, locks: bool = False, **options: Any) -> Iterator[Transaction]:
        with self.claim.team.transaction(locks=locks, **options) as tx:
            yield tx
            # An import stores everything in the one transaction that takes the team's lock.
            if locks and not self.claim.note_stored(tx):
                raise Lost


def fenced_team(claim: Claim) -> Team:
    """A handle whose import commits only while the claim holds, and marks the job as stored."""
    team = claim.team
    return _FencedTeam(team.name, team.database, team.id, team.ids, claim)
