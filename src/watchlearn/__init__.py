"""Learn from observation: give it logs of an expert, and get a clone that acts like the expert."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # editors and type checkers cannot follow __getattr__
    from watchlearn import soccer as soccer
    from watchlearn import vacuum as vacuum
    from watchlearn._base.messages import InputError as InputError
    from watchlearn.acting.recording import record as record
    from watchlearn.acting.teaching import teach as teach
    from watchlearn.acting.trials import choose as choose
    from watchlearn.acting.trials import play as play
    from watchlearn.clone.clone import Clone as Clone
    from watchlearn.clone.clone import Learner as Learner
    from watchlearn.clone.clone_file import load as load
    from watchlearn.clone.explanation import Explanation as Explanation
    from watchlearn.clone.learner import learner as learner
    from watchlearn.clone.player import Player as Player
    from watchlearn.diagnosis import diagnose as diagnose
    from watchlearn.diagnosis.checking.check import check as check
    from watchlearn.diagnosis.checking.first_errors import first_errors as first_errors
    from watchlearn.diagnosis.checking.monitor import Monitor as Monitor
    from watchlearn.diagnosis.differences import diff as diff
    from watchlearn.evaluation.evaluate import evaluate as evaluate
    from watchlearn.formats.read import read as read
    from watchlearn.learners.classifiers.padding import PaddingTransformer as PaddingTransformer
    from watchlearn.learners.classifiers.weka import PrunedTree as PrunedTree
    from watchlearn.probing.command import Command as Command
    from watchlearn.probing.probe import probe as probe
    from watchlearn.report.page.write import write_check as write_check
    from watchlearn.report.page.write import write_report as write_report
    from watchlearn.runs.action import Action as Action
    from watchlearn.runs.past import Past as Past
    from watchlearn.runs.run import Run as Run
    from watchlearn.scale.reducing import reduce as reduce
    from watchlearn.scale.shards.predict import predict_sharded as predict_sharded

__version__ = "0.3.0"

# The whole public API. Each name is imported on first use, so that `watchlearn --help` loads no NumPy.
_HOMES = {
    "Action": "runs.action",
    "Clone": "clone.clone",
    "Explanation": "clone.explanation",
    "InputError": "_base.messages",
    "Learner": "clone.clone",
    "PaddingTransformer": "learners.classifiers.padding",
    "Past": "runs.past",
    "Player": "clone.player",
    "PrunedTree": "learners.classifiers.weka",
    "learner": "clone.learner",
    "load": "clone.clone_file",
    "Run": "runs.run",
    "check": "diagnosis.checking.check",
    "first_errors": "diagnosis.checking.first_errors",
    "Monitor": "diagnosis.checking.monitor",
    "write_check": "report.page.write",
    "diagnose": "diagnosis",
    "diff": "diagnosis.differences",
    "evaluate": "evaluation.evaluate",
    "choose": "acting.trials",
    "play": "acting.trials",
    "probe": "probing.probe",
    "Command": "probing.command",
    "predict_sharded": "scale.shards.predict",
    "record": "acting.recording",
    "reduce": "scale.reducing",
    "teach": "acting.teaching",
    "read": "formats.read",
    "write_report": "report.page.write",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("soccer", "vacuum"):
        return import_module(f"watchlearn.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'watchlearn' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"watchlearn.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
