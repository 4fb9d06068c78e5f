"""The page that each kind of ID opens, and which paths are the portal's own."""

import re

from community_memory.database.ids import Ids, Prefix

_PAGES: dict[Prefix, str] = {
    "com": "/communities",
    "con": "/conflicts",
    "ent": "/entities",
    "rel": "/relationships",
    "run": "/runs",
}
# Browsers read "//host" and "/\host" as another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def own_path(path: str) -> str:
    """The path if it is on this site, or else the overview's."""
    return path if _OWN_PATH.fullmatch(path) else "/"


def page_of(ids: Ids, text: str) -> str | None:
    """None unless ``text`` is an ID of this team."""
    return next((f"{path}/{text}" for kind, path in _PAGES.items() if ids.match(kind, text)), None)


def with_pages(message: str, ids: Ids) -> list[tuple[str, str | None]]:
    """A message in pieces, each with the page that it opens if it is an ID."""
    return [(piece, page_of(ids, piece)) for piece in re.split(r"(\w+)", message)]
