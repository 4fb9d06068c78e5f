"""Find communities by their titles and by their members' names."""

import re
import unicodedata
from dataclasses import dataclass

from starlette.responses import Response

import community_memory as cm
from community_memory.communities.browse.atlas import Atlas
from community_memory.communities.freshness import read_current
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_entities
from community_memory.portal.visits import SignedIn
from community_memory.search.words import words
from community_memory.settings.team import read_settings

SQL = load_sql(__file__)

_MAX_CHARS = 200
_HITS = 20
_MEMBERS_PER_HIT = 6
_CANDIDATES_PER_TERM = 200
_TITLES_PER_PAGE = 10_000
_ACCENT = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True, slots=True)
class Hit:
    community: cm.Community
    members: list[cm.Entity]


def show(visit: SignedIn) -> Response:
    text = visit.query("q")
    if len(text) > _MAX_CHARS:
        raise cm.BadInput(f"A search can have at most {_MAX_CHARS} characters.")
    if visit.team.ids.match("com", text):
        return visit.redirect(f"/communities/{text}")
    with visit.team.transaction(snapshot=True) as tx:
        current = read_current(tx, read_settings(tx))
        hits = _search(Atlas(tx, current.run, current), text) if current and text else []
    return visit.page(
        "search.html", section="/", searched=text, hits=hits[:_HITS], more=len(hits) > _HITS
    )


def _search(atlas: Atlas, text: str) -> list[Hit]:
    """One more than a page, if there are that many."""
    tx, generation = atlas.tx, atlas.run.generation
    titled = _titled(atlas, text)
    asked = list(words(text))
    # The index leaves out common words, unless a name has no others.
    terms = list({word.term for word in asked if not word.common} or {word.term for word in asked})
    rows = tx.rows(
        SQL["members"], generation=generation, terms=terms, candidates=_CANDIDATES_PER_TERM
    )
    # Titles lead, but leave room: the entity that was asked for may be in none of them.
    order = [*titled[: _HITS // 4], *(row.lineage_id for row in rows), *titled]
    members = {
        lineage: [row.entity_id for row in rows if row.lineage_id == lineage][:_MEMBERS_PER_HIT]
        for lineage in list(dict.fromkeys(order))[: _HITS + 1]
    }
    entities = read_entities(tx, [number for numbers in members.values() for number in numbers])
    return [
        Hit(community, [entities[number] for number in members[lineage] if number in entities])
        for lineage, community in atlas.describe(members).items()
    ]


def _titled(atlas: Atlas, text: str) -> list[int]:
    """The largest communities with ``text`` anywhere in their titles."""
    tx, generation, plain = atlas.tx, atlas.run.generation, _plain(text)
    if not plain:
        return []
    pages = tx.pages(SQL["titles"], _TITLES_PER_PAGE, generation=generation, plain=plain)
    found = [lineage for page in pages for lineage, title in page if plain in _plain(title)]
    return tx.column(SQL["largest"], generation=generation, lineages=found, limit=_HITS + 1)


def _plain(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()
