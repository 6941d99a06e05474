import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from docs.manual import PAGES, tokens


def anchors(path):
    """The headings, as GitHub spells them in a link."""
    headings = [b.content for a, b in pairwise(tokens(path)) if a.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    parts = [part for token in tokens(path) for part in token.children or ()]
    return [part.attrs[key] for part in parts for key in ("href", "src") if key in part.attrs]


def resolves(link, page):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = page.parent / unquote(url.path) if url.path else page
    return target.exists() and (not url.fragment or unquote(url.fragment) in anchors(target))


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links_resolve(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


def test_the_readme_leads_to_every_page():
    linked = {link.removeprefix("docs/") for link in links(PAGES["README.md"])}
    assert set(PAGES) - linked == {"README.md"}
