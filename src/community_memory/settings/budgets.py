"""The settings that cost the deployment something, and the ceilings that hold them down.

A ceiling binds a team's own operators, who come over HTTP or through the portal. It doesn't bind
Python or the command line, as whoever can use those holds the database's password.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import Forbidden
from community_memory.settings.team import Settings, chosen_settings

SQL = load_sql(__file__)

BUDGETS = (
    "max_relationships",
    "max_nodes",
    "max_edges",
    "max_memory_mb",
    "timeout_seconds",
    "stream_timeout_seconds",
    "runs_kept",
    "provider_max_calls",
    "provider_max_tokens",
    "provider_concurrency",
    "provider_max_seconds",
)

_binding: ContextVar[bool] = ContextVar("ceilings_bind", default=False)


@contextmanager
def under_ceilings() -> Iterator[None]:
    """Bind every change of settings in the block, even one made by a backup that is imported."""
    token = _binding.set(True)
    try:
        yield
    finally:
        _binding.reset(token)


def read_ceilings(tx: Transaction) -> dict[str, int]:
    return dict(tx.rows(SQL["ceilings"]))


def check_ceilings(tx: Transaction, wanted: Settings) -> None:
    """Call it under the team's lock, before ``wanted`` is saved."""
    if not _binding.get():
        return
    present = chosen_settings(tx)
    for name, most in read_ceilings(tx).items():
        value = getattr(wanted, name)
        # The command line may have passed a ceiling. That must not block every other change.
        unchanged = value == present.get(name, Settings.model_fields[name].default)
        if not unchanged and (math.inf if value is None else value) > most:
            raise Forbidden(f"An administrator has limited {name} to {most:,}.")
