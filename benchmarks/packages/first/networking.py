"""Protocols. No socket is opened: each package is handed simulated events."""

from types import SimpleNamespace

import hpack
from aiocoap.oscore import ReplayWindow
from aioquic.quic.congestion.reno import RenoCongestionControl
from aiortc.rate import OveruseDetector
from urllib3 import HTTPResponse, Retry, exceptions
from world import pick, program


@program("aioquic", "BSD-3-Clause")
def congestion_window(rng):
    """The window starts at 12000 and grows by the bytes of each ack until the first loss; from then on it
    grows by 1200 whenever a whole window of acked bytes has been saved up. A loss halves it (rounded down,
    at least 2400). Packets sent (at time - age_s) no later than the last halving are ignored."""
    reno = RenoCongestionControl(max_datagram_size=1200)
    now = 1
    while True:
        now = round(now + rng.uniform(0.005, 0.05), 3)
        age, size = round(rng.uniform(0.04, 0.1), 4), rng.choice([400, 800, 1200, 1200, 1200])
        event = pick(rng, ack=24, loss=1)
        packet = SimpleNamespace(sent_time=round(now - age, 4), sent_bytes=size)
        reno.on_packet_sent(packet=packet)
        if event == "ack":
            reno.on_packet_acked(now=now, packet=packet)
        else:
            reno.on_packets_lost(now=now, packets=[packet])
        yield {
            "time": now,
            "event": event,
            "packet_bytes": size,
            "age_s": age,
            "action": reno.congestion_window,
        }


@program("aiortc", "BSD-3-Clause")
def link_overuse(rng):
    """Underusing if delay_ms < -T and normal if within T; above T, overusing on the second or later such row
    in a row if the delay has not fallen, else as before. T starts at 12.5 and, after each row but the first,
    moves towards |delay_ms|, 17.4% of the way up or 78% down (to at least 6), unless |delay_ms| > T + 15."""
    detector = OveruseDetector()
    delay = now_ms = 0
    while True:
        delay = round(0.85 * delay + rng.gauss(0, 5), 2)
        now_ms += 20
        usage = detector.detect(delay / 2, timestamp_delta_ms=20, num_of_deltas=2, now_ms=now_ms)
        yield {"delay_ms": delay, "frame_kb": rng.randint(2, 40), "action": usage.name.lower()}


@program("aiocoap", "MIT AND BSD-3-Clause")
def replay_window(rng):
    """Reject a sequence number that has been accepted before, or that is 8 or more below the highest one
    accepted; otherwise accept."""
    window = ReplayWindow(8, strike_out_callback=lambda: None)
    window.initialize_empty()
    newest = rng.randrange(20, 200)
    while True:
        if rng.random() < 0.55:
            newest += rng.choice([1, 1, 2, 3, 4])
            sequence = newest
        else:
            sequence = newest - rng.randrange(13)
        valid = window.is_valid(sequence)
        if valid:
            window.strike_out(sequence)
        yield {"sequence": sequence, "rssi": rng.randint(-95, -40), "action": "accept" if valid else "reject"}


@program("hpack", "MIT", noisy=True)
def header_table(rng):
    """A header is indexed if it is in the table, else literal. A literal that is not sensitive is added, and
    the oldest entries are dropped until the table's entry_bytes total at most 220. Use does not refresh."""
    encoder = hpack.Encoder()
    encoder.header_table_size = 220
    encoder.encode([])  # sends the change of size
    sizes = {"lang": 40, "tenant": 50, "region": 45, "client": 70, "trace": 90, "token": 110}
    while True:
        name = pick(rng, lang=4, tenant=3, region=2, client=2, trace=1, token=1)
        sensitive = rng.random() < 0.15
        value = "x" * (sizes[name] - len(name) - 32)  # an entry costs its text plus 32 bytes
        block = encoder.encode([(name, value, sensitive)])
        action = "indexed" if block[0] & 0x80 else "literal"
        yield {"header": name, "entry_bytes": sizes[name], "sensitive": int(sensitive), "action": action}


@program("urllib3", "MIT")
def http_retry(rng):
    """Return a response that is ok or not_found, or unavailable to a POST; raise on a POST's read_timeout.
    Otherwise retry, but raise on a request's 4th failure, 3rd connect_timeout or 2nd read_timeout. A new
    request begins after each return or raise."""
    statuses = {"ok": 200, "not_found": 404, "unavailable": 503}
    errors = {"connect_timeout": exceptions.ConnectTimeoutError()}
    errors["read_timeout"] = exceptions.ReadTimeoutError(None, "/", "timed out")
    action = None
    while True:
        if action != "retry":
            method = pick(rng, GET=3, PUT=1, POST=1.5)
            retry = Retry(total=3, connect=2, read=1, status_forcelist=[503])
        outcome = pick(rng, ok=2.5, not_found=0.5, unavailable=3, connect_timeout=3, read_timeout=1.5)
        action = "retry"
        try:
            if outcome in errors:
                retry = retry.increment(method, "/", error=errors[outcome])
            elif retry.is_retry(method, statuses[outcome]):
                retry = retry.increment(method, "/", response=HTTPResponse(status=statuses[outcome]))
            else:
                action = "return"
        except exceptions.HTTPError:
            action = "raise"
        yield {"method": method, "outcome": outcome, "open_requests": rng.randint(1, 30), "action": action}
