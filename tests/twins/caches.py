from collections import deque

from twins import twin


@twin("lru_cache(who, size=3)")
def lru_cache(who):
    cache = deque(maxlen=3)
    for key in who:
        yield key in cache
        if key in cache:
            cache.remove(key)
        cache.append(key)


@twin("fifo_cache(who, size=3)")
def fifo_cache(who):
    cache = deque(maxlen=3)
    for key in who:
        yield key in cache
        if key not in cache:
            cache.append(key)


@twin("expiring(seconds=6)")
def expiring(t):
    return ttl_cache(["the only key"] * len(t), t)


@twin("ttl_cache(who, seconds=6)")
def ttl_cache(who, t):
    stored = {}
    for key, now in zip(who, t, strict=True):
        is_fresh = key in stored and now - stored[key] < 6
        if not is_fresh:
            stored[key] = now
        yield is_fresh


@twin("saturating_counter(on, first=1)")
def saturating_counter(on):
    after_taken, after_not_taken = [1, 2, 3, 3], [0, 0, 1, 2]
    state = 1
    for taken in on:
        state = (after_taken if taken else after_not_taken)[state]
        yield state
