"""What every request passes before its page: limits, the sign-in, and the CSRF check."""

import hmac
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import cast
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from community_memory.access.sessions import find_session
from community_memory.database import audit
from community_memory.database.connection import Database
from community_memory.errors import BadInput, CommunityMemoryError, Forbidden, Unavailable
from community_memory.portal.visits import COOKIE, Anyone, SignedIn, Visit

MAX_FORM_BYTES = 64 * 1024

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_ERRORS = {
    "forbidden": (403, "Not allowed"),
    "not_found": (404, "Not found"),
    "unavailable": (503, "Unavailable"),
}

Page = Callable[[Anyone], Response]


def endpoint(database: Database, page: Page) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        cookie = request.cookies.get(COOKIE) or secrets.token_urlsafe(32)
        visit: Anyone = Visit(request, database, {}, cookie, None)
        try:
            visit = replace(visit, form=await _read_form(request))
        except BadInput as error:
            response = _error_page(visit, error)
        else:
            response = await run_in_threadpool(_answer, visit, page)
        response.headers.update(_HEADERS)
        return response

    return respond


def for_operators(page: Callable[[SignedIn], Response]) -> Page:
    """A page that needs a sign-in, and for a form one that may write."""

    def guarded(visit: Anyone) -> Response:
        posted = visit.request.method == "POST"
        if visit.session is None:
            if posted:
                raise Forbidden("Your sign-in has ended, so nothing was changed. Sign in again.")
            url = visit.request.url
            wanted = f"{url.path}?{url.query}".rstrip("?")
            return visit.redirect("/sign-in" + f"?{urlencode({'next': wanted})}" * (wanted != "/"))
        if posted and visit.session.read_only:
            raise Forbidden("You signed in with a read-only key, so nothing was changed.")
        return page(cast(SignedIn, visit))

    return guarded


async def _read_form(request: Request) -> dict[str, str]:
    if request.method != "POST":
        return {}
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or int(length) > MAX_FORM_BYTES:
        raise BadInput(f"A form must state its length, of at most {MAX_FORM_BYTES:,} bytes.")
    return dict(QueryParams(await request.body()))


def _answer(visit: Anyone, page: Page) -> Response:
    try:
        visit = replace(visit, session=find_session(visit.database, visit.cookie))
        if visit.session is not None:
            audit.actor.set(visit.session.key_id or "the portal, from a terminal's link")
        texts = [
            *visit.form.values(),
            *(text for _, text in visit.request.query_params.multi_items()),
        ]
        if any("\0" in text for text in texts):
            raise BadInput("Text can't hold a NUL character.")
        if visit.request.method == "POST":
            _check_origin(visit)
        return page(visit)
    except CommunityMemoryError as error:
        return _error_page(visit, error)


def _check_origin(visit: Anyone) -> None:
    # The header too, as cookies ignore ports: another server on this host could plant one.
    elsewhere = visit.request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    token = visit.form.get("csrf_token", "")
    if elsewhere or not hmac.compare_digest(token.encode(), visit.csrf_token.encode()):
        raise Forbidden(
            "That form is out of date or came from another site, so nothing was changed. "
            "Go back, reload the page, and try again."
        )


def _error_page(visit: Anyone, error: CommunityMemoryError) -> Response:
    status, heading = _ERRORS.get(error.code, (400, "That didn’t work"))
    # The cause names the database's address, which is not for strangers.
    hidden = isinstance(error, Unavailable) and visit.session is None
    message = "The database is unavailable. Try again shortly." if hidden else str(error)
    return visit.page("error.html", status, heading=heading, message=message)
