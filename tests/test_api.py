import ast
import subprocess
import sys
from pathlib import Path

import watchlearn as wl


def test_type_checkers_see_each_public_name_where_it_lives():
    tree = ast.parse(Path(wl.__file__).read_text(encoding="utf-8"))
    declared = {
        each.asname: node.module.removeprefix("watchlearn.")
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("watchlearn.")
        for each in node.names
    }
    assert declared == wl._HOMES


def test_the_worlds_need_no_import_of_their_own():
    subprocess.run(
        [sys.executable, "-c", "import watchlearn as wl; wl.vacuum.record, wl.soccer.play"], check=True
    )
