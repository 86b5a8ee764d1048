"""`probe`: test a program against the expert, and mend it at each disagreement."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from watchlearn._base.options import check_number, check_whole
from watchlearn.clone.clone import Clone
from watchlearn.clone.learner import learner
from watchlearn.probing.inputs import Description, Inputs
from watchlearn.probing.learning import Learning
from watchlearn.probing.machines.inquiry import Inquiry, has_symbols, is_protocol
from watchlearn.probing.mending import Outputs
from watchlearn.probing.oracle import Observation, Oracle, Stimulus
from watchlearn.probing.result import Probed
from watchlearn.probing.session import Session
from watchlearn.programs.naming import named
from watchlearn.runs.run import Run, as_runs

_MOST_STEPS = 10**6


def probe(
    expert: Any,
    runs: Run | Iterable[Run] | None = None,
    *,
    inputs: Description | None = None,
    allowed: Callable[[Observation], Any] | None = None,
    against: Any = None,
    steps: int = 100_000,
    seconds: float = 1_800,
    timeout: float = 10,
    budget: float = 1.0,
    seed: int = 0,
) -> Probed:
    """Run an expert on chosen inputs until a program is equivalent to it, or until it differs from another.

    Args:
        expert: as for `record`, or a `Command`. Where there are times, it is called with `time=` in seconds.
        runs: logs, which tell what the inputs are like. Their actions are at most hints of what to ask.
        inputs: for any input, a range such as `(0, 40)` or a list of its values. "time" is the seconds
            from one step to the next.
        allowed: tells whether an observation can occur. The expert is asked about no other.
        against: a clone or a second expert. It is then only compared, and nothing is learned.
        steps, seconds: the limits. A search that is under way is finished first.
        timeout: the seconds that the expert may take over one step.
        budget: of each search, as in `auto`.

    Raises:
        InputError: if the expert fails. The error's `runs` hold all that it had answered.
    """
    check_whole("steps", steps, 100, _MOST_STEPS)
    check_whole("seed", seed, 0, 2**32 - 1)
    check_number("seconds", seconds, 0)
    check_number("timeout", timeout, 1e-3, 1e6)
    logs = [] if runs is None else as_runs(runs)
    random = np.random.default_rng(seed)
    drawn = Inputs(list(map(Stimulus.of, logs)), inputs or {}, allowed, random)
    oracles = [Oracle(each, timeout, drawn.as_seen) for each in (expert, against) if each is not None]
    session = Session(oracles[0], drawn, random, steps, seconds)
    try:
        if against is None:
            return session.result(_Recovery(session, logs, Learning(budget, seed), random).run())
        return session.result(_compare(session, logs, against if isinstance(against, Clone) else oracles[1]))
    except KeyboardInterrupt:
        return session.result("interrupted")
    finally:
        for oracle in oracles:
            oracle.close()


def _compare(session: Session, logs: Sequence[Run], other: Clone | Oracle) -> str | None:
    """Test another against the expert, and give the reason for stopping unless that is the evidence."""
    of_logs, drawn = session.first_runs(logs, with_drawn=False)
    session.use(other, [*of_logs, *drawn])
    session.test()
    return "differs" if session.failures else None


class _Recovery:
    """Finds a program for the expert.

    Rules are shorter than a state machine, except for a protocol. So elsewhere a machine is the last resort.
    """

    def __init__(
        self, session: Session, logs: Sequence[Run], learning: Learning, random: np.random.Generator
    ) -> None:
        self._session = session
        self._logs = logs
        self._learning = learning
        self._random = random
        self._has_tried_machine = False

    def run(self) -> str | None:
        """Give the reason for stopping, unless that is the evidence or a limit."""
        session = self._session
        if self._finds_machine(is_protocol):
            return None
        of_logs, drawn = session.first_runs(self._logs, with_drawn=True)
        session.find_ignored([*of_logs, *drawn][::-1])
        self._learning.begin(of_logs, drawn)
        is_found = self._finds_machine(is_protocol) or self._finds_rules() or self._finds_machine(has_symbols)
        return None if is_found or session.is_over else "stuck"

    def _finds_rules(self) -> bool:
        """Mend some rules and test them in turn, until they pass or no search helps."""
        session, learning = self._session, self._learning
        while True:
            learning.mend(session.oracle.runs, session.read)
            if self._passes(learning.best):
                return True
            if session.is_over or learning.is_stuck:
                return False
            shortest = min(session.failures, key=len)
            session.confirm(shortest)
            session.doubt_ignored([shortest])
            learning.note([session.shortened(each) for each in session.failures])

    def _finds_machine(self, applies: Callable[[Inputs, Sequence[str]], bool]) -> bool:
        """Learn a machine by asking, at most once, if the inputs that are read are of some kind."""
        session = self._session
        if self._has_tried_machine or session.is_over or not applies(session.inputs, session.read):
            return False
        self._has_tried_machine = True
        outputs, evidence = Inquiry(session, self._logs, self._random).machine()
        if not outputs:
            return False
        self._learning.offer(outputs, session.oracle.runs)
        best = self._learning.best
        session.evidence.refuted = max(session.evidence.refuted, evidence.refuted)
        return self._passes(best, evidence.runs if best == outputs else ())

    def _passes(self, outputs: Outputs, agreeing: Sequence[Run] = ()) -> bool:
        """Whether the clone of some rules gives all the answers so far, and then those to fresh inputs.

        Args:
            agreeing: fresh runs in which the rules have agreed already.
        """
        session = self._session
        text = str(named(outputs, session.inputs.columns))
        session.use(
            learner("program", text=text).fit(session.oracle.runs),
            session.oracle.runs,
            self._learning.earlier,
        )
        if not session.failures:
            session.credit(agreeing)
            session.test()
        return not session.failures
