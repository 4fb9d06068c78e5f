"""Communities and their freshness, as a person reads them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

import click

from community_memory.cli.output import printable, say
from community_memory.wording import count, duration

if TYPE_CHECKING:
    from community_memory import Community, Entity, Freshness
    from community_memory.communities.records import StaleReason


class Titled(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def label(self) -> str | None: ...


def titled(community: Titled) -> str:
    """The title, after any label: ``Payments [label] · Ledger, Checkout and Refunds``."""
    return f"{community.label} [label] · {community.title}" if community.label else community.title


def named(entity: Entity) -> str:
    """The name, with whatever tells it from a namesake: ``Mercury (planet, Q308)``."""
    key = entity.key if entity.key != entity.name else None
    details = ", ".join(filter(None, (entity.type, key)))
    return f"{entity.name} ({details})" if details else entity.name


def state(community: Community) -> str:
    """One word for a table."""
    if community.status == "superseded":
        return str(community.stale_reason)
    return "fresh" if community.fresh else "stale"


def verdict(reason: StaleReason | None) -> str:
    from community_memory.communities.records import STALE_BECAUSE

    return "Fresh." if reason is None else f"Stale, because {STALE_BECAUSE[reason]}."


def age(freshness: Freshness) -> str:
    behind = freshness.changes_behind
    lag = f", {count(behind, 'change')} behind" if behind else ""
    return f"Computed {duration(freshness.age_seconds)} ago{lag}."


def print_heading(name: str, note: str) -> None:
    say()
    click.echo(click.style(name, bold=True) + click.style(f" ({printable(note)})", dim=True))
