"""Clone a Gymnasium policy whose action is a number, try the clone, and teach it where it is unsure.

    python examples/gymnasium_policy.py

A Stable-Baselines3 model can stand wherever `swing_up` does.
"""

import numpy as np

import watchlearn as wl

ENV = "Pendulum-v1"


def swing_up(observation: np.ndarray) -> np.ndarray:
    """Add energy until the pendulum will just reach the top, and hold it there."""
    cos, sin, spin = observation
    if cos > 0.85:
        torque = -10 * np.arctan2(sin, cos) - 2 * spin
    else:
        torque = -np.copysign(1, spin) * (spin**2 / 2 + 15 * (cos - 1))
    return np.clip([torque], -2, 2)


def report(name: str, clone: wl.Clone) -> None:
    trial = wl.play(clone, ENV, expert=swing_up, episodes=5)
    print(
        f"{name}: return {trial.mean_return:.0f}, against the expert's {np.mean(trial.expert_returns):.0f}; "
        f"{trial.unfamiliar:.0%} of its steps were unfamiliar"
    )


clone = wl.learner("auto").fit(wl.record(ENV, swing_up, runs=2))
report("From two episodes", clone)

taught = wl.teach(clone, ENV, swing_up, episodes=20, labels=120)
report("After teaching", taught)
taught.save("pendulum.wl")
