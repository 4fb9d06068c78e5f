"""Say that communities are stale, and what will renew them."""

from __future__ import annotations

import community_memory as cm
from community_memory.cli.options import command_line
from community_memory.cli.output import notice


def warn_if_stale(team: cm.Team, run_id: str | None) -> None:
    from community_memory.communities.records import why_stale

    # A stale community makes its ancestors so.
    top = cm.list_communities(team, run_id=run_id, level=0)
    reasons = [each.stale_reason for each in top if each.stale_reason]
    if not reasons:
        return
    notice(
        f"Stale top-level communities: {len(reasons):,} of {len(top):,}, "
        f"because {why_stale(reasons)}."
    )
    if any(each.stale_reason and each.status == "current" for each in top):
        advise_renewal(team)


def advise_renewal(team: cm.Team) -> None:
    # No run makes up for a late sync. That makes every community stale, so any one will tell.
    if any(c.stale_reason == "mirror_behind" for c in cm.list_communities(team, level=0, limit=1)):
        sync = command_line(team, "sync", "--from", "URL", "--view", "NAME")
        notice(f"To catch up with the host: {sync}")
    else:
        notice(f"To compute them now: {command_line(team, 'detect')}")
