import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError
from watchlearn.cli import acting
from watchlearn.cli.output import check_output
from watchlearn.cli.reading import CloneArgument
from watchlearn.cli.stderr import say


def play(
    clone_file: CloneArgument,
    env: Annotated[str, typer.Argument(metavar="ENV", help="A Gymnasium id, 'vacuum' or 'soccer'.")],
    expert: Annotated[str | None, typer.Option("--expert", metavar="EXPERT", help=acting.EXPERT_HELP)] = None,
    episodes: acting.Episodes = None,
    steps: acting.Steps = None,
    seed: acting.Seed = None,
    clock: acting.Clock = None,
    gif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the first episode, beside the expert's.")
    ] = None,
    choose: Annotated[
        Path | None, typer.Option(metavar="CLONE", help="Save and play the finalist of auto that acts best.")
    ] = None,
    programs: Annotated[
        bool, typer.Option("--programs", help="Compare the programs that diagnose gives, by their return.")
    ] = False,
    players: Annotated[int | None, typer.Option(metavar="N", help="Soccer: how many, if not 11.")] = None,
    team: Annotated[str | None, typer.Option(metavar="NAME", help="Soccer: the team's name.")] = None,
    host: acting.Host = None,
    port: acting.Port = None,
    timeout: acting.Timeout = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure, as JSON.")] = False,
) -> None:
    """Let a clone act in an environment or a soccer game.

    \b
    Example:
      watchlearn play clone.wl vacuum --expert zigzag --gif both.gif
      watchlearn play clone.wl CartPole-v1 --episodes 50
      watchlearn play krislet.wl soccer --players 11
    """
    trial = acting.given(
        expert=expert, episodes=episodes, steps=steps, seed=seed, clock=acting.clock_of(clock)
    )
    game = acting.given(players=players, team=team, host=host, port=port, timeout=timeout)
    if env == acting.SOCCER:
        acting.refuse(trial | acting.given(gif=gif, choose=choose, programs=programs or None), env)
        return _play_soccer(clone_file, game, as_json)
    acting.refuse(game, env)
    if gif:
        check_output(gif, [clone_file])
        if gif.suffix.lower() != ".gif":
            raise InputError(f"Cannot write an animation as {gif}. End the name in .gif.")
    if choose:
        check_output(choose, acting.files_of(expert or ""))
    if expert is not None:
        trial["expert"] = acting.expert_of(expert)
    clone = wl.load(clone_file)
    if programs:
        acting.refuse(acting.given(gif=gif, choose=choose), "--programs")
        return _compare_programs(clone, env, trial, as_json)
    if choose:
        clone = _chosen(clone, env, trial, choose)
    return _try(clone, env, trial, gif, as_json)


def _compare_programs(clone: Any, env: str, options: dict[str, Any], as_json: bool) -> None:
    """Play each program of the front of the clone's runs, from the same starts."""
    from watchlearn.programs.program import size_of
    from watchlearn.report.text import printable

    diagnosis = wl.diagnose(clone.runs)
    texts = [each.text for each in diagnosis.programs] or list(filter(None, [diagnosis.program]))
    if not texts:
        raise InputError("No program explains the clone's runs. Leave --programs out.")
    trials = {
        text: wl.play(wl.learner("program", text=text).fit(clone.runs), env, **options) for text in texts
    }
    rows = [
        {"text": text, "size": size_of(text), "mean_return": each.mean_return, "interval": each.interval}
        for text, each in trials.items()
    ]
    if as_json:
        return print(json.dumps({"programs": rows}, indent=2))
    for row in rows:
        print(f"{row['size']:,} characters: a mean return of {row['mean_return']:,.4g}")
    best = max(trials, key=lambda text: trials[text].mean_return)
    return print("", "The best is:", *map(printable, best.splitlines()), sep="\n")


def _chosen(clone: Any, env: str, options: dict[str, Any], output: Path) -> Any:
    best = wl.choose(clone, env, **options)
    best.save(output)
    outcome = "No other finalist acts better" if best is clone else "Another finalist acts better"
    say(f"{outcome}. Saved the clone as {output}.")
    return best


def _try(clone: Any, env: str, options: dict[str, Any], gif: Path | None, as_json: bool) -> None:
    from watchlearn.acting.trials import film
    from watchlearn.report.gif import save_gif
    from watchlearn.report.terminal import show
    from watchlearn.report.trials import trial_tables

    trial = wl.play(clone, env, **options)
    if as_json:
        print(json.dumps(trial.to_dict(), indent=2, default=lambda array: array.tolist()))
    else:
        show(*trial_tables(trial, env))
    if gif:
        actors = acting.given(Clone=clone, Expert=options.get("expert"))
        episode = env, trial.seeds[0], options.get("steps"), options.get("clock")
        save_gif({who: film(actor, *episode) for who, actor in actors.items()}, gif)
        say(f"Saved the first episode as {gif}.")


def _play_soccer(clone_file: Path, options: dict[str, Any], as_json: bool) -> None:
    from watchlearn import soccer

    game = soccer.play(wl.load(clone_file), **options)
    if as_json:
        print(json.dumps(asdict(game), indent=2))
    else:
        print("Score: the clones {}, their opponents {}".format(*game.score))
        print(f"Kicks: {game.kicks:,}")
        print(f"Answered within the cycle: {game.answered:,} of {game.sees:,} see messages")
