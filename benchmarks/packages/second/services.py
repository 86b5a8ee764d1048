"""Logins, clusters, parsers and queues. No socket is opened: each package is handed simulated events."""

from datetime import UTC, datetime
from unittest.mock import NonCallableMock, patch

import django
import jwt
import roundrobin
import simpy
import time_machine
from django.conf import settings
from django_otp.oath import hotp
from lark import Token
from lark.indenter import DedentError, PythonIndenter
from pysyncobj import SyncObj, SyncObjConf
from pysyncobj.node import Node
from world import pick, program


@program("PyJWT", "MIT")
def token_validation(rng):
    """The first that applies: bad_signature if signed_with is not current; too_early if not_before is more
    than 30 s after time; expired if time is 30 s or more after expires; wrong_audience unless the audience
    is api or api_and_web; else accept."""
    keys = {"current": "made up for this log " * 2, "retired": "also made up for this log " * 2}
    audiences = {"api": "api", "web": "web", "api_and_web": ["api", "web"], "none": None}
    errors = {
        jwt.InvalidSignatureError: "bad_signature",
        jwt.ImmatureSignatureError: "too_early",
        jwt.ExpiredSignatureError: "expired",
        jwt.InvalidAudienceError: "wrong_audience",
        jwt.MissingRequiredClaimError: "wrong_audience",
    }
    now = rng.randrange(1000, 5000)
    with time_machine.travel(now, tick=False) as clock:
        while True:
            now += rng.randint(1, 20)
            clock.move_to(now)
            start = now + rng.randint(-220, 80)
            end = start + rng.choice([60, 120, 300])
            key, audience = pick(rng, current=9, retired=1), pick(rng, api=6, api_and_web=2, web=1, none=1)
            token = jwt.encode({"nbf": start, "exp": end, "aud": audiences[audience]}, keys[key], "HS256")
            try:
                jwt.decode(token, keys["current"], ["HS256"], audience="api", leeway=30)
                action = "accept"
            except jwt.InvalidTokenError as error:
                action = errors[type(error)]
            claims = {"not_before": start, "expires": end, "audience": audience, "signed_with": key}
            yield dict(time=now, **claims, role=pick(rng, user=4, admin=1), action=action)


@program("django-otp", "Unlicense")
def one_time_password(rng):
    """After n rejections in a row, attempts less than 2^n s after the last one are locked (and change
    nothing). Otherwise accept if there is no typo and fob_counter is 1 to 4 above the last one accepted (at
    first 0); else reject."""
    if not settings.configured:
        apps = ["django.contrib.auth", "django.contrib.contenttypes", "django_otp.plugins.otp_hotp"]
        settings.configure(INSTALLED_APPS=apps, OTP_HOTP_THROTTLE_FACTOR=2)
        django.setup()
    from django_otp.plugins.otp_hotp.models import HOTPDevice  # importable only after the setup

    device, now = HOTPDevice(key=rng.randbytes(20).hex(), tolerance=3, counter=1), 0
    device.save = lambda *_, **__: None  # there is no database
    with patch("django.utils.timezone.now", lambda: datetime.fromtimestamp(now, UTC)):
        while True:
            now = round(now + 0.2 + rng.expovariate(1 / 6), 3)
            counter = max(0, device.counter + rng.choice([-2, -1, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 5]))
            typo = int(rng.random() < 0.15)
            allowed, _ = device.verify_is_allowed()
            verified = device.verify_token(hotp(device.bin_key, counter) ^ typo)
            action = "accept" if verified else "reject" if allowed else "locked"
            client = pick(rng, web=2, vpn=1)
            yield {"time": now, "fob_counter": counter, "typo": typo, "client": client, "action": action}


@program("roundrobin", "MIT", noisy=True)
def weighted_balancer(rng):
    """(Smooth weighted round robin.) Credits start at 0, and a server that is down has its credit zeroed. On
    each row every server that is up gains its weight (a 5, b 3, c 2); the one of them with the most credit
    (the earliest letter, on a tie) is chosen, and pays the total weight of those that are up."""
    balancer = roundrobin.smooth_stateful([("a", 5), ("b", 3), ("c", 2)])
    up = {"a": 1, "b": 1, "c": 1}
    while True:
        for server in up:
            if up[server] and sum(up.values()) > 1 and rng.random() < 0.03:
                up[server] = 0
                balancer.disable(server)
            elif not up[server] and rng.random() < 0.12:
                up[server] = 1
                balancer.enable(server)
        health = {f"{server}_up": value for server, value in up.items()}
        yield dict(**health, request_kb=rng.randint(1, 64), action=balancer())


