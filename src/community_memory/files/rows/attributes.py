"""The attributes of a node or an edge, as text.

LightRAG and nano-graphrag wrap text in quotes and join repeated findings with ``<SEP>``.
"""

import re
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from itertools import product

from community_memory.files.report import Reading
from community_memory.files.rows.cells import cell_text, is_blank
from community_memory.files.rows.columns import column_word
from community_memory.knowledge.text import quoted

Attributes = Mapping[str, object]
#: For each role, the attributes that may fill it, best first.
Roles = Mapping[str, tuple[str, ...]]

#: One edge gives a statement for each of its keywords in each of its documents.
MAX_STATEMENTS_PER_EDGE = 100_000
ORIGIN_ROLES = {"source": ("filepath", "source", "document"), "chunks": ("sourceid",)}

_SEPARATOR = "<SEP>"
_UNKNOWN = ("unknown", "unknown_source")
# LightRAG ends a list of documents that it has cut with "...truncated...(KEEP 100/230)". The word
# between the dots is one of its settings.
_CUT_MARK = re.compile(r"\.\.\.[^./\\]+\.\.\. ?(?:\([^()]*\))?")

attribute_word = lru_cache(maxsize=1024)(column_word)


class AttributeReader:
    """With ``wrapped``, quotes around a text are the tool's. Otherwise they are part of it."""

    def __init__(self, reading: Reading, *, wrapped: bool) -> None:
        self.reading = reading
        self._wrapped = wrapped

    def pick(
        self, attributes: Attributes, roles: Roles, line: int | None, *, reported: Container[str]
    ) -> tuple[dict[str, str], Attributes]:
        """The text for each role, and the other attributes. The report names the attribute behind
        each role that is ``reported``."""
        rest = {name: value for name, value in attributes.items() if not is_blank(value)}
        names = {attribute_word(name): name for name in rest}
        texts = {}
        for role, words in roles.items() if names else ():
            if found := [names.pop(word) for word in words if word in names]:
                best, *outranked = found
                if text := self._text(best, rest[best], line):
                    texts[role] = text
                if role in reported:
                    self.reading.columns.setdefault(role, best)
                self.reading.leave_out(outranked)
                rest = {name: rest[name] for name in rest if name not in found}
        return texts, rest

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
        try:
            several = value if isinstance(value, list | tuple) else [value]
            return _SEPARATOR.join(filter(None, map(cell_text, several))).strip()
        except ValueError as error:
            cause = f"Can't read the attribute {quoted(name)}: {error}."
            raise self.reading.error(cause, line) from error


def is_known(text: str) -> bool:
    return text.lower() not in _UNKNOWN
