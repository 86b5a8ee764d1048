"""Caches, schedulers, supervisors and other plumbing, on fake clocks."""

import io
from datetime import datetime, timedelta
from types import SimpleNamespace
from unittest.mock import Mock, patch

import cacheout
import schedule
import semantic_version
import time_machine
from croniter import croniter
from supervisor.datatypes import RestartWhenExitUnexpected
from supervisor.process import Subprocess
from supervisor.states import SupervisorStates, getProcessStateDescription
from tqdm import tqdm
from world import pick, program


@program("semantic-version", "BSD-2-Clause", noisy=True)
def version_range(rng):
    """A version matches if it is at least the wanted one and, for tilde, has the same major and minor. For
    caret it must have the same major; also the same minor if the major is 0; also the same patch if both
    are 0. For at_least nothing more is asked."""
    signs = {"caret": "^", "tilde": "~", "at_least": ">="}
    parts = ("major", "minor", "patch")
    while True:
        operator = pick(rng, caret=3, tilde=2, at_least=1)
        wanted = {part: rng.choice([0, 0, 1, 2, 3]) for part in parts}
        offered = {part: wanted[part] if rng.random() < 0.55 else rng.randrange(5) for part in parts}
        spec = semantic_version.NpmSpec(signs[operator] + str(semantic_version.Version(**wanted)))
        action = "match" if spec.match(semantic_version.Version(**offered)) else "no_match"
        wants = {f"want_{part}": number for part, number in wanted.items()}
        yield dict(operator=operator, **wants, **offered, age_days=rng.randrange(900), action=action)


@program("croniter", "MIT")
def cron_match(rng):
    """(*/15 9-17 1-7 * MON,THU.) Run if the minute is a multiple of 15, the hour is 9 to 17, and either the
    day of the month is at most 7 or the weekday is 1 or 4; else skip."""
    while True:
        minute = rng.randrange(0, 60, rng.choice([1, 5, 15, 15]))
        when = datetime(2025, 1, 1, rng.randint(5, 21), minute) + timedelta(days=rng.randrange(365))
        action = "run" if croniter.match("*/15 9-17 1-7 * MON,THU", when) else "skip"
        date = {"month": when.month, "day": when.day, "weekday": when.isoweekday()}
        yield dict(**date, hour=when.hour, minute=minute, load=round(rng.uniform(0, 4), 2), action=action)


@program("cacheout", "MIT")
def lfu_cache(rng):
    """Hit if the key is among the 3 held. A miss stores it, dropping if need be the held key with the fewest
    requests since it was stored (the earliest stored, on a tie). A flush empties the cache."""
    cache = cacheout.LFUCache(maxsize=3)
    while True:
        op, key = pick(rng, get=24, flush=1), pick(rng, logo=4, index=3, style=3, font=2, banner=1, map=1)
        if op == "flush":
            cache.clear()
            action = "flushed"
        elif cache.get(key):
            action = "hit"
        else:
            cache.set(key, True)
            action = "miss"
        yield {"op": op, "key": key, "client": rng.choice(["web", "app", "bot"]), "action": action}


@program("schedule", "MIT")
def periodic_jobs(rng):
    """Sync runs at the first poll at least 45 s after its last run (or time 0). Report runs at the first poll
    at or after each time that is 20 s past a whole minute. The action is sync, report, both or idle."""
    midnight, now, ran = 1735689600, 0, []
    with time_machine.travel(midnight, tick=False) as clock:
        scheduler = schedule.Scheduler()
        scheduler.every(45).seconds.do(lambda: ran.append("sync"))
        scheduler.every().minute.at(":20").do(lambda: ran.append("report"))
        while True:
            now += rng.randint(2, 24)
            clock.move_to(midnight + now)
            ran.clear()
            scheduler.run_pending()
            action = "both" if len(ran) == 2 else ran[0] if ran else "idle"
            yield {"time": now, "queue_length": rng.randrange(20), "action": action}


@program("supervisor", "BSD-derived (Repoze)")
def process_restart(rng):
    """A process is starting until it has lived over 5 s, then running. Any exit within 5 s means backoff,
    with a new start after more than n seconds on the nth in a row, but fatal on the third; a later crash
    restarts at once and a later clean_exit leaves it exited. It starts on the first row and on `start`."""
    options = Mock(mood=SupervisorStates.RUNNING, pidhistory={}, fork=lambda: 1)  # nothing is really forked
    config = SimpleNamespace(name="app", options=options, command="/app", make_dispatchers=lambda _: ({}, {}))
    config.autostart, config.autorestart, config.exitcodes = True, RestartWhenExitUnexpected, [0]
    config.startsecs, config.startretries = 5, 2
    process, now, state = Subprocess(config), 1, "stopped"
    with patch("supervisor.process.time", SimpleNamespace(time=lambda: now)):
        while True:
            now, event = round(now + rng.uniform(0.4, 2.2), 3), "none"
            if process.pid and rng.random() < 0.22:
                event = pick(rng, crash=3, clean_exit=1)
                process.finish(process.pid, 256 if event == "crash" else 0)
            elif state in ("fatal", "exited") and rng.random() < 0.35:
                event = "start"
                process.spawn()
            process.transition()
            state = getProcessStateDescription(process.state).lower()
            yield {"time": now, "event": event, "free_mb": rng.randint(200, 900), "action": state}


@program("tqdm", "MPL-2.0 AND MIT", noisy=True)
def progress_redraw(rng):
    """Redraw when, since the last redraw (or time 0), at least 0.5 s has passed and the items add up to at
    least 20; else skip."""
    now = 0
    with (
        patch("tqdm.std.time", lambda: now),
        patch.object(tqdm, "monitor_interval", 0),
        tqdm(file=io.StringIO(), mininterval=0.5, miniters=20) as bar,
    ):
        while True:
            now, items = round(now + 0.01 + rng.expovariate(7), 4), rng.randint(1, 11)
            action = "redraw" if bar.update(items) else "skip"
            yield {"time": now, "items": items, "cpu_pct": rng.randint(5, 100), "action": action}
