"""The manual's shell commands run. They are taken from its pages, and run in each page's order."""

import importlib
import lzma
import re
import runpy
import shlex
import sys
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_docs import PAGES, ROOT, TUTORIALS, parsed

import watchlearn as wl
from watchlearn import soccer
from watchlearn.cli import main
from watchlearn.evaluation import spare_cores
from watchlearn.studies.soccer import samples, study, tuning

# Why the commands that begin so are not run here. Any other command must run.
NOT_RUN = {
    "make ": "it builds a venv, or runs these tests",
    "pip install ": "it changes the Python that runs these tests",
    "dask ": "it listens on a fixed port; the test starts its own cluster instead",
    "watchlearn probe ": "it needs the reader's own expert; tests/cli has one",
    "python benchmarks/": "a benchmark takes minutes, and one needs the soccer server",
}
# Options that keep a command short.
SMALLER = {
    "record zigzag -o": "--runs 2 --steps 30",
    "record pilot.py": "--runs 2 --steps 40",
    "play": "--episodes 2 --steps 40",
    "teach": "--episodes 1 --labels 5 --steps 40",
    "reproduce soccer": "--jobs 1",
}
PILOT = """def expert(state):
    position, velocity, angle, spin = state
    return int(10 * angle + 2 * spin > 0)
"""


def commands(page):
    """The lines of a shell block, and those that follow a `$` or begin with `watchlearn` in any other."""
    found = []
    for block in (each for each in parsed(page) if each.type in ("fence", "code_block")):
        lines = block.content.replace("\\\n", " ").splitlines()
        if prompted := [line[2:] for line in lines if line.startswith("$ ")]:
            found += prompted
        elif block.info in ("sh", "bash", "shell"):
            found += [line for line in lines if shlex.split(line, comments=True)]
        elif block.info != "python":
            found += [line for line in lines if line.startswith(("watchlearn ", *NOT_RUN))]
    return found


def runnable(page):
    return [line for line in commands(page) if not line.startswith(tuple(NOT_RUN))]


def write_log(path, days):
    """A small log of a fan that runs at speed, unless a door is open."""
    random = np.random.default_rng(len(path))
    steps = 60 * days
    log = pd.DataFrame({"run": np.arange(steps) // 60, "speed": random.integers(0, 20, steps)})
    log["door"] = random.choice(["open", "shut"], steps)
    log["action"] = np.where((log["speed"] > 7) & (log["door"] == "shut"), "on", "off")
    Path(path).parent.mkdir(exist_ok=True)
    log.to_csv(path, index=False)


def link(name, target):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).symlink_to(target)


def write_soccer_logs(folder):
    """The first few hundred steps of each sample log."""
    Path(folder).mkdir()
    for log in soccer.sample_logs():
        with lzma.open(log) as lines:
            Path(folder, log.stem).write_bytes(b"".join(islice(lines, 1_600)))


def matches(word):
    """The files that a shell would put in a word's place."""
    if "*" in word:
        return sorted(map(str, Path().glob(word)))
    return [word] if Path(word).exists() else []


def provide(name, request):
    """Make a file that a command reads, unless an earlier command wrote it. Other words are left alone."""
    if matches(name):
        return
    if name in ("logs/", "new/"):
        write_log(f"{name}log.csv", days=3)
    elif name.endswith(".csv"):
        write_log(name, days=3)
    elif name.endswith(".wl"):
        write_log("training.csv", days=4)
        wl.learner("auto").fit(wl.read("training.csv")).save(name)
    elif name == "pilot.py:expert":
        pytest.importorskip("gymnasium")
        Path("pilot.py").write_text(PILOT)
    elif name.startswith("lstm"):
        pytest.importorskip("torch")
    elif name in ("krislet-logs/", "krislet", "dirtydozen"):
        write_soccer_logs(name)
    elif name.startswith("traces/"):
        for folder in ("paper-ZigZag", "ZigZag"):  # the other two experts would run the same code again
            link(f"traces/{folder}", request.getfixturevalue("shared") / "vacuum" / "traces" / folder)
    elif name in ("1.xml", "2.xml", "3.xml"):
        maps = sorted((request.getfixturevalue("shared") / "vacuum" / "maps" / "paper").glob("*.xml"))
        link(name, maps[int(name[0]) - 1])


def own_scheduler(request):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_port=0,
    )
    request.addfinalizer(cluster.close)
    return cluster.scheduler_address


