"""The manual's HTTP example works as it is written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.serving import serving

PAGE = Path(__file__).parents[2] / "docs" / "agents.md"


def test_the_curl_example_recalls_what_it_remembered(database, database_url):
    blocks = re.findall(r"^```sh\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.M | re.S)
    [example] = [block for block in blocks if "curl" in block]
    environment = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "COMMUNITY_MEMORY_DATABASE_URL": database_url,
    }
    with serving(database) as address:
        # Our server, on a free port, stands in for the example's.
        script = re.sub(r"(?m)^community-memory serve.*", "", example)
        script = re.sub(r"curl http://[^/]+", f"echo; curl -sS --fail-with-body {address}", script)
        assert script.count("curl") == script.count(address) == 2
        printed = subprocess.check_output(["sh", "-ec", script], env=environment, text=True)

    remembered, recalled = map(json.loads, printed.splitlines()[-2:])
    [stored], [found] = remembered["relationships"], recalled["results"]
    assert found["relationship_id"] == stored["relationship_id"]
    assert (found["object"]["name"], found["owner_profile_id"]) == ("Ada", "billing-bot")
