"""RoboCup simulated soccer: sample logs, recording a team, and fielding a clone."""

from watchlearn.domains.soccer.client import play
from watchlearn.domains.soccer.recorder import record
from watchlearn.domains.soccer.samples import sample_logs

__all__ = ["play", "record", "sample_logs"]
