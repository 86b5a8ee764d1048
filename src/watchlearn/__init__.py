"""Learn from observation: give it logs of an expert, and get a clone that acts like the expert."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# The whole public API. Each name is imported on first use, so that `watchlearn --help` loads no NumPy.
_HOMES = {
    "Action": "runs.action",
    "Clone": "learners.clone",
    "Explanation": "learners.explanation",
    "InputError": "_base.messages",
    "Learner": "learners.learner",
    "PaddingTransformer": "learners.padding",
    "Past": "runs.past",
    "Player": "learners.player",
    "learner": "learners.learner",
    "load": "learners.clone_file",
    "Run": "runs.run",
    "diagnose": "evaluation.diagnosis",
    "evaluate": "evaluation.evaluate",
    "choose": "evaluation.trials",
    "play": "evaluation.trials",
    "predict_sharded": "evaluation.shards.predict",
    "record": "evaluation.recording",
    "reduce": "evaluation.reducing",
    "teach": "evaluation.teaching",
    "read": "formats.read",
    "write_report": "report.page.write",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'watchlearn' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"watchlearn.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
