"""The proposers, one to a file. Each suggests cues or rules to the search's loop, which decides.

Any module here that defines a subclass of `Proposer` takes part. `induction/proposer.py` has the interface,
and `induction/round.py` what a proposer is told.
"""

from importlib import import_module
from pkgutil import iter_modules

from watchlearn.induction.proposer import Proposer


def all_proposers() -> list[Proposer]:
    """A new proposer of each kind, for one search."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return [kind() for _, kind in sorted(Proposer.kinds.items())]
