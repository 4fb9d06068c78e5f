"""Evidence that a tool extracted ends with a line that names the chunks it was found in."""

import re
from collections.abc import Iterable

_CHUNKS = re.compile(r"\[chunks: .*\]")


def with_chunks(text: str, chunks: Iterable[str]) -> str:
    """Chunks stay with the evidence, as two chunks of one document are not two sources."""
    named = ", ".join(chunks)
    return f"{text}\n[chunks: {named}]".lstrip() if named else text


def without_chunks(evidence: str) -> str:
    """The words alone, for excerpts and search. A trace gives the whole."""
    words, _, last_line = evidence.rpartition("\n")
    return words if _CHUNKS.fullmatch(last_line) else evidence
