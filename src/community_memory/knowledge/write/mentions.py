"""Check each name that a write uses, and number it as a *mention*, so that it is sent only once."""

from collections.abc import Hashable, Mapping
from itertools import count
from typing import Literal, NamedTuple

from community_memory.database.ids import Ids
from community_memory.knowledge.records import UNATTRIBUTED
from community_memory.knowledge.text import clean_name, clean_text, fold, profile_name, require_name

DEFAULT_PREDICATE = "related to"

# These bound memory. A name that has been forgotten is merely sent again.
# They allow the names of the largest graph that a run takes by default, at 140 bytes each.
_MENTIONS_REMEMBERED = 2_500_000
_CHARS_REMEMBERED = 100_000_000


class Mention(NamedTuple):
    number: int
    kind: Literal["entity", "predicate", "source", "profile"]
    name: str | None
    folded: str | None
    key: str | None = None
    #: The number in the key, where the key has the form of this team's entity IDs.
    entity_id: int | None = None
    type: str | None = None
    creates: bool = True
    place: str | None = None


#: An entity's name, key and type, and whether the statement may create it.
Spelling = tuple[str | None, str | None, str | None, bool]


class Mentions:
    """Look a spelling up in its kind's dictionary, and add it if it isn't there."""

    def __init__(self, ids: Ids, *, profile: str, source: str | None) -> None:
        """``profile`` and ``source`` are for the statements that give none."""
        self._ids = ids
        self._profile = profile_name(profile)
        self._source = clean_name(source, "source")
        self._count = self._remembered = self._chars_remembered = 0
        #: Entities that are given by a name alone, and may be created.
        self.names: dict[Hashable, int] = {}
        #: Any other entities, by their ``Spelling``.
        self.entities: dict[Hashable, int] = {}
        self.predicates: dict[Hashable, int] = {}
        self.sources: dict[Hashable, int] = {}
        self.profiles: dict[Hashable, int] = {}
        #: Those that are still to be sent.
        self.new: list[Mention] = []

    def add_name(self, text: str | None, end: str, place: str) -> int | None:
        """None if it is blank. ``end`` and ``place`` are for messages."""
        if (name := clean_name(text, end)) is None:
            return None
        mention = Mention(
            self._count + 1, "entity", name, fold(name), None, None, None, True, place
        )
        return self._add(self.names, text, mention)

    def add_names(self, places: Mapping[str, str]) -> dict[str, int]:
        """As ``add_name``, for spellings with the place of each. A blank one is a fault."""
        names = [require_name(text, "name") for text in places]
        self._make_room(len(names), sum(map(len, places)))
        numbers = dict(zip(places, count(self._count + 1)))
        self._count += len(names)
        self.names.update(numbers)
        self.new += [
            Mention(number, "entity", name, fold(name), None, None, None, True, place)
            for number, name, place in zip(numbers.values(), names, places.values(), strict=True)
        ]
        return numbers

    def add_entity(self, spelling: Spelling, end: str, place: str) -> int | None:
        """As ``add_name``, for an entity that is given with more than a name."""
        name, key, kind, creates = spelling
        name, key = clean_name(name, end), clean_name(key, f"{end}_id")
        if name is None and key is None:
            return None
        mention = Mention(
            self._count + 1,
            "entity",
            name,
            fold(name or key or ""),
            key,
            self._ids.match("ent", key) if key else None,
            clean_name(kind, f"{end}_type"),
            creates,
            # Only a bare name can be ambiguous, and only a hypothesis can name something absent.
            None if key and creates else place,
        )
        return self._add(self.entities, spelling, mention)

    def add_profile(self, text: str | None) -> int:
        name = profile_name(clean_text(text, "profile") or self._profile)
        return self._add(self.profiles, text, Mention(self._count + 1, "profile", name, name))

    def add_predicate(self, text: str | None) -> int:
        name = clean_name(text, "predicate") or DEFAULT_PREDICATE
        mention = Mention(self._count + 1, "predicate", name, fold(name))
        return self._add(self.predicates, text, mention)

    def add_source(self, text: str | None) -> int:
        name = clean_name(text, "source") or self._source or UNATTRIBUTED
        named = fold(name) != UNATTRIBUTED
        mention = Mention(self._count + 1, "source", name, fold(name), creates=named)
        return self._add(self.sources, text, mention)

    def _add(self, numbers: dict[Hashable, int], spelling: Hashable, mention: Mention) -> int:
        self._make_room(1, len(mention.name or "") + len(mention.key or ""))
        numbers[spelling] = self._count = mention.number
        self.new.append(mention)
        return mention.number

    def _make_room(self, spellings: int, chars: int) -> None:
        if self._remembered >= _MENTIONS_REMEMBERED or self._chars_remembered > _CHARS_REMEMBERED:
            for known in (self.names, self.entities, self.predicates, self.sources, self.profiles):
                known.clear()
            self._remembered = self._chars_remembered = 0
        self._remembered += spellings
        self._chars_remembered += chars
