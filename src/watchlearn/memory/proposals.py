"""The families of cues that the search tries, the simplest first. None is written for one task."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from watchlearn.memory.cue import ACTION, ALWAYS, NEVER, START, Cue, lag, make
from watchlearn.memory.events import Vocabulary

# The screen also tries each cue one step late, so even lags come for free.
_LAGS = (1, 3, 5, 7, 9, 11, 13, 15, 17, 19)
_WINDOWS = (2, 3, 4, 5, 7, 10, 15, 25)
UNBOUNDED = 1_000_000


def of_one(words: Vocabulary) -> Iterator[Cue]:
    """Cues of one value, or of one event."""
    yield make("count", ALWAYS, NEVER)
    yield from (make("cycle", ALWAYS, NEVER, period) for period in range(2, 33))
    for value in words.values:
        yield (
            make("last", value, ALWAYS)
            if value.remembers and not value.inputs
            else make("last", value, START)
        )
        yield from (lag(value, steps) for steps in _LAGS)
    for key in words.keys:
        yield from (make("same", key, lag(key, steps)) for steps in range(1, 9))
        yield from (make("ago", key), make("times", key, NEVER, 0), make("times", key, NEVER, 2))
        yield from (make("recall", value, key) for value in words.values[:6] if value != key)
    for number in words.numbers:
        yield from (make("minus", number, lag(number, steps)) for steps in (1, 2, 3, 5, 10))
        yield make("minus", number, make("last", number, START))
        for summary in _summaries(number):
            yield from (summary, make("minus", number, lag(summary)))
    for event in words.events:
        yield from _of_event(event, words.values)
        yield from (make("count", event, NEVER), make("count", ALWAYS, event), make("latch", event, NEVER))
        yield from (make("cycle", event, NEVER, period) for period in (4, 5, 6, 7))
        yield from (make("recent", event, steps) for steps in _WINDOWS)


def _summaries(number: Cue) -> Iterator[Cue]:
    yield from (make("mean", number, steps) for steps in _WINDOWS)
    yield from (make("smooth", number, rate) for rate in (0.05, 0.1, 0.2, 0.4))
    yield from (make(operator, number, NEVER) for operator in ("total", "highest", "lowest"))


def _of_event(event: Cue, values: Sequence[Cue]) -> Iterator[Cue]:
    yield from (make("since", event), make("cycle", event, NEVER, 2), make("cycle", event, NEVER, 3))
    yield from (make("last", value, event) for value in values)
    if ACTION in values:
        yield make("last", ACTION, lag(event))


def of_two(words: Vocabulary, events: Sequence[Cue]) -> Iterator[Cue]:
    """Cues of two of the most promising events, or of a value and such an event."""
    for a, b in permutations(events, 2):
        yield from (make("latch", a, b), make("count", a, b), make("cycle", a, b, 2), make("cycle", a, b, 3))
        yield from (make("level", a, b, top) for top in (3, UNBOUNDED))
    yield from (make("balance", a, b, NEVER) for a, b in combinations(events, 2))
    for event in events:
        yield from (make("cycle", ALWAYS, event, period) for period in range(2, 9))
        for number in words.numbers[:6]:
            yield make("minus", number, make("last", number, event))
            yield make("minus", number, lag(make("last", number, event)))
            for operator in ("total", "highest", "lowest"):
                summary = make(operator, number, event)
                yield from (summary, make("minus", number, lag(summary)))
            yield make("total", number, lag(event))
        for key in words.keys[:6]:
            yield make("times", key, event, 0)
            yield from (make("same", key, kept) for kept in _kept(words, key, event))
    for a, b in permutations(words.numbers[:5], 2):
        yield from (make("minus", a, lag(b)), make("total", make("minus", a, b), NEVER))


def _kept(words: Vocabulary, key: Cue, event: Cue) -> Iterator[Cue]:
    """Remembered values that a key can be compared with: its own, or those of a key that has the same ones."""
    meaning = words.sample.circuit.meaning
    for other in words.keys[:6]:
        if meaning(other).values == meaning(key).values and len(words.levels(other)) > 2:
            yield from (make("last", other, event), lag(make("last", other, event)))


def of_three(words: Vocabulary, events: Sequence[Cue], compounds: Sequence[Cue]) -> Iterator[Cue]:
    """Cues of three events, and of compound ones."""
    for event in compounds:
        yield from _of_event(event, words.values[:5])
    for (a, b), reset in product(combinations(events, 2), events):
        yield make("balance", a, b, reset)
    for key, (push, pop) in product(words.keys[:4], permutations(events, 2)):
        yield make("stack", key, push, pop)
