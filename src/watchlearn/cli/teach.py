import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import watchlearn as wl
from watchlearn._base import progress
from watchlearn._base.messages import InputError, counted
from watchlearn.cli import acting
from watchlearn.cli.output import check_output
from watchlearn.cli.reading import CloneArgument
from watchlearn.cli.stderr import say

# Letters, then the arrow keys as terminals send them in either mode, then as Windows does.
_MOVES = {
    "up": ("w", "\x1b[A", "\x1bOA", "\xe0H"),
    "left": ("a", "\x1b[D", "\x1bOD", "\xe0K"),
    "down": ("s", "\x1b[B", "\x1bOB", "\xe0P"),
    "right": ("d", "\x1b[C", "\x1bOC", "\xe0M"),
    "stand": (" ",),
}
_KEYS = {key.lower(): action for action, keys in _MOVES.items() for key in keys}
_PROMPT = "V is the vacuum and * is dirt. Move with the arrows or w a s d; space stands; q saves and ends."


def teach(
    clone_file: CloneArgument,
    env: Annotated[str, typer.Argument(metavar="ENV", help="A Gymnasium id or 'vacuum'.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="CLONE", help="The file to write.")],
    expert: Annotated[str | None, typer.Option("--expert", metavar="EXPERT", help=acting.EXPERT_HELP)] = None,
    episodes: acting.Episodes = None,
    labels: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after N answers.")] = None,
    sure: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Ask below this share of the vote, if not 0.9.")
    ] = None,
    steps: acting.Steps = None,
    seed: acting.Seed = None,
    clock: acting.Clock = None,
) -> None:
    """Let a clone act, and ask the expert where it is unsure.

    In the vacuum world, leave --expert out to answer at the keyboard. Ctrl-C saves all that was taught.

    \b
    Example:
      watchlearn teach clone.wl CartPole-v1 --expert pilot.py:expert -o better.wl
      watchlearn teach clone.wl vacuum -o better.wl
    """
    # The output may be the clone itself, which loses nothing.
    check_output(output, acting.files_of(expert or ""))
    clone = wl.load(clone_file)
    options = acting.given(
        episodes=episodes, labels=labels, sure=sure, steps=steps, seed=seed, clock=acting.clock_of(clock)
    )
    if expert is None:
        taught = _at_the_keyboard(clone, env, options)
    else:
        taught = wl.teach(clone, env, acting.expert_of(expert), **options)
    taught.save(output)
    answers = _cases(taught) - _cases(clone)
    say(f"Saved the clone as {output}, with {counted(answers, 'answer')} from the expert.")


def _cases(clone: Any) -> int:
    return sum(int((run.weights > 0).sum()) for run in clone.runs)


def _at_the_keyboard(clone: Any, name: str, options: dict[str, Any]) -> Any:
    from watchlearn.acting.environments import make
    from watchlearn.domains.vacuum.world import VACUUM_ID

    if name not in (acting.VACUUM, VACUUM_ID) or not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise InputError("Teaching by keyboard needs the vacuum world and a terminal. Give --expert.")
    progress.display.set(None)  # a bar would draw over the room
    with make(name, render_mode="ansi", max_episode_steps=options.get("steps")) as env:
        return wl.teach(clone, env, _Keyboard(env), obey=True, **options)


class _Keyboard:
    """An expert that shows the room, and waits for a key."""

    def __init__(self, env: Any) -> None:
        self._env = env
        self._answers = 0

    def __call__(self, observation: Any) -> str:
        from watchlearn.report.terminal import console

        console(stderr=True).clear()
        room = "\n".join(" ".join(row) for row in self._env.render().splitlines())
        say(f"{room}\n\nThe clone is unsure. Answers so far: {self._answers}.\n{_PROMPT}")
        while (key := _key()) not in _KEYS:
            if key in ("q", ""):
                raise KeyboardInterrupt
        self._answers += 1
        return _KEYS[key]


def _key() -> str:
    try:
        return typer.getchar().lower()
    except EOFError:
        return ""
