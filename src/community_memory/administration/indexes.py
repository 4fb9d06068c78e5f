"""Bring a team's search indexes up to date: all at once, or a step at a time."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from community_memory.database import audit
from community_memory.database.deadlines import deadline
from community_memory.database.scope import Team
from community_memory.errors import Unavailable
from community_memory.search import term_index
from community_memory.search.meaning import upkeep
from community_memory.search.meaning.choice import chosen_model
from community_memory.search.state import WORDS_VERSION, read_state
from community_memory.settings.team import read_settings

if TYPE_CHECKING:
    from community_memory.search.meaning.models import Model

#: A recall at the command line first embeds a backlog of up to this many records, for this long.
SMALL_BACKLOG = 5_000
CATCH_UP_SECONDS = 15.0
#: Whoever indexes in passing gives way to a long write after this.
LOCK_SECONDS = 1.0


def reindex(team: Team, *, progress: Callable[[int, int], None] | None = None) -> None:
    """Rebuild a team's index of words, and return once its index of meaning is complete too.

    Writers wait while the words are rebuilt, and never for the model. ``progress`` is told how many
    records have been embedded, and of how many.
    """
    with team.transaction(locks=True) as tx:
        tx.lock_team()
        term_index.rebuild(tx)
        audit.record(tx, "search.reindex", team.name)
    if model := _model_for(team):
        from community_memory.search.meaning.backlog import backlog, embed_batch

        with team.transaction(snapshot=True) as tx:
            done, total = 0, backlog(tx, model)
        while (finished := embed_batch(team, model)) is not None:
            done += finished
            if progress:
                progress(done, max(done, total))


def take_step(team: Team) -> bool:
    """Do a second or so of the team's indexing, and say whether there is more."""
    if _renew_words(team):
        return True
    if (model := _model_for(team)) is None:
        return False
    from community_memory.search.meaning.backlog import embed_batch

    return embed_batch(team, model) is not None


def catch_up(team: Team) -> None:
    """For a reader that has no worker. It never fails: the recall says what it lacked."""
    with suppress(Unavailable), deadline(None, lock_seconds=LOCK_SECONDS):
        with team.transaction(snapshot=True) as tx:
            small = term_index.name_count(tx) <= 10 * SMALL_BACKLOG
        if small:
            _renew_words(team)
        if (model := _model_for(team)) is None:
            return
        from community_memory.search.meaning.backlog import backlog, embed_batch

        with team.transaction(snapshot=True) as tx:
            if backlog(tx, model, most=SMALL_BACKLOG) > SMALL_BACKLOG:
                return
        end = time.monotonic() + CATCH_UP_SECONDS
        while embed_batch(team, model) is not None and time.monotonic() < end:
            pass


def _renew_words(team: Team) -> bool:
    """Rebuild terms that an earlier release made."""
    with team.transaction(snapshot=True) as tx:
        if read_state(tx).words_version >= WORDS_VERSION:
            return False
    with team.transaction(locks=True) as tx:
        tx.lock_team()
        if read_state(tx).words_version < WORDS_VERSION:
            term_index.rebuild(tx)
    return True


def _model_for(team: Team) -> "Model | None":
    """A team with meaning off loses its vectors, and none of its text goes to a model."""
    if chosen_model() is None:
        return None
    with team.transaction(snapshot=True) as tx:
        enabled, state = read_settings(tx).meaning_enabled, read_state(tx)
    if enabled:
        from community_memory.search.meaning.models import load_model

        return load_model()
    if state.behind or state.model:
        with team.transaction(locks=True) as tx:
            tx.lock_team()
            upkeep.start_again(tx, None)
    return None
