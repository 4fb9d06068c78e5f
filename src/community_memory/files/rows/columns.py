"""Which column feeds which relationship field."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

from community_memory.errors import BadInput
from community_memory.files.report import Reading, listed
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

#: What a file may state. The rest of a ``Statement`` is not a file's to say.
FIELDS = tuple(f for f in Statement._fields if f not in ("supersedes", "file", "line"))
MAX_COLUMNS = 16_384

# Names for a relationship's two ends, in order of preference. They count only in pairs, so
# "source" is the subject beside "target", and the origin otherwise.
_ENDS = (
    ("subject", "object"),
    ("head", "tail"),
    ("source", "target"),
    ("source", "destination"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("subj", "obj"),
    ("node1", "node2"),
    ("entity1", "entity2"),
    ("parent", "child"),
    ("start", "end"),
    ("s", "o"),
    ("h", "t"),
    ("u", "v"),
)
_SUFFIXES = ("name", "label", "entity", "node", "", "nodeid", "key", "id")
_END_FIELDS = tuple(field for field in FIELDS if field.startswith(("subject", "object", "value")))
_SYNONYMS = {
    "predicate": (
        *("relation", "relationship", "relationtype", "relationshiptype", "edgetype", "rel"),
        *("pred", "verb", "interaction", "type", "label", "kind", "keywords", "p", "r"),
    ),
    "evidence": ("description",),
    "source": ("document", "origin", "provenance"),
    "valid_to": ("validuntil",),
}
# Gephi's "Type" column says this, where other tools' gives the predicate.
_DIRECTIONS = ("directed", "undirected", "mixed")
# Neo4j's "name:START_ID(Group)" and "since:int".
_NEO4J_ROLE = re.compile(r"[^:]*:(START_ID|END_ID|TYPE)(?:\(([^()]*)\))?(?:\{.*\})?", re.IGNORECASE)
_NEO4J_TYPE = re.compile(r":(?:string|int|long|float|double|boolean|(?:local)?date(?:time)?)$")


def column_word(name: str) -> str:
    """A column's name without its spelling: ``Valid From`` and ``valid_from`` are one word."""
    name = name.strip()
    role = _NEO4J_ROLE.fullmatch(name)
    name = role[1] if role else _NEO4J_TYPE.sub("", name)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def id_group(name: str) -> str | None:
    """The group in ``:START_ID(Person)``, outside which Neo4j's IDs are not unique."""
    role = _NEO4J_ROLE.fullmatch(name.strip())
    return role[2] if role else None


def is_end_word(name: str) -> bool:
    """Whether a column of this name could hold one end of a relationship."""
    word = column_word(name)
    ends = (end for pair in _ENDS for end in pair if len(end) > 1)
    return any(word == end + suffix for end in ends for suffix in _SUFFIXES)


def field_named(name: str) -> str | None:
    return next((f for f in FIELDS if column_word(f) == column_word(name)), None)


def has_both_ends(fields: Collection[str]) -> bool:
    return any(field in fields for field in ("subject", "subject_id")) and any(
        field in fields for field in ("object", "object_id", "value")
    )


def match_columns(
    names: Sequence[str], chosen: Mapping[str, str | int | None], sample: Sequence[object] = ()
) -> dict[str, int]:
    """The position of each field that has a column. ``sample`` is a row of data."""
    words = [column_word(name) for name in names]
    positions = {}
    for field, column in chosen.items():
        if (position := _find(column, names, words)) is not None:
            positions[field] = position
    taken = set(positions.values())
    free = {word: at for at, word in reversed(list(enumerate(words))) if at not in taken}
    at = free.get("type", len(sample))
    if at < len(sample) and str(sample[at]).strip().lower() in _DIRECTIONS:
        del free["type"]
    for field, word in _end_words(free, chosen).items():
        positions[field] = free.pop(word)
    for field in FIELDS:
        if field in chosen or field in _END_FIELDS:
            continue
        for word in (field.replace("_", ""), *_SYNONYMS.get(field, ())):
            if word in free:
                positions[field] = free.pop(word)
                break
    return {field: positions[field] for field in FIELDS if field in positions}


def _find(column: str | int | None, names: Sequence[str], words: list[str]) -> int | None:
    if not column:
        return None
    if isinstance(column, str):
        if column in names:
            return names.index(column)
        if (word := column_word(column)) and word in words:
            return words.index(word)
    number = int(column) if re.fullmatch("[0-9]{1,6}", str(column)) else 0
    return number - 1 if 1 <= number <= len(names) else None


def _end_words(free: Mapping[str, int], chosen: Mapping[str, object]) -> dict[str, str]:
    """The words for the first pair of ends that, with the user's own choices, is complete."""
    given = [field for field, column in chosen.items() if column]
    own = {field: column_word(field) for field in _END_FIELDS}
    own |= {end: f"{end}name" for end in ("subject", "object") if end not in free}
    for found in (own, *(_paired_words(pair, free, given) for pair in _ENDS)):
        words = {f: word for f, word in found.items() if word in free and f not in chosen}
        if has_both_ends([*words, *given]):
            return words
    return {}


def _paired_words(
    pair: tuple[str, str], free: Mapping[str, int], given: list[str]
) -> dict[str, str]:
    """Both ends take the same suffix, so that a lone ``source`` or ``source_id`` is not one."""
    stems = {
        end: stem for end, stem in zip(("subject", "object"), pair, strict=True) if end not in given
    }

    # The most name-like pair gives the names, even if it is IDs, and the least the keys.
    suffixes = [s for s in _SUFFIXES if all(stem + s in free for stem in stems.values())]
    words: dict[str, str] = {}
    for end, stem in stems.items() if suffixes else ():
        words |= {end: stem + suffixes[0], f"{end}_type": stem + "type"}
        if len(suffixes) > 1 and suffixes[-1] not in ("name", "label"):
            words[f"{end}_id"] = stem + suffixes[-1]
    return words


def settle_columns(
    reading: Reading, names: Sequence[str], sample: Sequence[object], line: int | None
) -> dict[str, int]:
    """``match_columns``, reported. Anything missing or ambiguous is an error."""
    chosen = reading.options.columns
    if len(names) > MAX_COLUMNS:
        raise reading.error(f"There are more columns than the limit of {MAX_COLUMNS:,}.", line)
    positions = match_columns(names, chosen, sample)
    if not has_both_ends(positions):
        raise no_ends_error(reading, names, line)
    words = [column_word(name) for name in names]
    for field, at in positions.items():
        if field not in chosen and words.count(words[at]) > 1:
            raise reading.error(
                f"More than one column is named {quoted(names[at])}. Choose one by its number, "
                f"as in --column {field}={at + 1}.",
                line,
            )
        reading.columns.setdefault(field, names[at].strip() or str(at + 1))
    used = set(positions.values())
    reading.leave_out(n.strip() for at, n in enumerate(names) if at not in used and n.strip())
    return positions


def no_ends_error(reading: Reading, names: Sequence[str], line: int | None) -> BadInput:
    present = listed(name.strip() for name in names if name.strip()) or "none"
    return reading.error(
        f"Can't tell which columns hold the subject and the object; the columns are {present}. "
        "Say which, by name or number, with --column subject=COLUMN --column object=COLUMN.",
        line,
    )
