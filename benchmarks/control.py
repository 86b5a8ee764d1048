"""Scripted experts for Gymnasium's and POPGym's environments."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np


@dataclass(frozen=True)
class Task:
    env: gymnasium.Env
    expert: Any
    runs: int  # how many a clone learns from


def balance(state: np.ndarray) -> int:
    position, velocity, angle, spin = state
    return int(0.1 * position + 0.5 * velocity + 10 * angle + 2 * spin > 0)


def rock(state: np.ndarray) -> int:
    position, velocity = state
    return 2 if velocity > 0 or (velocity == 0 and position < -0.5) else 0


def pump(state: np.ndarray) -> int:
    *_, shoulder_spin, elbow_spin = state
    return 2 if elbow_spin - shoulder_spin > 0 else 0


def swing_up(state: np.ndarray) -> np.ndarray:
    """Add energy until the pendulum will just reach the top, and hold it there."""
    cos, sin, spin = state
    if cos > 0.85:
        torque = -10 * np.arctan2(sin, cos) - 2 * spin
    else:
        torque = -np.copysign(1, spin) * (spin**2 / 2 + 15 * (cos - 1))
    return np.clip([torque], -2, 2)


def repeat_previous() -> Callable[[int], int]:
    cards: deque[int] = deque(maxlen=4)
    return lambda card: cards.append(card) or cards[0]


def repeat_first() -> Callable[[int], int]:
    cards: list[int] = []
    return lambda card: cards.append(card) or cards[0]


class WithoutVelocities(gymnasium.ObservationWrapper):
    def __init__(self, cart_pole: gymnasium.Env) -> None:
        super().__init__(cart_pole)
        whole = cart_pole.observation_space
        self.observation_space = gymnasium.spaces.Box(whole.low[::2], whole.high[::2])

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return observation[::2]


def tasks() -> dict[str, Task]:
    hidden = WithoutVelocities(gymnasium.make("CartPole-v1"))
    return {
        "CartPole": Task(gymnasium.make("CartPole-v1"), balance, 10),
        "MountainCar": Task(gymnasium.make("MountainCar-v0"), rock, 10),
        "Acrobot": Task(gymnasium.make("Acrobot-v1"), pump, 10),
        "Pendulum": Task(gymnasium.make("Pendulum-v1"), swing_up, 10),
        "RepeatPreviousEasy": Task(
            gymnasium.make("popgym:popgym-RepeatPreviousEasy-v0"), repeat_previous, 30
        ),
        "RepeatFirstEasy": Task(gymnasium.make("popgym:popgym-RepeatFirstEasy-v0"), repeat_first, 30),
        # This expert sees the velocities that its log lacks.
        "CartPole without velocities": Task(hidden, lambda _: balance(hidden.unwrapped.state), 30),
    }
