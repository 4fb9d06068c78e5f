"""Requests generated from the OpenAPI document never break the server, or the document's word."""

import subprocess
import sys
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
    "ignored_auth",
    "unsupported_method",
]


def test_schemathesis_finds_no_fault(site, tmp_path):
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{site.address}/openapi.json"),
        *("--header", f"Authorization: Bearer {site.tenant().operator}"),
        *("--checks", ",".join(CHECKS)),
        *("--phases", "examples,fuzzing"),
        *("--max-examples", "10", "--seed", "1", "--request-timeout", "60"),
        *("--suppress-health-check", "all"),
    ]

    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert result.returncode == 0, result.stdout + result.stderr


# Generated bodies seldom have both a subject and an object, so they stop at the door.
def test_any_text_in_a_well_formed_request_is_stored_or_refused_with_a_reason(site):
    key = site.tenant().operator

    @settings(max_examples=20, derandomize=True, deadline=None, database=None)
    @given(st.text())
    @example("%(team)s %s \\ ' \" {}")
    @example("x" * 1_999)
    def check(text):
        fields = dict.fromkeys(["subject", "predicate", "source", "evidence", "scope"], text)
        requests = {
            "/v1/remember": {"relationships": [fields | {"object": "tea"}]},
            "/v1/recall": {"query": text, "entities": [text]},
            "/v1/fill": {"entities": [text], "unused_slots": 5},
        }
        for path, body in requests.items():
            assert site.call(key, "POST", path, body).status_code in (200, 422)

    check()
