"""What kind of expert made some runs, and the evidence for it."""

from watchlearn.evaluation.diagnosis.diagnose import diagnose
from watchlearn.evaluation.diagnosis.result import Diagnosis

__all__ = ["Diagnosis", "diagnose"]
