"""The docs' links lead somewhere, and the manual stays short."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
BUNDLE = ROOT / "checker/gridhunt_checker/bundle"
MANUAL = {"tutorial", "rules", "commands", "python", "http", "plugins", "operating", "results"}
SOURCES = {".py", ".md", ".cpp", ".hpp", ".js", ".html", ".ipynb", ".sh", ".yml", ".yaml", ".toml", ".service", ".env"}


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(folder, name, anchor):
    return (folder / name).exists() and (not anchor or anchor in anchors(folder / name))


def test_every_relative_link_and_anchor_exists_also_in_a_bundle():
    links = [
        (page, name or page.name, anchor)
        for page in [*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *BUNDLE.rglob("*.md")]
        for name, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`.*?`", "", prose(page)))
    ]
    assert len(links) > 100
    assert [link for link in links if not leads_somewhere(link[0].parent, *link[1:])] == []


def test_every_page_that_a_file_names_exists():
    folders = [folder for folder in ROOT.iterdir() if not folder.name.startswith(".") and folder.name != "build"]
    files = [file for folder in folders for file in [folder, *folder.rglob("*")] if file.suffix in SOURCES]
    named = [
        (file, name, anchor)
        for file in files
        for name, anchor in re.findall(r"\b(docs/[\w/-]+\.md)#?([\w-]*)", file.read_text("utf-8"))
    ]
    assert len(named) > 20
    assert [each for each in named if not leads_somewhere(ROOT, *each[1:])] == []


def test_the_manual_has_its_eight_pages_and_at_most_12000_words():
    pages = list(DOCS.glob("*.md"))
    assert {page.stem for page in pages} == MANUAL
    assert sum(len(page.read_text("utf-8").split()) for page in pages) <= 12_000
