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
        Expert(controllers.lift, "memory", "scripted"),
        Expert(controllers.traffic_light, "memory", "scripted"),
        Expert(controllers.duty_pumps, "memory", "scripted"),
        Expert(controllers.alarm, "memory", "scripted", runs=5, steps=800),
        Expert(controllers.debouncer, "memory", "scripted", slips=0.01),
        Expert(protocols.back_off, "memory", "scripted"),
        Expert(protocols.rate_limiter, "memory", "scripted", slips=0.02),
        Expert(protocols.handshake, "memory", "scripted", slips=0.01, runs=12, steps=250),
        Expert(protocols.vending_machine, "memory", "scripted"),
        Expert(protocols.telemetry, "memory", "scripted"),
        Expert(players.shooter, "memory", "scripted", slips=0.01),
        Expert(players.card_counter, "memory", "scripted"),
        Expert(players.trailing_stop, "memory", "scripted", runs=4, steps=1000),
        Expert(unseen.umpire, "memory", "scripted"),
        Expert(unseen.door_keypad, "memory", "scripted", runs=50, steps=70),
        Expert(unseen.tag_checker, "memory", "scripted"),
        Expert(unseen.heat_pump, "memory", "scripted", slips=0.01, runs=1, steps=4000),
        Expert(unseen.sentry, "memory", "scripted"),
        Expert(unseen.voter, "memory", "scripted", slips=0.02, runs=15, steps=200),
        Expert(unseen.autoscaler, "memory", "scripted"),
        Expert(controllers.irrigation, "reactive", "scripted"),
        Expert(protocols.firewall, "reactive", "scripted", slips=0.02),
        Expert(players.paddle, "reactive", "scripted", runs=4),
        Expert(unseen.parcel_sorter, "reactive", "scripted"),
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
