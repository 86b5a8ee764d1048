"""Scripted experts whose rules are known, to see whether a learner recovers them.

Apart from the random ones, each acts on its own observations and actions alone. It slips only in training
runs, so a perfect clone scores 1.
"""

import watchlearn as wl

from . import (
    agents,
    assorted,
    controllers,
    devices,
    laws,
    plants,
    players,
    protocols,
    registers,
    services,
    statecharts,
    unseen_statecharts,
)
from .script import Expert

_LONGER = {"runs": 20, "steps": 300}

# The group says how an expert is reported. All are model-written. The authors of "development", "held-out"
# and the statecharts had not seen the search. Only "held-out" and "unseen-statecharts" were never studied.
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
        Expert(assorted.umpire, "memory", "scripted"),
        Expert(assorted.door_keypad, "memory", "scripted", runs=50, steps=70),
        Expert(assorted.tag_checker, "memory", "scripted"),
        Expert(assorted.heat_pump, "memory", "scripted", slips=0.01, runs=1, steps=4000),
        Expert(assorted.sentry, "memory", "scripted"),
        Expert(assorted.voter, "memory", "scripted", slips=0.02, runs=15, steps=200),
        Expert(assorted.autoscaler, "memory", "scripted"),
        Expert(controllers.irrigation, "reactive", "scripted"),
        Expert(protocols.firewall, "reactive", "scripted", slips=0.02),
        Expert(players.paddle, "reactive", "scripted", runs=4),
        Expert(assorted.parcel_sorter, "reactive", "scripted"),
        *(Expert(script, "memory", "registers", runs=16, steps=300) for script in registers.SCRIPTS),
        *(
            Expert(script, "number", "formulas", slips=0.02 * (place % 3 == 1), runs=10, steps=300)
            for place, script in enumerate(laws.SCRIPTS)
        ),
        Expert(players.rock_paper_scissors, "random", "random", runs=4),
        Expert(players.villager, "random", "random"),
        Expert(assorted.fuzzer, "random", "random"),
        Expert(devices.camera_flash, "reactive", "development", **_LONGER),
        Expert(devices.battery_charger, "memory", "development", **_LONGER),
        Expert(devices.windscreen_wipers, "memory", "development", **_LONGER),
        Expert(devices.bathroom_scale, "memory", "development", **_LONGER),
        Expert(devices.espresso_machine, "memory", "development", slips=0.02, **_LONGER),
        Expert(devices.insulin_pump, "memory", "development", **_LONGER),
        Expert(services.parcel_router, "reactive", "development", **_LONGER),
        Expert(services.replica_scaler, "memory", "development", **_LONGER),
        Expert(services.incident_pager, "memory", "development", **_LONGER),
        Expert(services.loyalty_till, "memory", "development", slips=0.02, **_LONGER),
        Expert(services.video_player, "memory", "development", **_LONGER),
        Expert(services.flashcard_tutor, "memory", "development", **_LONGER),
        Expert(plants.tower_crane, "reactive", "held-out", **_LONGER),
        Expert(plants.sewage_station, "memory", "held-out", slips=0.02, **_LONGER),
        Expert(plants.wind_turbine, "memory", "held-out", **_LONGER),
        Expert(plants.milk_pasteuriser, "memory", "held-out", **_LONGER),
        Expert(plants.lot_inspector, "memory", "held-out", **_LONGER),
        Expert(plants.orchard_irrigation, "memory", "held-out", **_LONGER),
        Expert(agents.golf_caddie, "reactive", "held-out", **_LONGER),
        Expert(agents.robot_vacuum, "memory", "held-out", **_LONGER),
        Expert(agents.auction_bidder, "memory", "held-out", **_LONGER),
        Expert(agents.arena_mage, "memory", "held-out", slips=0.02, **_LONGER),
        Expert(agents.breakout_trader, "memory", "held-out", **_LONGER),
        Expert(agents.pit_strategist, "memory", "held-out", **_LONGER),
        *(
            Expert(script, "memory", group, slips=0.02 * (script in module.NOISY), runs=30, steps=200)
            for group, module in (("statecharts", statecharts), ("unseen-statecharts", unseen_statecharts))
            for script in module.SCRIPTS
        ),
    )
}


def runs(name: str, seed: int = 0) -> tuple[list[wl.Run], list[wl.Run]]:
    """An expert's training runs, and as many test runs."""
    expert = EXPERTS[name]
    test = expert.record(f"{name} {seed} test")
    actions = sorted({action for run in test for action in run.actions})
    return expert.record(f"{name} {seed} train", actions), test
