"""What kind of expert made some runs, and the evidence for it."""

from watchlearn.diagnosis.diagnose import diagnose
from watchlearn.diagnosis.result import Diagnosis

__all__ = ["Diagnosis", "diagnose"]
