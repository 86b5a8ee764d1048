"""`watchlearn.load`: a clone from its file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from watchlearn._base.messages import InputError, listing, unknown
from watchlearn._base.progress import during
from watchlearn.clone import container
from watchlearn.clone.clone import Clone
from watchlearn.clone.document import MISFITS, fitted_from
from watchlearn.clone.migration import migrated


@during("Opening the clone")
def load(path: str | os.PathLike[str], **own: Any) -> Clone:
    """Open a clone file. It never runs code: an option that held your own code is handed in again here.

    Args:
        own: those options, as `similarity=`, `compare=`, `cues=` or `estimator=`.
    """
    version, document = container.read(path)
    with _refusing_misfits(path):
        needed = [str(key) for key in document["learner"]["own"]]
    _check_own(path, needed, own)
    with _refusing_misfits(path):
        return Clone(fitted_from(migrated(document, version), own))


@contextmanager
def _refusing_misfits(path: object) -> Iterator[None]:
    try:
        yield
    except MISFITS as error:
        cause = str(error) if isinstance(error, InputError) else f"Its parts do not fit ({error!r})."
        raise InputError(f"{path} cannot be used. {cause} Fit the clone again if need be.") from error


def _check_own(path: object, needed: list[str], own: dict[str, Any]) -> None:
    for key in own:
        if key not in needed:
            raise unknown("keyword of load for this clone:", key, needed)
    if lacking := [key for key in needed if key not in own]:
        raise InputError(
            f"{path} was fitted with your own code in {listing(lacking)}, which a clone file does not hold. "
            f"Open it in Python with watchlearn.load(path, {lacking[0]}=...)."
        )
