"""Set a team's budgets and quotas as an administrator, and change settings within them."""

from collections.abc import Mapping

from community_memory.administration.settings import change_settings, update_settings
from community_memory.database import audit
from community_memory.database.scope import Team
from community_memory.database.statements import load_sql
from community_memory.settings.budgets import read_ceilings, under_ceilings
from community_memory.settings.team import Settings

SQL = load_sql(__file__)


def set_ceilings(team: Team, budgets: Mapping[str, int | None]) -> None:
    """Each value becomes both the setting and its ceiling. None restores the default, uncapped."""
    with team.transaction(locks=True) as tx:
        change_settings(tx, dict(budgets))
        for name, most in budgets.items():
            tx.run(SQL["lift"] if most is None else SQL["save"], setting=name, most=most)
        audit.record(tx, "ceilings.set", " ".join(budgets))


def get_ceilings(team: Team) -> dict[str, int]:
    with team.transaction(snapshot=True) as tx:
        return read_ceilings(tx)


def update_as_operator(team: Team, /, **changes: object) -> Settings:
    """As ``update_settings``, but passing a ceiling raises ``Forbidden``."""
    with under_ceilings():
        return update_settings(team, **changes)
