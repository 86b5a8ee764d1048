from collections import Counter
from importlib import import_module
from pathlib import Path


def test_a_seed_fixes_each_experts_runs_and_every_action_is_shown_often(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    experts = import_module("experts")

    def logs(runs):
        return [(list(run.observations[:30]), run.actions) for run in runs]

    for name in experts.EXPERTS:
        train, test = experts.runs(name, 0)
        again, other = experts.runs(name, 0), experts.runs(name, 1)
        assert (logs(train), logs(test)) == tuple(map(logs, again)), name
        assert logs(test) != logs(train) != logs(other[0]), name
        assert min(Counter(action for run in train for action in run.actions).values()) >= 20, name