@pytest.fixture
def own_folder(monkeypatch, tmp_path):
    """An empty folder to work in. Python imports from it, and not from an earlier test's folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    importlib.invalidate_caches()
    monkeypatch.setattr(spare_cores, "_MOST_HELPERS", 0)


@pytest.fixture
def shell(request, capsys, monkeypatch, own_folder):
    """Runs a line of the manual in this process, and gives what it printed."""
    # The soccer study at its smallest. Its results are tested in tests/cli and tests/studies.
    small = study.Plan(observations=60, tuning=40, matching=20, sizes=(30,), repeats=2, side_repeats=1)
    monkeypatch.setattr(study, "Plan", lambda: small)
    monkeypatch.setattr(samples, "FOLDS", 2)
    monkeypatch.setattr(tuning, "FOLDS", 2)

    def run(line):
        program, *words = shlex.split(line, comments=True)
        assert program == "watchlearn", f"Make this command runnable, or give a reason in NOT_RUN: {line}"
        words = words[: words.index(">")] if ">" in words else words
        arguments = []
        for before, word in pairwise(["", *words]):
            if before != "-o":
                provide(word, request)
            arguments += [own_scheduler(request)] if before == "--scheduler" else matches(word) or [word]
        smaller = next((each for start, each in SMALLER.items() if " ".join(words).startswith(start)), "")
        with pytest.raises(SystemExit) as ended:
            main(arguments + smaller.split())
        out, err = capsys.readouterr()
        assert ended.value.code == 0, f"{line}\n{err}"
        assert all(Path(word).is_file() for before, word in pairwise(words) if before == "-o")
        return out

    return run


PAPER = ROOT / "docs" / "paper-2018.md"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if runnable(page) and page not in (PAPER, *TUTORIALS)],
    ids=lambda page: page.name,
)
def test_the_commands_run(page, shell):
    for line in runnable(page):
        shell(line)


def test_the_commands_on_the_2018_paper_give_its_pages_figures(shell):
    tables, *_, longer = map(shell, runnable(PAPER))
    text = PAPER.read_text(encoding="utf-8")
    # The page gives these means over all three tables. Measure those again if ZigZag's change.
    means = dict(re.findall(r"^\s*(\w+) .* (0\.\d{4})\s*$", tables, re.MULTILINE))
    assert means == {"tables": "0.0058", "printed": "0.1647", "watchlearn": "0.0317"}
    assert "maps 1 and 2 are equal" in tables
    for learner in ("reactive", "tb", "k-ordered"):
        (accuracy,) = re.findall(rf"^\| `{learner}` \| \**(0\.\d+)", text, re.MULTILINE)
        assert re.search(rf"^\s*{learner} +{accuracy}", longer, re.MULTILINE)


def session(text):
    """Each command that follows a `$`, with the lines that are shown as its output."""
    for each in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        line, *shown = each.splitlines()
        yield line, shown


def not_printed(shown, printed):
    """The shown lines that were not printed. Spacing does not count, and `...` stands for any text."""
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    patterns = {line: re.escape(" ".join(line.split())).replace(r"\.\.\.", ".*") for line in shown if line}
    return [
        line for line, pattern in patterns.items() if not any(re.fullmatch(pattern, each) for each in lines)
    ]


def exit_status(line):
    program, *words = shlex.split(line, comments=True)
    if program == "python":
        runpy.run_path(str(ROOT / words[0]), run_name="__main__")
        return 0
    assert program == "watchlearn"
    with pytest.raises(SystemExit) as ended:
        main(words)
    return ended.value.code


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.name)
def test_a_tutorial_gives_the_output_that_it_shows(page, capsys, own_folder):
    """No file is provided and no command is shortened. Python that begins with a file's name is saved."""
    for block in (each for each in parsed(page) if each.type == "fence"):
        if block.info == "console":
            for line, shown in session(block.content):
                status = exit_status(line)
                printed = "".join(capsys.readouterr())
                assert status == (3 if line.endswith("# exits with 3") else 0), f"{line}\n{printed}"
                assert not_printed(shown, printed) == [], f"{line}\n{printed}"
        elif block.info == "csv":
            assert any(each.read_text().startswith(block.content) for each in Path().glob("*.csv"))
        elif name := re.match(r"# (\w+\.py)\n", block.content):
            Path(name[1]).write_text(block.content)
        else:
            assert block.info == "python"
            exec(compile(block.content, page, "exec"), {"__name__": "__main__"})


def test_output_that_was_not_printed_is_noticed():
    ((line, shown),) = session("$ watchlearn fit \\\nx\nRead  2 runs.\n...\n\nSaved ...\nExact.\nRead 2\n")
    assert line == "watchlearn fit  x"
    assert not_printed(shown, "Read 2 runs.\nSaved it.\nNot Exact.\n") == ["Exact.", "Read 2"]


def test_commands_are_found_in_every_kind_of_block(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sh\n# a comment\nls\nwatchlearn fit \\\nx\nmake test\n```\n"
        "```\n$ watchlearn diagnose\nwatchlearn says\n```\n"
        "```\nwatchlearn play\nprinted\n```\n```python\nwatchlearn = 1\n```\n"
    )
    assert runnable(page) == ["ls", "watchlearn fit  x", "watchlearn diagnose", "watchlearn play"]
