"""The attributes of a node or an edge, as text.

LightRAG and nano-graphrag wrap text in quotes and join repeated findings with ``<SEP>``.
"""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from functools import lru_cache
from itertools import filterfalse, product

from community_memory.files.report import Reading
from community_memory.files.rows.cells import cell_text, is_blank
from community_memory.files.rows.columns import column_word
from community_memory.knowledge.text import quoted

Attributes = Mapping[str, object]
#: For each role, the attributes that may fill it, best first.
Roles = Mapping[str, tuple[str, ...]]
#: From attributes and their line to the text for each role, and the other attributes.
Pick = Callable[[Attributes, int | None], tuple[dict[str, str], Attributes]]

#: One edge gives a statement for each of its keywords in each of its documents.
MAX_STATEMENTS_PER_EDGE = 100_000
ORIGIN_ROLES = {"source": ("filepath", "source", "document"), "chunks": ("sourceid",)}

_SEPARATOR = "<SEP>"
_UNKNOWN = ("unknown", "unknown_source")
# LightRAG ends a list of documents that it has cut with "...truncated...(KEEP 100/230)". The word
# between the dots is one of its settings.
_CUT_MARK = re.compile(r"\.\.\.[^./\\]+\.\.\. ?(?:\([^()]*\))?")


class AttributeReader:
    """With ``wrapped``, quotes around a text are the tool's. Otherwise they are part of it."""

    def __init__(self, reading: Reading, *, wrapped: bool) -> None:
        self.reading = reading
        self._wrapped = wrapped

    def picker(self, roles: Roles, *, reported: Container[str]) -> Pick:
        """The report names the attribute behind each role that is ``reported``."""

        @lru_cache(maxsize=1024)
        def layout(*filled: str) -> tuple[dict[str, str], list[str]]:
            names = {column_word(name): name for name in filled}
            best, taken = {}, set()
            for role, words in roles.items():
                if found := [names.pop(word) for word in words if word in names]:
                    best[role], *outranked = found
                    if role in reported:
                        self.reading.columns.setdefault(role, best[role])
                    self.reading.leave_out(outranked)
                    taken.update(found)
            return best, [name for name in filled if name not in taken]

        def pick(attributes: Attributes, line: int | None) -> tuple[dict[str, str], Attributes]:
            best, rest = layout(*filterfalse(lambda name: is_blank(attributes[name]), attributes))
            texts = {r: t for r, n in best.items() if (t := self._text(n, attributes[n], line))}
            return texts, {name: attributes[name] for name in rest}

        return pick

    def parts(self, text: str | None) -> list[str]:
        if text is None:
            return []
        return list(dict.fromkeys(filter(None, map(self.bare, text.split(_SEPARATOR)))))

    def bare(self, text: str) -> str:
        """Without the quotes around it. Models often drop one of the two, or add a third."""
        bare = text.strip()
        if not self._wrapped:
            return bare
        if bare.startswith('"') and bare.endswith('"'):
            bare = bare[1:-1]
        if bare.count('"') % 2:
            bare = bare[1:] if bare.startswith('"') else bare.removesuffix('"')
        return bare.strip()

    def cited(self, said: list[str], texts: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        """Each thing said, with each document that says it."""
        if "source" not in texts and len(said) <= MAX_STATEMENTS_PER_EDGE:
            return [(each, "") for each in said]
        named = list(filter(is_known, self.parts(texts.get("source"))))
        documents = [name for name in named if not _CUT_MARK.fullmatch(name)]
        if len(documents) < len(named):
            self.reading.skip("marks that say a list of documents was cut short")
        if len(said) * max(len(documents), 1) > MAX_STATEMENTS_PER_EDGE:
            raise self.reading.error(
                f"One node or edge makes over {MAX_STATEMENTS_PER_EDGE:,} statements, the limit."
            )
        return product(said, documents or [""])

    def _text(self, name: str, value: object, line: int | None) -> str:
        if isinstance(value, str):
            return value.strip()
        try:
            several = value if isinstance(value, list | tuple) else [value]
            return _SEPARATOR.join(filter(None, map(cell_text, several))).strip()
        except ValueError as error:
            cause = f"Can't read the attribute {quoted(name)}: {error}."
            raise self.reading.error(cause, line) from error


def is_known(text: str) -> bool:
    return text.lower() not in _UNKNOWN
