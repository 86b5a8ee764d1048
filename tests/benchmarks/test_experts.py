from dataclasses import replace
from importlib import import_module
from pathlib import Path


def test_a_seed_fixes_each_experts_runs(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    experts = import_module("experts")

    def logs(name, seed):
        return [[(list(run.observations), run.actions) for run in part] for part in experts.runs(name, seed)]

    for name, expert in experts.EXPERTS.items():
        monkeypatch.setitem(experts.EXPERTS, name, replace(expert, runs=2, steps=100))
        train, test = logs(name, 0)
        assert logs(name, 0) == [train, test], name
        assert test != train != logs(name, 1)[0], name
