"""The readers' messages advise command-line flags. An uploader needs a request's options."""

import re

_FLAG = re.compile(
    r"(?<= )--(?P<name>column|date-order|delimiter|encoding|format|profile|sheet|source)\b"
    r"(?: (?P<value>\w+=\w+|day-first|month-first|edgelist))?"
)
_SWITCH = re.compile(r"(?<= )--(?P<no>no-)?header\b")


def with_options(message: str) -> str:
    """``--date-order day-first`` becomes ``date_order=day-first``."""
    message = _SWITCH.sub(lambda flag: "header=false" if flag["no"] else "header=true", message)
    return _FLAG.sub(lambda f: f"{f['name'].replace('-', '_')}={f['value'] or '…'}", message)
