import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

FAIL_WHILE_LOGGING = """
import logging, structlog
from community_memory.telemetry.logs import configure_logging
configure_logging()
try:
    int("Project " + "Nightjar")
except ValueError:
    structlog.get_logger("community_memory.ours").exception("turn.failed")
    logging.getLogger("a.library").exception("request failed")
logging.getLogger("a.library").info("sending Project Nightjar")
"""


def test_an_exception_is_logged_by_type_and_place_without_its_message():
    result = subprocess.run(
        [sys.executable, "-c", FAIL_WHILE_LOGGING], capture_output=True, text=True, check=True
    )
    events = [json.loads(line) for line in result.stderr.splitlines()]
    assert [(e["error"], e["stack"]) for e in events] == [
        ("ValueError", ["<string>:6 <module>"])
    ] * 2
    assert "Nightjar" not in result.stderr
    assert result.stdout == ""
