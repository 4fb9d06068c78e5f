"""Apply a middleware to some of the application's paths."""

from collections.abc import Callable

from starlette.types import ASGIApp, Receive, Scope, Send

Middleware = Callable[[ASGIApp], ASGIApp]


def is_under(scope: Scope, prefix: str) -> bool:
    """``prefix`` is a path of ours. It leaves out wherever a host has mounted the application."""
    path, root = f"{scope['path']}/", scope.get("root_path", "")
    if path.startswith(f"{root}/"):
        path = path.removeprefix(root)
    return path.startswith(f"{prefix}/")


def under(prefix: str, middleware: Middleware) -> Middleware:
    """Sends requests under ``prefix`` through ``middleware``, and all others straight on."""

    def wrap(app: ASGIApp) -> ASGIApp:
        wrapped = middleware(app)

        async def choose(scope: Scope, receive: Receive, send: Send) -> None:
            applies = scope["type"] == "http" and is_under(scope, prefix)
            await (wrapped if applies else app)(scope, receive, send)

        return choose

    return wrap
