"""The pages lead to each other, and the reference is that of today's code."""

from urllib.parse import unquote, urlsplit

import pytest

from docs import reference
from tests.docs.pages import PAGES, ROOT, anchors, links


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    for link in links(page):
        address = urlsplit(link)
        if not address.scheme:
            target = (ROOT / page).parent / address.path if address.path else ROOT / page
            assert target.exists(), link
            assert not address.fragment or unquote(address.fragment) in anchors(target), link


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - set(links("README.md")) == {"README.md"}


def test_the_reference_is_up_to_date():
    written = reference.PAGE.read_text(encoding="utf-8")
    assert written == reference.reference(), "Run python -m docs.reference"
