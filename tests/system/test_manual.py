"""The commands of the manual's reference pages run, and its links lead somewhere. Each guide has a test of its own."""

import re
import shutil

import pytest
from guide import follow
from project import ROOT

PAGES = "analysis command files hidden-structure learners likelihood noise rules tagger"
#: What only the built site has. `scripts/site` checks the links to these.
BUILT = ("../api/", "../lesson/")
GENERATED = ["options.md", "settings.md"]


@pytest.mark.parametrize("page", PAGES.split())
def test_the_commands_run(page, tmp_path):
    shutil.copytree(ROOT / "examples/data", tmp_path, dirs_exist_ok=True)
    assert follow(f"{page}.md", tmp_path)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_no_link_is_broken():
    def is_broken(page, file, anchor):
        target = page.parent / file if file else page
        return not file.startswith(BUILT) and (not target.exists() or bool(anchor) and anchor not in anchors(target))

    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("listen/**/*.md")]
    links = [(page, *link) for page in pages for link in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text())]
    assert len(links) > 100 and [link for link in links if is_broken(*link)] == []


def test_the_book_has_every_page_and_stays_short():
    pages = [page for page in ROOT.glob("docs/*.md") if page.name != "SUMMARY.md"]
    assert [page.name for page in pages if f"({page.name})" not in (ROOT / "docs/SUMMARY.md").read_text()] == []
    assert sum(len(page.read_text().split()) for page in pages if page.name not in GENERATED) <= 25_000


def test_each_source_that_is_named_is_there():
    pages = [ROOT / "ARCHITECTURE.md", ROOT / "README.md", *ROOT.glob("docs/*.md")]
    named = {path for page in pages for path in re.findall(r"`(\w+/[\w/]*(?:/|\.rs|\.py|\.c|\.h))`", page.read_text())}
    folders = [ROOT, ROOT / "src", ROOT / "host/src"]
    missing = {path for path in named if not any((folder / path).exists() for folder in folders)}
    # The docs tell the reader to create these.
    assert len(named) > 50 and missing == {
        "src/learn/ranking/promotion.rs",
        "host/src/commands/NAME.rs",
    }
