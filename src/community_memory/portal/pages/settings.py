"""The team's settings and keys."""

from dataclasses import dataclass

from pydantic import ValidationError
from starlette.responses import Response

import community_memory as cm
from community_memory.access.keys import NewKey
from community_memory.portal.visits import SignedIn
from community_memory.settings.team import resolve_settings

_KEYS_PER_PAGE = 25

# Settings are declared in groups. These are the first of each.
_GROUP_STARTS = {
    "discovery_enabled": "Recall and knowledge",
    "window_seconds": "Scheduling",
    "max_nodes": "Budgets",
    "min_community_size": "Clustering",
    "summary_generator": "Summaries",
}


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    #: Its part of the settings' JSON Schema: type, bounds, choices and description.
    schema: dict[str, object]
    default: str
    saved: str
    shown: str
    problem: str | None


def show(visit: SignedIn) -> Response:
    return _page(visit)


def save(visit: SignedIn) -> Response:
    # Only what was edited, so that a form left open doesn't undo another operator's change.
    edited = {
        name: text.strip()
        for name, text in visit.form.items()
        if name in cm.Settings.model_fields and text != visit.form.get(f"was.{name}")
    }
    try:
        cm.update_settings(visit.team, **{name: text or None for name, text in edited.items()})
    except cm.BadInput as error:
        return _page(visit, edited=edited, problem=f"Nothing was saved. {error}")
    return visit.redirect("/settings?saved=1")


def add_key(visit: SignedIn) -> Response:
    new_key = cm.create_key(
        visit.team,
        profile=visit.form.get("profile", "").strip() or "default",
        read_only="read_only" in visit.form,
        operator="operator" in visit.form,
    )
    return _page(visit, new_key=new_key)


def revoke(visit: SignedIn) -> Response:
    cm.revoke_key(visit.team, visit.request.path_params["id"])
    return visit.redirect("/settings#keys")


def _page(
    visit: SignedIn,
    *,
    edited: dict[str, str] | None = None,
    problem: str | None = None,
    new_key: NewKey | None = None,
) -> Response:
    keys = cm.list_keys(visit.team)[::-1]
    keys.sort(key=lambda key: key.revoked_at is not None)
    page = visit.pager("keys", _KEYS_PER_PAGE, len(keys))
    return visit.page(
        "settings.html",
        200 if problem is None else 400,
        groups=_groups(cm.get_settings(visit.team), edited or {}),
        saved=bool(visit.query("saved")),
        problem=problem,
        new_key=new_key,
        keys=keys[page.first - 1 : page.last],
        page=page,
    )


def _groups(settings: cm.Settings, edited: dict[str, str]) -> dict[str, list[Field]]:
    defaults = resolve_settings({})
    problems = _problems(edited)
    groups: dict[str, list[Field]] = {}
    group: list[Field] = []
    for name, schema in cm.Settings.model_json_schema()["properties"].items():
        if name in _GROUP_STARTS:
            group = groups[_GROUP_STARTS[name]] = []
        default, saved = (str(getattr(each, name)).lower() for each in (defaults, settings))
        group.append(
            Field(name, schema, default, saved, edited.get(name, saved), problems.get(name))
        )
    return groups


def _problems(edited: dict[str, str]) -> dict[str, str]:
    """Every field's own problem. Saving reports only the first."""
    try:
        cm.Settings.model_validate({name: text for name, text in edited.items() if text})
    except ValidationError as error:
        return {str(found["loc"][0]): found["msg"] for found in error.errors() if found["loc"]}
    return {}