@program("pysyncobj", "MIT")
def raft_vote(rng):
    """Ignore a message whose term is below the highest seen. Otherwise an append is stored: it adds one entry
    of its term to the log (at first one entry, of term 0). Grant a vote_request if none has been granted in
    its term and its (last_term, last_index) is at least the log's (last term, length); else ignore."""
    transport, peers = NonCallableMock(), [Node(name) for name in ("n1", "n2", "n3", "n4")]
    _follower = SyncObj(Node("n0"), peers, SyncObjConf(autoTick=False), transport=transport)  # kept alive
    deliver = transport.setOnMessageReceivedCallback.call_args.args[0]
    sent = []
    transport.send = lambda _, message: sent.append(message)
    newest, log_term, length = 1, 0, 1
    while True:
        kind, peer = pick(rng, vote_request=3, append=2), rng.choice(peers)
        newest += rng.random() < (0.4 if kind == "vote_request" else 0.1)
        term = max(1, newest - rng.choice([0, 0, 0, 0, 0, 1, 2]))
        sent.clear()
        if kind == "append":
            last_term, last_index = log_term, length
            message = {"type": "append_entries", "term": term, "commit_index": 1, "prevLogIdx": length}
            deliver(peer, dict(message, prevLogTerm=log_term, entries=[(b"\x01", length + 1, term)]))
            action = "store" if sent and sent[0]["success"] else "ignore"
            if action == "store":
                log_term, length = term, length + 1
        else:
            last_term = max(0, min(term - 1, log_term + rng.choice([-1, 0, 0, 0, 1])))
            last_index = max(1, length + rng.randint(-2, 2))
            deliver(
                peer,
                {
                    "type": "request_vote",
                    "term": term,
                    "last_log_term": last_term,
                    "last_log_index": last_index,
                },
            )
            action = "grant" if sent else "ignore"
        position = {"last_term": last_term, "last_index": last_index}
        yield dict(message=kind, term=term, **position, latency_ms=rng.randint(1, 40), action=action)


@program("lark", "MIT", noisy=True)
def block_indentation(rng):
    """A line is continuation while a bracket opened on an earlier line is unclosed. Otherwise compare spaces
    with a stack of levels (just 0 when new_file is 1): above the top is indent (push it), equal is same, and
    below pops the deeper levels and is dedent if it then equals the top, else error."""
    while True:
        lines, tokens, levels, depth = [], [], [0], 0
        for number in range(rng.randint(15, 60)):
            move = pick(rng, stay=4, deeper=3, out=2.5, slip=0.4) if number else "stay"
            if depth or move == "slip":
                spaces = max(0, levels[-1] + rng.choice([-6, -4, -2, -2] + [0, 4, 4, 8] * depth))
            else:
                if move == "deeper":
                    levels.append(levels[-1] + rng.choice([2, 4, 4]))
                elif move == "out":
                    del levels[max(1, len(levels) - rng.choice([1, 1, 2, 3])) :]
                spaces = levels[-1]
            bracket = pick(rng, none=10, open=1, close=9 * depth)
            depth += {"none": 0, "open": 1, "close": -1}[bracket]
            lines.append({"new_file": int(number == 0), "spaces": spaces, "bracket": bracket})
            tokens.append(Token("_NEWLINE", "\n" + " " * spaces, line=number))
            tokens.append(Token({"none": "NAME", "open": "LPAR", "close": "RPAR"}[bracket], "x", line=number))
        tokens.append(Token("END", "end", line=len(lines)))  # the closing dedents take its line
        actions, names = {}, {"_NEWLINE": "same", "_INDENT": "indent", "_DEDENT": "dedent"}
        try:
            for token in PythonIndenter().process(tokens):
                if token.type in names:
                    actions[token.line] = names[token.type]
        except DedentError:
            actions[token.line] = "error"
            del lines[token.line + 1 :]
        for number, line in enumerate(lines):
            yield dict(**line, characters=rng.randint(3, 70), action=actions.get(number, "continuation"))


@program("simpy", "MIT")
def machine_preemption(rng):
    """One machine; a lower priority number is more urgent. An arrival starts if the machine is free, preempts
    the running job (which is dropped) if strictly more urgent than it, and else queues. On finish the most
    urgent queued job runs (next), or the machine goes idle. A finish row's priority is 0."""
    env = simpy.Environment()
    machine = simpy.PreemptiveResource(env, capacity=1)

    def job(priority):
        with machine.request(priority=priority) as request:
            try:
                yield request
                yield env.event()  # runs until it is told to finish, or is preempted
            except simpy.Interrupt:
                pass

    while True:
        before = list(machine.users)
        if before and rng.random() < 0.42 + 0.04 * len(machine.queue):
            event, priority = "finish", 0
            before[0].proc.interrupt()
            env.run()
            action = "next" if machine.users else "idle"
        else:
            event, priority = "arrival", rng.randint(1, 4)
            env.process(job(priority))
            env.run()
            action = "queue" if machine.users == before else "preempt" if before else "start"
        yield {"event": event, "priority": priority, "shop_temp_c": rng.randint(16, 28), "action": action}
