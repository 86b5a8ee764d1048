"""A game of 11 clones against another team on the real server, beside its targets.

python benchmarks/soccer_game.py CLONE --opponents "COMMAND {port}" [--side right] [--half SECONDS]

It needs `rcssserver` on PATH, which listens on every interface, and a machine with nothing else to do.
"""

import argparse
import os
import re
import shlex
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import Figure

import watchlearn as wl
from watchlearn import soccer

HEAD_START = 8  # seconds; the team that joins first plays on the left


@contextmanager
def running(command: list[str], folder: str) -> Iterator[subprocess.Popen]:
    environment = {**os.environ, "RCSS_CONF_DIR": folder}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def server(port: int, half: int, folder: str) -> list[str]:
    settings = {"port": port, "coach_port": port + 1, "olcoach_port": port + 2, "half_time": half}
    settings |= {"auto_mode": "true", "nr_extra_halfs": 0, "penalty_shoot_outs": "false"}
    settings |= {"synch_mode": "false"}  # a synchronous server would wait for a late player
    settings |= {"game_logging": "false", "text_log_dir": f"'{folder}'"}
    return ["rcssserver", *(f"server::{name}={value}" for name, value in settings.items())]


def figures(options: argparse.Namespace) -> Iterator[Figure]:
    clone = wl.load(options.clone)
    left = options.side == "left"

    def join():
        time.sleep(0 if left else HEAD_START)
        return soccer.play(clone, port=options.port)

    with TemporaryDirectory() as folder:
        with running(server(options.port, options.half, folder), folder), ThreadPoolExecutor() as threads:
            time.sleep(1)
            playing = threads.submit(join)
            time.sleep(HEAD_START if left else 0)
            with running(shlex.split(options.opponents.format(port=options.port)), folder):
                game = playing.result()
        (log,) = Path(folder).glob("*.rcl")  # each command that the server received
        kicks = Counter(re.findall(r"Recv (\S+)_\d+: \(kick ", log.read_text(errors="replace")))
    ours = kicks.pop("Clones", 0)
    theirs = kicks.total()
    yield Figure("goals", game.score[0], "", least=1, detail=f"against {game.score[1]}, in {log.stem}")
    yield Figure(
        "kicks, of the opponents'", 100 * ours / max(theirs, 1), "%", 70, detail=f"{ours} to {theirs}"
    )
    answered = 100 * game.answered / game.sees
    yield Figure(
        "sees answered within the cycle", answered, "%", 99, detail=f"{game.answered} of {game.sees}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", metavar="CLONE")
    parser.add_argument("--opponents", required=True, metavar="COMMAND", help="starts their whole team")
    parser.add_argument("--side", choices=("left", "right"), default="left", help="the clones'")
    parser.add_argument("--half", type=int, default=300, metavar="SECONDS")
    parser.add_argument("--port", type=int, default=6000, help="the server takes the next two as well")
    measured = list(figures(parser.parse_args()))
    print(*measured, sep="\n")
    return 0 if all(figure.met for figure in measured) else 1


if __name__ == "__main__":
    raise SystemExit(main())
