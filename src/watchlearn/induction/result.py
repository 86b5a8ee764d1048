"""What a search returns. It is plain data, and holds nothing that could go on searching."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from watchlearn.induction.rows import Rows
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import machines
from watchlearn.programs.program import RuleList


class Stop(Enum):
    """Why a search ended."""

    SOLVED = "solved"  # its rules leave only slips
    STUCK = "stuck"  # no proposer could shorten the description
    SPENT = "spent"  # the budget ran out, or was too small for some proposer


@dataclass
class Count:
    """What one proposer did in a search.

    Attributes:
        calls, wins: how often it was asked, and how often that shortened the description.
        work: what the budget was charged, for its proposals and for trying them.
    """

    proposer: str
    calls: int = 0
    wins: int = 0
    work: int = 0


@dataclass(frozen=True, eq=False)
class FoundRules:
    """A decision list, and how it does on the rows that it was found on.

    Attributes:
        clauses: the result and the tests of each, from which a search can go on. `default` is the last label.
        values: the features and cues that it reads, in the order of its clauses.
        own_length, unexplained: the nats that it takes to state it, and its errors beyond the slips.
        cells: a number for each row, which those share that get the same answer from the same clause.
        is_solved: whether it leaves nothing to explain but slips.
        has_bursts: whether its errors mostly come several in a row, as an operator's overrides do.
        n_weak_parts: its clauses and tests that are needed on only a few occasions.
    """

    written: RuleList
    clauses: tuple[tuple[int | Cue, tuple[Cue, ...]], ...]
    default: int
    values: tuple[Cue, ...]
    own_length: float
    unexplained: float
    cells: np.ndarray
    is_wrong: np.ndarray
    is_solved: bool
    has_bursts: bool
    n_weak_parts: int

    @property
    def errors(self) -> int:
        return int(np.count_nonzero(self.is_wrong))

    @property
    def error_rate(self) -> float:
        return self.errors / len(self.is_wrong)

    @property
    def remembered(self) -> list[Cue]:
        """Its values that depend on the past."""
        return [value for value in self.values if value.remembers]

    @property
    def is_machine(self) -> bool:
        return any(value.operator is machines.machine for value in self.values)

    def held_out_shares(self, rows: Rows) -> np.ndarray:
        """At each row, each label's share of the other folds' rows in its cell, and of its own answer."""
        distinct, cells = np.unique(self.cells, return_inverse=True)
        prior = rows.classes == distinct[:, None] % len(rows.sample.target.values)
        shares = np.empty((len(cells), len(rows.classes)))
        for held in rows.held_out:
            counts = prior + np.float64(1e-9)
            np.add.at(counts, (cells[~held], rows.labels[~held]), 1)
            shares[held] = (counts / counts.sum(axis=1, keepdims=True))[cells[held]]
        return shares


class TreeCues(NamedTuple):
    """The sets of cues that a tree may be given beside the observation."""

    memoryless: tuple[Cue, ...]  # formulas of the present
    observed: tuple[Cue, ...]  # the best that read no earlier action
    best: tuple[Cue, ...]
    runners_up: tuple[Cue, ...] = ()  # that screened well, but were not kept


@dataclass(frozen=True, eq=False)
class Induced:
    """What a search found.

    Attributes:
        rules: the list with the least description length.
        columns: all that lists could test at the end.
        past, slip_rate: the labels that cues on actions read, with likely slips put right; and their rate.
        is_solved: whether the rules leave nothing to explain but slips. A machine must generalise.
        optimism: the errors that the rules would make on new runs, beyond those on these rows.
    """

    rules: FoundRules
    tree_cues: TreeCues
    columns: tuple[Cue, ...]
    past: np.ndarray
    slip_rate: float
    is_solved: bool
    optimism: float
    stop: Stop
    counts: tuple[Count, ...]

    @property
    def is_well_founded(self) -> bool:
        """Whether the rules are exact, and each of their parts is needed on several occasions."""
        return self.is_solved and not self.rules.errors and not self.rules.n_weak_parts

    @property
    def is_conclusive(self) -> bool:
        """Whether no other model need be tried: the rules are exact, or are a machine that solves the log."""
        return self.is_solved and (self.rules.is_machine or not self.rules.errors)
