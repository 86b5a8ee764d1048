"""A trial as terminal tables."""

from statistics import fmean, median

from rich.console import Group, RenderableType

from watchlearn._base.messages import counted
from watchlearn.acting.trials import Divergence, Trial
from watchlearn.report.terminal import line, table
from watchlearn.report.text import action_text
from watchlearn.validation.student import mean_interval


def trial_tables(trial: Trial, env: str) -> list[RenderableType]:
    heading = line(f"{counted(len(trial.returns), 'episode')} of {env}, {trial.steps:,} steps", "bold")
    rows = [_returns("clone", trial.returns)]
    if trial.expert_returns:
        rows.append(_returns("expert", trial.expert_returns))
    facts = []
    if trial.unfamiliar is not None:
        facts.append(f"Unfamiliar situations: {trial.unfamiliar:.1%} of steps")
    if trial.divergences is not None:
        facts += [
            f"Agreement with the expert: {trial.agreement:.1%} of steps",
            *_diverging(trial.divergences),
        ]
    returns = Group(heading, table(["", "mean return", "95% interval", "worst", "best"], rows))
    return [returns, Group(*map(line, facts))] if facts else [returns]


def _returns(who: str, returns: list[float]) -> list[str]:
    span = mean_interval(returns)
    spread = "{:,.5g} to {:,.5g}".format(*span) if span else "-"
    return [who, f"{fmean(returns):,.5g}", spread, f"{min(returns):,.5g}", f"{max(returns):,.5g}"]


def _diverging(divergences: list[Divergence | None]) -> list[str]:
    found = [(episode, each) for episode, each in enumerate(divergences, 1) if each]
    lines = [f"Episodes with no divergence: {len(divergences) - len(found):,} of {len(divergences):,}"]
    if found:
        episode, first = min(found, key=lambda pair: pair[1].step)
        lines += [
            f"First divergence in the others: step {median(each.step for _, each in found):g} at the median",
            f"The earliest: episode {episode}, step {first.step}, where the clone did "
            f"{action_text(first.action)} and the expert would do {action_text(first.expert_action)}",
        ]
    return lines
