"""The portal's routes."""

from starlette.applications import Starlette
from starlette.staticfiles import StaticFiles

from community_memory.database.connection import Database
from community_memory.portal.guard import Page, endpoint, for_operators
from community_memory.portal.pages import communities, conflicts, recall, runs, search, settings
from community_memory.portal.pages import sign_in as signing_in
from community_memory.portal.render import STATIC

ROUTES: dict[tuple[str, str], Page] = {
    ("GET", "/sign-in"): signing_in.show,
    ("POST", "/sign-in"): signing_in.sign_in,
    ("POST", "/sign-out"): signing_in.sign_out,
    ("GET", "/teams"): for_operators(signing_in.show_teams),
    ("POST", "/teams"): for_operators(signing_in.switch_team),
    ("GET", "/"): for_operators(communities.overview),
    ("GET", "/communities/{id}"): for_operators(communities.show),
    ("GET", "/search"): for_operators(search.show),
    ("GET", "/recall"): for_operators(recall.show),
    ("GET", "/runs"): for_operators(runs.show_all),
    ("POST", "/runs"): for_operators(runs.start),
    ("GET", "/runs/progress"): for_operators(runs.progress),
    ("GET", "/runs/compare"): for_operators(runs.compare),
    ("GET", "/runs/{id}"): for_operators(runs.show),
    ("GET", "/conflicts"): for_operators(conflicts.show),
    ("POST", "/conflicts/{id}"): for_operators(conflicts.decide),
    ("GET", "/settings"): for_operators(settings.show),
    ("POST", "/settings"): for_operators(settings.save),
    # A new key is shown at this address, so the list's other pages are too.
    ("GET", "/settings/keys"): for_operators(settings.show),
    ("POST", "/settings/keys"): for_operators(settings.add_key),
    ("POST", "/settings/keys/{id}/revoke"): for_operators(settings.revoke),
}


def mount_portal(app: Starlette, database: Database) -> None:
    """Serve the portal at ``/``, beside the application's own routes."""
    for (method, path), page in ROUTES.items():
        app.add_route(path, endpoint(database, page), [method], include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
