"""The older entities whose names are close to those of new ones, found by index probes alone.

Names that start alike are neighbours in the index of names. The rest are found by looking up each
way in which a name could have been written: with other separators, or with one typo.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from string import ascii_lowercase
from typing import Any

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.duplicates.names import MIN_TYPO_LETTERS, Spelling, compare

SQL = load_sql(__file__)

#: These bound the time for which one large write keeps the team's lock.
MOST_NAMES = 500
_MOST_TYPOS = 20_000
_LONGEST_NAME = 100

_NEIGHBOURS = 8
_SEPARATORS = ("", " ", "-", "_", ".", "/")
_MOST_WORDS_MIXED = 3
_NOT_DIGITS = bytes(code for code in range(128) if not chr(code).isdigit())
_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
# The most letters that one of two close names can have and the other lack: "ies" and "y".
_PLURAL = 4
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=[0-9])")


def similar_entities(tx: Transaction, *, above: int) -> dict[int, list[int]]:
    """For each entity numbered above that, the older ones that it may be, the likeliest first."""
    new: list[Any] = []
    found: dict[int, list[Any]] = defaultdict(list)
    for row in tx.rows(SQL["neighbours"], above=above, most=MOST_NAMES, each=_NEIGHBOURS):
        (found[row.asker] if row.distance else new).append(row)

    probes: dict[int, set[str]] = {}
    typos_left = _MOST_TYPOS
    for entity in new:
        if len(entity.folded) <= _LONGEST_NAME:
            typos = _typos(entity.folded, entity.unforked, found[entity.entity_id])[:typos_left]
            typos_left -= len(typos)
            probes[entity.entity_id] = {*_respellings(entity.name), *typos}
    names = json.dumps(list(set().union(*probes.values())), ensure_ascii=False)
    named = {row.folded: row for row in tx.rows(SQL["named"], names=names)}
    for number, asked in probes.items():
        found[number] += (named[name] for name in asked & named.keys())

    alike = {e.entity_id: _close_to(e, found[e.entity_id]) for e in new}
    return {number: others for number, others in alike.items() if others}


def _close_to(entity: Any, candidates: list[Any]) -> list[int]:
    spelling = Spelling.of(entity.name)
    scores: dict[int, float] = {}
    for other in candidates:
        # A writer who gives two entities keys has already told them apart.
        told_apart = entity.key and other.key
        if other.entity_id < entity.entity_id and not told_apart and _may_be_close(entity, other):
            likeness = compare(spelling, Spelling.of(other.name))
            if likeness and likeness.close:
                scores[other.target] = max(likeness.score, scores.get(other.target, 0))
    return sorted(scores, key=lambda number: (-scores[number], number))


def _may_be_close(a: Any, b: Any) -> bool:
    """A quick test that most neighbours fail: close names have nearly the same characters."""
    if not (a.name.isascii() and b.name.isascii()):
        return True
    ours, theirs = a.folded.encode(), b.folded.encode()
    if ours.translate(None, _NOT_DIGITS) != theirs.translate(None, _NOT_DIGITS):
        return False
    return len(set(ours.translate(None, _MARKS)) ^ set(theirs.translate(None, _MARKS))) <= _PLURAL


def _respellings(name: str) -> Iterator[str]:
    """Its words with other separators between them, in the singular and the plural."""
    for words in {Spelling.of(name).words, Spelling.of(_HUMP.sub(" ", name)).words}:
        gaps = len(words) - 1
        mixed = len(words) <= _MOST_WORDS_MIXED
        joints = product(_SEPARATORS, repeat=gaps) if mixed else ((s,) * gaps for s in _SEPARATORS)
        for between in joints:
            joined = "".join(map(str.__add__, words, (*between, "")))
            yield joined
            yield joined[:-1] if joined.endswith("s") else f"{joined}s"
        if len(words) == 2:
            yield from (f"{words[1]}{between}{words[0]}" for between in (" ", ", "))


def _typos(name: str, unforked: list[int], neighbours: list[Any]) -> list[str]:
    """The names one edit away that may lie beyond its neighbours."""
    # If the farthest neighbours don't start as it does, all the names that do are nearer.
    edges = [row.folded for row in neighbours if row.distance == _NEIGHBOURS]
    letters = {*ascii_lowercase, *filter(str.isalpha, name)}
    typos: list[str] = []
    for at in range(len(name) + 1):
        head, tail, rest = name[:at], name[at:], name[at + 1 :]
        if not any(edge.startswith(head) for edge in edges):
            break
        if at in unforked:
            continue  # No name differs from it first at this letter.
        typos += [head + between + tail for between in _SEPARATORS[1:] if head]
        if len(name) + 1 >= MIN_TYPO_LETTERS and not tail[:1].isdigit():
            typos += (head + rest, head + tail[1::-1] + tail[2:])
            typos += [f"{head}{letter}{end}" for letter in letters for end in (tail, rest)]
    return typos
