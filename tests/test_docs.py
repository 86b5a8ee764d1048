"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from watchlearn.programs.blocks import library_by_field
from watchlearn.programs.cue import OPERATORS
from watchlearn.programs.expressions import OWN_FUNCTIONS
from watchlearn.programs.parser import parse
from watchlearn.programs.program_parser import parse_draft
from watchlearn.programs.scope import Scope

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = sorted((ROOT / "docs").glob("tutorial-*.md"))  # test_doc_commands.py follows these
LANGUAGE = ROOT / "docs" / "language.md"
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


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page not in TUTORIALS], ids=lambda page: page.name
)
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


def section(page, first, following):
    """The text from one heading up to another."""
    return page.read_text(encoding="utf-8").partition(f"\n{first}\n")[2].partition(f"\n{following}\n")[0]


def first_cells(text):
    """The code in the first column of each table."""
    return [
        code for cell in re.findall(r"^\| (.*?) \|", text, re.MULTILINE) for code in cell.split("`")[1::2]
    ]


def programs(page):
    fences = (token.content for token in parsed(page) if token.type == "fence" and token.info == "rules")
    return [parse_draft(text, Scope()) for text in fences]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```rules" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_programs_parse(page):
    assert all(each.cues or each.outputs for each in programs(page))


def test_the_language_page_shows_every_operator_as_the_parser_takes_it():
    listed = first_cells(section(LANGUAGE, "## Inputs", "## Cues that read their own last value"))
    cues = [parse(text) for text in listed if not text.startswith("output(")]  # which needs rules above it
    cues += [cue for program in programs(LANGUAGE) for _, cue in program.cues]
    shown = {part.operator.name for cue in cues for part in cue.parts()}
    shown |= set(listed)  # words such as `elapsed`, which a log may also have as features
    internal = {"clock", "float32", "low_byte"}  # the timers' input, and the arithmetic of old clone files
    assert {name for name, each in OPERATORS.items() if each.is_written} - shown == internal
    assert [name for name in OWN_FUNCTIONS if f"`{name}(" not in LANGUAGE.read_text("utf-8")] == []


def test_the_language_page_lists_every_block_with_its_inputs():
    fields = (each.split("\n", 1) for each in section(LANGUAGE, "## Blocks", "## Limits").split("\n### ")[1:])
    assert {field: first_cells(table) for field, table in fields} == {
        field: [block.text.partition("#")[0].removeprefix("block ").strip() for block in blocks]
        for field, blocks in library_by_field().items()
    }


def test_pages_are_parsed_as_a_reader_sees_them(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        f"# Use `fit`, then\n```python\nrun\n```\n{NOT_RUN}\n```python\n[in code](absent)\n```\n\n"
        "| [good](#use-fit-then) [bad](page.md#fit) | ![lost](lost.png) [far](https://example.org) |\n|-|-|\n"
    )
    assert examples(page) == ["\n\nrun\n"]
    assert broken_links(page) == ["page.md#fit", "lost.png"]
