"""Requests generated from the OpenAPI document never break the server, or the document's word."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.serving import ADMIN_TOKEN

TYPESCRIPT = Path(__file__).with_name("typescript")
QUERIES = {
    "/v1/relationships": ["stated_by", "source", "scope", "predicate"],
    "/v1/entities": ["prefix", "type"],
    "/v1/history": ["entity"],
    "/v1/path": ["a", "b"],
    "/v1/changes": ["since"],
    "/v1/sources": ["cursor"],
    "/v1/feed": ["cursor"],
}
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
    "ignored_auth",
    "unsupported_method",
]


@pytest.mark.slow
def test_schemathesis_finds_no_fault(site, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(f"""
        headers = {{ Authorization = "Bearer {site.tenant().operator}" }}

        [[operations]]
        include-tag = "administration"
        headers = {{ Authorization = "Bearer {ADMIN_TOKEN}" }}
    """)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{site.address}/openapi.json"),
        *("--checks", ",".join(CHECKS)),
        *("--phases", "examples,fuzzing"),
        *("--max-examples", "4", "--seed", "1", "--request-timeout", "60"),
        *("--suppress-health-check", "all"),
    ]

    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert result.returncode == 0, result.stdout + result.stderr
    assert "Authentication failed" not in result.stdout


@pytest.mark.slow
def test_a_generated_typescript_client_is_strictly_typed(site, tmp_path):
    programs = TYPESCRIPT / "node_modules" / ".bin"
    if not programs.is_dir():
        pytest.skip("openapi-typescript isn't installed. `make test` installs it.")
    (tmp_path / "openapi.json").write_bytes(site.http.get("/openapi.json").content)
    shutil.copy(TYPESCRIPT / "client.ts", tmp_path)

    for program, *arguments in [
        ("openapi-typescript", "openapi.json", "--output", "api.ts"),
        ("tsc", "--strict", "--noEmit", "--lib", "es2022", "--skipLibCheck", "client.ts"),
    ]:
        result = subprocess.run(
            [programs / program, *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr


# Generated bodies seldom have both a subject and an object, so they stop at the door.
@pytest.mark.slow
def test_any_text_in_a_well_formed_request_is_stored_or_refused_with_a_reason(site):
    key = site.tenant().operator

    @settings(max_examples=8, derandomize=True, deadline=None, database=None)
    @given(st.text())
    @example("%(team)s %s \\ ' \" {}")
    @example("x" * 1_999)
    @example("a\0b")
    def check(text):
        fields = dict.fromkeys(["subject", "predicate", "source", "evidence", "scope"], text)
        requests = {
            "/v1/retract": {"subject": text, "predicate": text, "value": text},
            "/v1/purge": {"profile": text, "dry_run": True},
            "/v1/entities/rename": {"entity": "Leaf", "name": text},
            "/v1/remember": {"relationships": [fields | {"object": "tea"}]},
            "/v1/recall": {"query": text, "entities": [text]},
            "/v1/fill": {"entities": [text], "unused_slots": 5},
        }
        for path, body in requests.items():
            assert site.call(key, "POST", path, body).status_code in (200, 404, 422), path
        for path, names in QUERIES.items():
            reply = site.call(key, "GET", path, params=dict.fromkeys(names, text))
            assert reply.status_code in (200, 404, 422), path

    check()
