"""One request, as a page sees it."""

import hmac
import shlex
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from community_memory.access.sessions import SESSION_SECONDS, Session
from community_memory.database.connection import Database
from community_memory.database.scope import Team
from community_memory.errors import BadInput
from community_memory.portal.render import Pager, render

COOKIE = "community_memory_session"

_LAST_PAGE = 10_000_000

S = TypeVar("S", bound=Session | None, covariant=True)


class OfCommunity(Protocol):
    @property
    def community_id(self) -> str: ...


@dataclass(frozen=True)
class Visit(Generic[S]):
    request: Request
    database: Database
    form: dict[str, str]
    #: The cookie's value. A visitor who isn't signed in gets one too, for the sign-in form's token.
    cookie: str
    session: S

    @property
    def team(self: "Visit[Session]") -> Team:
        return self.session.team

    @property
    def csrf_token(self) -> str:
        return hmac.new(self.cookie.encode(), b"csrf", "sha256").hexdigest()

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    def page(self, template: str, /, status: int = 200, **context: object) -> Response:
        shared = {
            "live": True,
            "session": self.session,
            "team": self._team,
            "csrf_token": self.csrf_token,
            "section": "/" + self.request.url.path.split("/")[1].replace("communities", ""),
            "href": self._href,
            "command": self._command,
        }
        return HTMLResponse(render(template, **shared | context), status)

    def redirect(self, path: str) -> Response:
        return RedirectResponse(path, 303)

    def set_cookie(self, response: Response, value: str) -> Response:
        secure = self.request.url.scheme == "https"
        response.set_cookie(
            COOKIE, value, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
        )
        return response

    def offset(self, parameter: str, page_size: int) -> int:
        """Where the page that ``parameter`` numbers begins."""
        text = self.query(parameter) or "1"
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= _LAST_PAGE):
            raise BadInput(f"{parameter} must be a page number from 1 to {_LAST_PAGE:,}.")
        return (int(text) - 1) * page_size

    def pager(self, parameter: str, page_size: int, total: int) -> Pager:
        offset = self.offset(parameter, page_size)
        number = offset // page_size + 1
        if offset and offset >= total:
            raise BadInput(f"There is no page {number:,} of {parameter}.")
        return Pager(
            first=offset + 1,
            last=min(offset + page_size, total),
            total=total,
            previous=self._with(parameter, number - 1) if offset else None,
            next=self._with(parameter, number + 1) if offset + page_size < total else None,
        )

    @property
    def _team(self) -> Team | None:
        return self.session.team if isinstance(self.session, Session) else None

    def _with(self, parameter: str, number: int) -> str:
        return f"?{urlencode({**self.request.query_params, parameter: number})}#{parameter}"

    def _href(self, record: OfCommunity) -> str:
        """Whoever is looking at an earlier run stays in it."""
        run = self.query("run")
        return f"/communities/{record.community_id}" + (
            f"?{urlencode({'run': run})}" if run else ""
        )

    def _command(self, *words: str) -> str:
        team = ["--team", self._team.name] if self._team else []
        return shlex.join(["community-memory", *words, *team])


SignedIn = Visit[Session]
Anyone = Visit[Session | None]
