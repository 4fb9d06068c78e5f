"""Questions travel in addresses encrypted, as servers and proxies log every address.

A page that answered a POST could not be reloaded, paged or returned to. So the form's fields are
encrypted with a key that comes from the sign-in's cookie, and the browser is sent on with those.
"""

import base64
import hmac
from collections.abc import Mapping
from urllib.parse import urlencode

from cryptography.fernet import Fernet, InvalidToken
from starlette.datastructures import QueryParams

from community_memory.errors import BadInput

PARAMETER = "asked"


def encrypted(fields: Mapping[str, str], cookie: str) -> str:
    """As a query string."""
    return urlencode({PARAMETER: _cipher(cookie).encrypt(urlencode(fields).encode())})


def decrypted(query: QueryParams, cookie: str) -> QueryParams:
    """All of the parameters: the plain ones, and those that were encrypted."""
    if PARAMETER not in query:
        return query
    try:
        fields = QueryParams(_cipher(cookie).decrypt(query[PARAMETER].encode()))
    except InvalidToken:
        raise BadInput("That question was asked under another sign-in. Ask it again.") from None
    return QueryParams([*query.multi_items(), *fields.multi_items()])


def _cipher(cookie: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hmac.digest(cookie.encode(), b"questions", "sha256")))
