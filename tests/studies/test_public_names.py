import ast
from pathlib import Path

import pytest

import watchlearn as wl

STUDIES = Path(wl.__file__).parent / "studies"
# They draw tables, compute statistics and share out work, but know nothing of runs or clones inside.
HELPERS = ("studies", "_base", "report", "validation", "evaluation.workers")


@pytest.mark.parametrize("path", sorted(STUDIES.rglob("*.py")), ids=lambda path: path.stem)
def test_a_study_reaches_the_library_by_public_names(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("watchlearn."):
            assert node.module.removeprefix("watchlearn.").startswith(HELPERS)
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
