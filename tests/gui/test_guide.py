import re

import pytest

from foldwise_gui.help import PAGES
from foldwise_gui.menus import HELP_PAGES

GUIDE = sorted(PAGES.glob("*.md"))


def targets(page):
    return {page.parent / name for name in re.findall(r"]\((.+?)\)", page.read_text("utf-8"))}


def test_every_link_and_picture_exists_and_no_picture_is_unused():
    linked = set().union(*map(targets, GUIDE))
    assert all(file.is_file() for file in linked)
    assert set(PAGES.glob("*.png")) <= linked


def test_the_manual_lists_every_page(pytestconfig):
    assert {page.resolve() for page in targets(pytestconfig.rootpath / "docs/guide.md")} == set(GUIDE)


@pytest.mark.parametrize("tab", HELP_PAGES)
def test_each_tab_has_one_page(tab):
    assert sum(tab in page.name for page in GUIDE) == 1
