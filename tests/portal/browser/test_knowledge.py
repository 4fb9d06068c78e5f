"""From a community to its members and their relationships, and from a change to its cause."""

import pytest
from playwright.sync_api import expect

import community_memory as cm
from tests.support.knowledge import one
from tests.support.portal import PHONE, community_of, heading, page_of

pytestmark = pytest.mark.slow


def test_a_member_leads_to_a_relationships_evidence_owner_and_versions(page, team, run):
    one(team, "Billing 1", "works with", "Billing 2", profile="ada", source="rota")
    one(team, "Billing 1", "works with", "Billing 2", profile="bo")
    page.goto("/search?q=bill 1")
    page.get_by_role("link", name=community_of(team, "Billing 1", level=1).title).first.click()
    page.locator(".members").get_by_role("link", name="Billing 1").click()
    expect(heading(page)).to_have_text("Billing 1")
    row = page.locator("#relationships li", has_text="Billing 2").filter(has_text="ada")
    row.get_by_role("link", name="works with").click()
    expect(page.locator("#evidence")).to_contain_text("They pair on Fridays.")
    expect(page.locator("#record")).to_contain_text("Ownerada")
    expect(page.locator("#history")).to_contain_text("Version 2")
    expect(page.locator("#history")).to_contain_text(f"Version 1 went into {run.run_id}")
    expect(page.locator("section", has_text="Also stated")).to_contain_text("stated by bo")


def test_a_member_with_600_links_has_pages_and_a_filter(page, team):
    hub = one(team, "Hub", "owes", "Søren").subject
    cm.import_statements(team, (cm.Statement("Hub", "serves", f"spoke {n}") for n in range(599)))
    page.goto(f"/entities/{hub.entity_id}")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("26–50 of 600")
    page.get_by_label("Predicate").select_option("serves")
    page.get_by_label("Containing").fill("59")
    page.keyboard.press("Enter")
    expect(page.locator("#relationships li")).to_have_count(15)
    page.get_by_label("Predicate").select_option("")
    page.get_by_label("Containing").fill("soren")
    page.keyboard.press("Enter")
    expect(page.locator("#relationships .statement")).to_have_text(["Hub owes Søren"])


def test_a_stale_community_names_the_statement_and_then_its_successor(page, team, run):
    old = community_of(team, "Mobile 1", level=0)
    cm.retract(team, one(team, "Mobile 1", "works with", "Mobile 2", profile="ada").relationship_id)
    page.goto(page_of(old))
    expect(page.locator("#outdated .statement")).to_have_text(["Mobile 1 works with Mobile 2"])
    expect(page.locator("#outdated")).to_contain_text("retracted")
    cm.detect(team)
    page.reload()
    page.locator("#successors").get_by_role("link").click()
    expect(page).to_have_url(page_of(community_of(team, "Mobile 1", level=0)))


def test_a_notice_opens_its_conflict_and_a_new_position_reopens_it(page, team):
    one(team, "Alpha", "knows", "Beta", source="chat")
    one(team, "Alpha", "knows", "Beta", source="mail", polarity="negative")
    cm.set_predicate(team, "knows", cardinality="one")
    page.goto("/recall?q=Alpha")
    page.get_by_role("status").get_by_role("link").click()
    expect(page.locator(".chosen .statement")).to_have_text(
        ["Alpha knows Beta", "Not so: Alpha knows Beta"]
    )
    page.get_by_role("button", name="Prefer this : Alpha knows Beta").click()
    expect(page.get_by_role("status")).to_contain_text("Decided.")
    one(team, "Alpha", "knows", "Gamma", source="wiki")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("Open again.")
    expect(page.get_by_text("Decided.")).to_have_count(0)


def test_following_a_lead_does_not_narrow_the_next_question(page, team, run):
    results = page.get_by_role("region", name="Direct results")
    page.goto("/recall?entity=Design 5")
    page.get_by_role("link", name="Follow this lead").first.click()
    expect(page.get_by_label("Keep the next question")).not_to_be_checked()
    lead = page.url
    for keep in (False, True):
        page.goto(lead)
        page.get_by_label("Keep the next question").set_checked(keep)
        page.get_by_label("Question", exact=True).fill("Index 5")
        page.keyboard.press("Enter")
        page.wait_for_url("**/recall?asked=*")
        assert ("Index 5" in results.inner_text()) != keep


def test_a_phone_shows_what_each_source_cites(page, team, run):
    page.set_viewport_size(PHONE)
    page.goto(page_of(community_of(team, "Mobile 1", level=1)))
    expect(page.locator("#sources").get_by_text("wiki").first).to_be_visible()
