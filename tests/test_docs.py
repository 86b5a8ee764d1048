"""The manual's examples run, and its links lead somewhere."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_RUN = "<!-- not run -->"


def parsed(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    """Each block is padded, so that a traceback gives its line in the page."""
    lines = ["", *page.read_text(encoding="utf-8").split("\n")]
    return [
        "\n" * (token.map[0] + 1) + token.content
        for token in parsed(page)
        if token.type == "fence" and token.info == "python" and lines[token.map[0]].strip() != NOT_RUN
    ]


def anchors(page):
    """As GitHub names them."""
    tokens, found = parsed(page), set()
    for place in (place for place, token in enumerate(tokens) if token.type == "heading_open"):
        title = "".join(each.content for each in tokens[place + 1].children).lower()
        slug = "".join(each for each in title if each.isalnum() or each in " -_").replace(" ", "-")
        found.add(next(name for n in range(99) if (name := f"{slug}-{n}" if n else slug) not in found))
    return found


def links(page):
    """The file and the anchor of each link and picture that stays within the project."""
    for token in (each for block in parsed(page) for each in block.children or ()):
        if token.type in ("link_open", "image"):
            address = urlsplit(token.attrs.get("href") or token.attrs["src"])
            if not address.scheme:
                path = unquote(address.path) or page.name
                yield (page.parent / path).resolve(), unquote(address.fragment)


def broken_links(page):
    return [
        f"{path.name}#{anchor}" if anchor else path.name
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


def run_examples(page):
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page, "exec"), names)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


def test_the_exported_guard_plays_in_its_page(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(ROOT / "docs" / "shipping.md")
    page = opened(tmp_path / "guard.html")
    moves = [
        ("distance", 15, "patrol"),
        ("distance", 5, "chase"),
        ("health", 10, "flee"),
        ("distance", 12, "search"),
    ]
    for slider, value, doing in moves:
        page.fill(f"#{slider}", str(value))
        page.wait_for_function(f"document.getElementById('doing').textContent == '{doing}'", timeout=5_000)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_resolve(page):
    assert broken_links(page) == []


def test_pages_are_parsed_as_a_reader_sees_them(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        f"# Use `fit`, then\n```python\nrun\n```\n{NOT_RUN}\n```python\n[in code](absent)\n```\n\n"
        "| [good](#use-fit-then) [bad](page.md#fit) | ![lost](lost.png) [far](https://example.org) |\n|-|-|\n"
    )
    assert examples(page) == ["\n\nrun\n"]
    assert broken_links(page) == ["page.md#fit", "lost.png"]
