import pytest
from playwright.sync_api import expect

import community_memory as cm

pytestmark = pytest.mark.slow


def test_a_key_is_made_once_and_unsaved_edits_survive_it(page, team):
    page.goto("/settings")
    page.get_by_label("max_edges").fill("20,000,000")
    page.get_by_label("Profile").fill("bot")
    page.keyboard.press("Enter")
    expect(page.locator("#new-key")).to_contain_text("cmk_")
    page.reload()
    expect(page.locator("#new-key")).to_have_count(0)
    [key] = cm.list_keys(team)
    assert key.profile == "bot"

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name=f"Revoke {key.key_id}").click()
    expect(page.get_by_text("revoked", exact=True)).to_be_visible()
    expect(page.get_by_label("max_edges")).to_have_value("20,000,000")
    assert cm.get_settings(team) == cm.Settings()

    page.get_by_label("seed").fill("lots")
    page.keyboard.press("Enter")
    expect(page.locator("#problem-seed")).to_contain_text("Enter a whole number")
    page.get_by_label("seed").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert cm.get_settings(team) == cm.Settings(max_edges=20_000_000, seed=7)
