"""Every kind of page against axe's rules, which cover what a program can check of WCAG."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

import community_memory as cm
from tests.support.portal import PHONE, tour

pytestmark = pytest.mark.slow

# Fetching the style sheets again, as axe would, is against the portal's content security policy.
CHECK = """async (rules) => {
  const options = {preload: false, resultTypes: ["violations"], ...(rules && {runOnly: rules})};
  const {violations} = await axe.run(options);
  return violations.flatMap(({id, nodes}) => nodes.map(node => `${id}: ${node.html}`));
}"""


def test_no_page_breaks_a_rule(page, team, run, tmp_path):
    paths = tour(team)
    cm.write_report(team, report := tmp_path / "report.html")
    page.add_init_script(AXE_SCRIPT)
    found = {}
    for path in [*paths, report.as_uri()]:
        assert page.goto(path).ok
        found[path] = page.evaluate(CHECK)
    # The dark theme changes only colours, and these pages have them all.
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    for path in paths[:3]:
        page.goto(path)
        found[path] += page.evaluate(CHECK, ["color-contrast", "scrollable-region-focusable"])
    page.context.clear_cookies()
    page.goto("/sign-in")
    found["/sign-in"] = page.evaluate(CHECK)
    broken = [f"{path} {rule}" for path, rules in found.items() for rule in rules]
    assert not broken, "\n".join(broken)
