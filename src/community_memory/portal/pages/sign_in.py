"""Signing in with a link or a key, switching team, and signing out."""

import re

from starlette.responses import Response

import community_memory as cm
from community_memory.access import sessions
from community_memory.access.keys import authenticate
from community_memory.database import audit
from community_memory.portal.visits import COOKIE, Anyone, SignedIn

# A path on this site. Browsers read "//host" and "/\host" as another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def show(visit: Anyone) -> Response:
    # Link checkers send HEAD requests, which must not use up the link.
    token = visit.query("token") if visit.request.method == "GET" else ""
    if token and (team := sessions.spend_link(visit.database, token)):
        return _enter(visit, team, None, "/")
    if visit.session is not None:
        return visit.redirect(_next(visit.query("next")))
    if token:
        spent = (
            "That link has been used or has expired. Start serve again for another, or use a key."
        )
        return _form(visit, 403, spent)
    return _form(visit, 200, None)


def sign_in(visit: Anyone) -> Response:
    caller = authenticate(visit.database, visit.form.get("key", "").strip())
    if caller is None:
        return _form(visit, 403, "That key is unknown or has been revoked.")
    if not caller.operator:
        return _form(visit, 403, "That is an agent’s key. The portal needs an operator key.")
    audit.actor.set(caller.key_id)
    return _enter(visit, caller.team, caller.key_id, _next(visit.form.get("next", "")))


def sign_out(visit: Anyone) -> Response:
    if visit.session is not None:
        sessions.end_session(visit.session)
    return visit.set_cookie(visit.redirect("/sign-in"), COOKIE, "", 0)


def show_teams(visit: SignedIn) -> Response:
    _require_terminal(visit)
    return visit.page("teams.html", teams=cm.list_teams(visit.database))


def switch_team(visit: SignedIn) -> Response:
    _require_terminal(visit)
    team = visit.database.team(visit.form.get("team", ""))
    return _with_session(visit, visit.redirect("/"), sessions.move_session(visit.session, team))


def _require_terminal(visit: SignedIn) -> None:
    if visit.session.key_id is not None:
        raise cm.Forbidden("A key opens only its own team. Sign out to use another team’s key.")


def _enter(visit: Anyone, team: cm.Team, key_id: str | None, path: str) -> Response:
    """Always under a new secret, so that no cookie known beforehand becomes a session."""
    if visit.session is not None:
        sessions.end_session(visit.session)
    return _with_session(visit, visit.redirect(path), sessions.begin_session(team, key_id))


def _form(visit: Anyone, status: int, problem: str | None) -> Response:
    wanted = _next(visit.form.get("next") or visit.query("next"))
    page = visit.page("sign_in.html", status, problem=problem, next=wanted)
    return page if visit.request.cookies.get(COOKIE) else _with_session(visit, page, visit.cookie)


def _with_session(visit: Anyone, response: Response, secret: str) -> Response:
    return visit.set_cookie(response, COOKIE, secret, sessions.SESSION_SECONDS)


def _next(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"
