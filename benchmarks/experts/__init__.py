"""Scripted experts whose rules are known, to see whether a learner recovers them.

Apart from the random ones, each acts on its own observations and actions alone. It slips only in training
runs, so a perfect clone scores 1.
"""

import watchlearn as wl

from . import controllers, players, protocols, unseen
from .script import Expert

# The group says how an expert is reported. The experts in unseen.py were written without sight of the
# learners; those of them with memory form the group "unseen".
EXPERTS = {
    expert.script.__name__: expert
    for expert in (
        Expert(controllers.lift, "memory", "controllers"),
        Expert(controllers.traffic_light, "memory", "controllers"),
        Expert(controllers.duty_pumps, "memory", "controllers"),
        Expert(controllers.alarm, "memory", "controllers", runs=5, steps=800),
        Expert(controllers.debouncer, "memory", "controllers", slips=0.01),
        Expert(protocols.back_off, "memory", "protocols"),
        Expert(protocols.rate_limiter, "memory", "protocols", slips=0.02),
        Expert(protocols.handshake, "memory", "protocols", slips=0.01, runs=12, steps=250),
        Expert(protocols.vending_machine, "memory", "protocols"),
        Expert(protocols.telemetry, "memory", "protocols"),
        Expert(players.shooter, "memory", "players", slips=0.01),
        Expert(players.card_counter, "memory", "players"),
        Expert(players.trailing_stop, "memory", "players", runs=4, steps=1000),
        Expert(unseen.umpire, "memory", "unseen"),
        Expert(unseen.door_keypad, "memory", "unseen", runs=50, steps=70),
        Expert(unseen.tag_checker, "memory", "unseen"),
        Expert(unseen.heat_pump, "memory", "unseen", slips=0.01, runs=1, steps=4000),
        Expert(unseen.sentry, "memory", "unseen"),
        Expert(unseen.voter, "memory", "unseen", slips=0.02, runs=15, steps=200),
        Expert(unseen.autoscaler, "memory", "unseen"),
        Expert(controllers.irrigation, "reactive", "reactive"),
        Expert(protocols.firewall, "reactive", "reactive", slips=0.02),
        Expert(players.paddle, "reactive", "reactive", runs=4),
        Expert(unseen.parcel_sorter, "reactive", "reactive"),
        Expert(players.rock_paper_scissors, "random", "random", runs=4),
        Expert(players.villager, "random", "random"),
        Expert(unseen.fuzzer, "random", "random"),
    )
}


def runs(name: str, seed: int = 0) -> tuple[list[wl.Run], list[wl.Run]]:
    """An expert's training runs, and as many test runs."""
    expert = EXPERTS[name]
    test = expert.record(f"{name} {seed} test")
    actions = sorted({action for run in test for action in run.actions})
    return expert.record(f"{name} {seed} train", actions), test
