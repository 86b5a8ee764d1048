"""The vacuum world and its experts. Importing this registers "watchlearn/Vacuum-v0" with Gymnasium."""

from watchlearn.domains.vacuum.experts import EXPERTS, expert
from watchlearn.domains.vacuum.maps import load_map, random_map
from watchlearn.domains.vacuum.recording import record
from watchlearn.domains.vacuum.world import VacuumWorld

__all__ = ["EXPERTS", "VacuumWorld", "expert", "load_map", "random_map", "record"]
