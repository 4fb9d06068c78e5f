"""The whole server, inside a host's own application."""

import logging
import re
import threading

import httpx
import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

import community_memory as cm
from community_memory.scheduling import worker
from community_memory.server.hosted import create_app
from community_memory.server.listen import address_of, listen
from tests.support.serving import ADMIN_TOKEN, running
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.mark.parametrize("prefix", ["/memory", "/v1"])
def test_every_door_works_under_a_prefix(database, team, monkeypatch, prefix):
    monkeypatch.setenv("COMMUNITY_MEMORY_ADMIN_TOKEN", ADMIN_TOKEN)
    host = Starlette(routes=[Mount(prefix, create_app(database, worker=False))])
    key, admin = (
        {"Authorization": f"Bearer {each}"} for each in (cm.create_key(team).key, ADMIN_TOKEN)
    )

    with (
        running(host) as address,
        httpx.Client(base_url=address + prefix, timeout=60, trust_env=False) as http,
    ):
        for path, body in [
            ("/v1/recall", {"query": "tea"}),
            ("/mcp", LIST_TOOLS),
            ("/mcp/brief", LIST_TOOLS),
        ]:
            statuses = [http.post(path, json=body, headers=each).status_code for each in ({}, key)]
            assert statuses == [401, 200], path
        assert [http.get("/v1/admin/teams", headers=h).status_code for h in (key, admin)] == [
            401,
            200,
        ]
        assert http.get("/openapi.json").json()["servers"] == [{"url": prefix}]
        for page in "/docs", "/":
            reply = http.get(page, follow_redirects=True)
            assets = re.findall(r'(?:src|href)="(/.*?)"', reply.text)
            assert assets and all(asset.startswith(f"{prefix}/") for asset in assets), page


def test_a_plain_uvicorn_logs_no_name_from_a_query_string(database, team, caplog):
    cm.remember(team, [cm.Statement("Leaf", "takes", "aspirin")])
    host = Starlette(routes=[Mount("/memory", create_app(database, worker=False))])
    server = uvicorn.Server(uvicorn.Config(host, log_config=None))
    headers = {"Authorization": f"Bearer {cm.create_key(team).key}"}

    with pytest.MonkeyPatch.context() as patch, listen("127.0.0.1", 0) as listener:
        access = logging.getLogger("uvicorn.access")
        patch.setattr(access, "handlers", [caplog.handler])
        caplog.set_level(logging.INFO, access.name)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            address = f"{address_of(listener)}/memory/v1/history?entity=aspirin"
            reply = httpx.get(address, headers=headers, timeout=60, trust_env=False)
        finally:
            server.should_exit = True
            thread.join()

    assert len(reply.json()["relationships"]) == 1
    assert "GET /memory/v1/history" in caplog.text and "aspirin" not in caplog.text


def test_with_no_arguments_it_connects_works_and_stops(database_url, team, monkeypatch):
    monkeypatch.setenv("COMMUNITY_MEMORY_DATABASE_URL", database_url)
    headers = {"Authorization": f"Bearer {cm.create_key(team, operator=True).key}"}

    with (
        running(create_app()) as address,
        httpx.Client(base_url=address, headers=headers, timeout=60, trust_env=False) as http,
    ):
        job = http.post("/v1/imports", content=b"subject,object\nLeaf,tea\n").json()
        wait_until(lambda: http.get(f"/v1/imports/{job['import_id']}").json()["report"])
        assert worker._workers

    assert not worker._workers
