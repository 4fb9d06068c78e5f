"""The routes under ``/v1``: each module's ``router`` offers the actions of the same name.

A route's docstring is its description in the OpenAPI document.
"""

import pkgutil
from importlib import import_module

from fastapi import APIRouter

_BUSIEST = ("recall", "statements")


def routers() -> list[APIRouter]:
    names = dict.fromkeys([*_BUSIEST, *(module.name for module in pkgutil.iter_modules(__path__))])
    return [import_module(f"{__name__}.{name}").router for name in names]
