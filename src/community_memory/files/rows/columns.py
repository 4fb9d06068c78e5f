"""Which column feeds which relationship field."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import filterfalse, zip_longest

from community_memory.errors import BadInput
from community_memory.files.report import Reading, listed
from community_memory.files.rows.cells import is_blank
from community_memory.files.rows.directions import DIRECTION_WORDS, lacks_direction
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

#: Many files have columns of these names that mean something else, so only --column reads them.
ON_REQUEST = ("note", "replace")
#: The fields of a ``Statement`` that a column of the same name fills.
FIELDS = tuple(f for f in Statement._fields if f not in ("supersedes", "file", "line", *ON_REQUEST))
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
        *("pred", "verb", "interaction", "labele", "type", "label", "kind", "keywords", "p", "r"),
    ),
    "evidence": ("description",),
    "source": ("document", "origin", "provenance"),
    "valid_to": ("validuntil",),
}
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
    word = column_word(name)
    return next((field for field in (*FIELDS, *ON_REQUEST) if column_word(field) == word), None)


def first_cells(rows: Iterable[Sequence[object]]) -> list[object]:
    """A sample of some rows: the first cell of each column that isn't blank."""
    return [next(filterfalse(is_blank, column), None) for column in zip_longest(*rows)]


def has_both_ends(fields: Collection[str]) -> bool:
    """Or a note, which needs neither."""
    return "note" in fields or (
        any(field in fields for field in ("subject", "subject_id"))
        and any(field in fields for field in ("object", "object_id", "value"))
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
    for word in DIRECTION_WORDS:  # Gephi's "Type" is a direction, where others' is a predicate.
        at = free.get(word, len(sample))
        if at < len(sample) and lacks_direction(word, sample[at]) is not None:
            del free[word]
            if "undirected" not in chosen:
                positions.setdefault("undirected", at)
    for field, word in _end_words(free, chosen).items():
        positions[field] = free.pop(word)
    for field in FIELDS:
        if field in chosen or field in _END_FIELDS:
            continue
        for word in (field.replace("_", ""), *_SYNONYMS.get(field, ())):
            if word in free:
                positions[field] = free.pop(word)
                break
    return {field: positions[field] for field in (*FIELDS, *ON_REQUEST) if field in positions}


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
    """The columns for the subject and the object: the first known pair of names that is present,
    counting an end that the user chose as present."""
    given = [field for field, column in chosen.items() if column and field != "note"]
    own = {field: column_word(field) for field in _END_FIELDS}
    own |= {end: f"{end}name" for end in ("subject", "object") if end not in free}
    for found in (own, *(_paired_words(pair, free, given) for pair in _ENDS)):
        words = {f: word for f, word in found.items() if word in free and f not in chosen}
        if has_both_ends([*words, *given]):
            return words
    if chosen.get("note"):  # A note may have a subject, and has no object.
        return {f: word for f, word in own.items() if word in free and f not in chosen}
    return {}


def _paired_words(
    pair: tuple[str, str], free: Mapping[str, int], given: list[str]
) -> dict[str, str]:
    """Both ends take the same suffix, so that a lone ``source`` or ``source_id`` is not one."""
    stems = {
        end: stem for end, stem in zip(("subject", "object"), pair, strict=True) if end not in given
    }

    # _SUFFIXES runs from names to IDs. The first pair present gives the names, and the last the
    # keys: head_name and tail_name, then head_id and tail_id.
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
    reading.is_table = True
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
